"""Files that ship with the program: inside the package in a wheel, and beside it in a checkout."""

from pathlib import Path


def resource(path: str) -> Path:
    package = Path(__file__).resolve().parent
    packaged = package / "_data"
    return (packaged if packaged.is_dir() else package.parent) / path
