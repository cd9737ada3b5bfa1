"""Build the playground's runtime in a folder, from npm's Pyodide and PyPI's msgspec. It needs npm."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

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

    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {LOCK: json.dumps(lock).encode()}).items():  # the lock last, for make
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temp:
        build(Path(sys.argv[1]), Path(temp))
