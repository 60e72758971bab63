"""Run the book's code, and keep its outputs under a digest of all that they depend on."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from forestcourse.errors import CourseError
from forestcourse.files import files_in, write_whole
from forestcourse.lab.learner_notebook import as_written
from forestcourse.notebooks import read, run

CACHE = Path("_build/outputs")
WEBSITE = Path(__file__).parent
PACKAGES = [WEBSITE.parents[1] / name for name in ("forestlib", "forestcourse")]
PAGE_SUFFIXES = {".ipynb", ".md"}
CELL_OUTPUT = re.compile(r"^```\{cell-output\}\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_OPENMP = re.compile(r"^\s*(?:import|from) (xgboost|lightgbm)\b", re.MULTILINE)


class MissingLibrary(CourseError):
    """A lesson imports a library that does not load on this computer."""


@dataclass
class Script:
    """Code that runs in one kernel: a lesson, or a `cell-output` block of a Markdown page."""

    page: Path
    notebook: NotebookNode

    @classmethod
    def from_block(cls, page: Path, code: str) -> "Script":
        cell = nbformat.v4.new_code_cell(code.strip())
        return cls(page, nbformat.v4.new_notebook(cells=[cell]))

    @property
    def cells(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells)


def scripts_of(page: Path, book: Path) -> list[Script]:
    """What a page runs. Assignments run nothing: in a learner's folder they are unfinished."""
    if page.suffix == ".md":
        blocks = CELL_OUTPUT.findall(page.read_text(encoding="utf-8"))
        return [Script.from_block(page, code) for code in blocks]
    if page.suffix == ".ipynb" and page.is_relative_to(book / "chapters"):
        return [Script(page, as_written(read(page)))]
    return []


class Outputs:
    """The outputs of a book's scripts. An edit to prose alone runs nothing again."""

    def __init__(self, book: Path) -> None:
        self.folder = book / CACHE
        library = [path for path in files_in(*PACKAGES) if not path.is_relative_to(WEBSITE)]
        data = [path for path in files_in(book / "chapters") if path.suffix not in PAGE_SUFFIXES]
        installed = sorted(f"{each.name} {each.version}" for each in distributions())
        self.surroundings = digest([*library, *data], sys.version, *installed)

    def file(self, script: Script) -> Path:
        cells = [[cell.source, cell.metadata.get("tags", [])] for cell in script.cells]
        return self.folder / f"{digest([], self.surroundings, json.dumps(cells))}.json"

    def has(self, script: Script) -> bool:
        return self.file(script).is_file()

    def fill(self, script: Script) -> None:
        """Give the script's cells their outputs, running it unless they are kept."""
        file = self.file(script)
        if not file.is_file():
            _require_libraries(script)
            run(script.notebook, script.page)
            write_whole(file, json.dumps([cell.outputs for cell in script.cells]).encode())
        for cell, outputs in zip(script.cells, json.loads(file.read_bytes()), strict=True):
            cell.outputs = nbformat.from_dict(outputs)

    def keep_only(self, scripts: Iterable[Script]) -> None:
        for file in set(self.folder.glob("*")) - {self.file(script) for script in scripts}:
            file.unlink()


def digest(files: Iterable[Path], *texts: str) -> str:
    contents = [(path.name, sha256(path.read_bytes()).hexdigest()) for path in files]
    return sha256(json.dumps([contents, texts]).encode()).hexdigest()


def _require_libraries(script: Script) -> None:
    for name in sorted(set(NEEDS_OPENMP.findall(script.code))):
        command = [sys.executable, "-c", f"import {name}"]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise MissingLibrary(
                f"`{name}` does not load on this computer. It needs OpenMP: run "
                "`brew install libomp` on macOS, or `sudo apt install libgomp1` on Debian or "
                "Ubuntu, and then start the book again."
            )
