// node precompile.mjs FOLDER MODULE...
// Adds bytecode to a runtime's standard library, for what starting it and importing those modules needs.
// Pyodide ships only source, and compiling that is most of a start. The bytecode must come from its own Python.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, ...modules] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")));
const pyodide = await loadPyodide({ packages: ["msgspec"] });
const library = pyodide.runPython(`
import importlib, os, pathlib, py_compile, shutil, sys, zipfile

for name in ${JSON.stringify(modules)}:
    try:
        importlib.import_module(name)
    except ImportError:
        pass

original = os.path.dirname(os.__file__)
files = sorted({str(getattr(module, "__file__", "")) for module in sys.modules.values()})
with zipfile.ZipFile(shutil.copy(original, "/tmp/library.zip"), "a", zipfile.ZIP_DEFLATED) as library:
    for file in files:
        if (name := file.removeprefix(original + "/")).endswith(".py") and name in library.namelist():
            pathlib.Path("/tmp/module.py").write_bytes(library.read(name))
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            compiled = py_compile.compile("/tmp/module.py", "/tmp/module.pyc", file, True, 0, unchecked)
            library.write(compiled, name + "c")
library.filename
`);
writeFileSync(join(folder, "python_stdlib.zip"), pyodide.FS.readFile(library));
