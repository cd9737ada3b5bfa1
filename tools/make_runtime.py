"""Build the playground's runtime in a folder, from npm's Pyodide and PyPI's msgspec. It needs npm."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from arena.site.play_page import engine_files
from arena.site.runtime import CORE, LOCK, PYODIDE

MSGSPEC = "0.23.0"


def build(folder: Path, temp: Path) -> None:
    npm = shutil.which("npm") or sys.exit("Building the runtime needs npm, which is not on PATH.")
    subprocess.run(
        [npm, "pack", "--silent", f"pyodide@{PYODIDE}"], cwd=temp, check=True, stdout=subprocess.DEVNULL
    )
    with tarfile.open(next(temp.glob("*.tgz"))) as archive:
        files = {name: archive.extractfile(f"package/{name}").read() for name in (LOCK, *CORE)}

    lock = json.loads(files.pop(LOCK))
    python, abi = lock["info"]["python"], lock["info"]["abi_version"]
    target = [
        "--only-binary",
        ":all:",
        "--platform",
        f"pyemscripten_{abi}_wasm32",
        "--python-version",
        python,
    ]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", temp]
    subprocess.run([*download, *target, f"msgspec=={MSGSPEC}"], check=True)
    wheel = next(temp.glob("*.whl"))
    files[wheel.name] = wheel.read_bytes()
    listed = {
        "file_name": wheel.name,
        "version": MSGSPEC,
        "sha256": hashlib.sha256(files[wheel.name]).hexdigest(),
    }
    lock["packages"] = {"msgspec": lock["packages"]["msgspec"] | listed}

    files[LOCK] = json.dumps(lock).encode()
    for name, content in files.items():
        (temp / name).write_bytes(content)
    precompile(temp)
    folder.mkdir(parents=True, exist_ok=True)
    for name in files:  # the lock last, for make
        shutil.copyfile(temp / name, folder / name)


def precompile(folder: Path) -> None:
    imported = re.findall(r"^(?:from|import) ([\w.]+)", "\n".join(engine_files().values()), re.MULTILINE)
    modules = sorted({name for name in imported if name.partition(".")[0] in sys.stdlib_module_names})
    command = ["node", Path(__file__).with_name("precompile.mjs"), folder, "msgspec", *modules]
    if (ran := subprocess.run(command, capture_output=True, text=True)).returncode:
        print(f"{ran.stderr[-500:]}\nThis Node.js cannot run Pyodide. The runtime works, but starts slowly.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temp:
        build(Path(sys.argv[1]), Path(temp))
