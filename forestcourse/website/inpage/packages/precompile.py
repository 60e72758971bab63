"""Swap the source in the runtime's archives for bytecode, which halves the wait for Python.

Bytecode belongs to one version of Python, so precompile.mjs runs this in Pyodide itself.
"""

import py_compile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

SOURCE = Path("module.py")
BYTECODE = Path("module.pyc")


def precompile(archive: Path) -> None:
    with ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with ZipFile(archive, "w", ZIP_DEFLATED) as new:
        for name, content in members.items():
            if name.endswith(".py"):
                SOURCE.write_bytes(content)
                py_compile.compile(str(SOURCE), str(BYTECODE), name, doraise=True)
                new.write(BYTECODE, f"{name}c")
            else:
                new.writestr(name, content)
