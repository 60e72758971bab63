"""Run notebooks, and store the part of their output that nbval compares."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from joblib import cpu_count
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from forestcourse.errors import CourseError

CELL_SECONDS = 600
MAX_KERNELS = 8  # each holds its own copy of the data and the compiled library
UNATTENDED = {
    # Notebooks run side by side, where thread pools would fight over the cores.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Whether forestlib has to compile first must not change what a notebook prints.
    "FORESTLIB_QUIET": "1",
}

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
LANGUAGE = {"name": "python", "pygments_lexer": "ipython3"}
COLLAPSED_TAGS = {"quiz", "hide-input"}


def find_notebooks(book: Path) -> list[Path]:
    """Every lesson, assignment and solution of the book in the folder `book`."""
    folders = ["chapters", "exercises", "exercises/solutions"]
    return [path for folder in folders for path in sorted((book / folder).glob("*.ipynb"))]


def read(path: Path) -> NotebookNode:
    """The notebook at `path`."""
    return parse(_content(path), path)


def parse(content: bytes, name: Path | str) -> NotebookNode:
    """The notebook in `content`, which came from the file `name`."""
    try:
        return nbformat.reads(content.decode(), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"Cannot read {name} as a notebook: {error}") from error


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}") from error


def tags_of(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def execute(path: Path) -> NotebookNode:
    """The notebook at `path` after a run in a new kernel. The file is not changed."""
    return run(read(path), path)


def run(notebook: NotebookNode, path: Path) -> NotebookNode:
    """Fill in the outputs of `notebook`, whose code comes from the file `path`."""
    client = NotebookClient(
        notebook,
        kernel_name=KERNEL["name"],
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
    )
    try:
        return client.execute(cwd=path.parent, env=os.environ | UNATTENDED)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        uncoloured = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise CourseError(f"{path} failed.\n{uncoloured}") from error


def execute_all(paths: Sequence[Path]) -> Iterator[tuple[Path, NotebookNode]]:
    """Run the notebooks on all cores and yield them in order, with a line of progress for each."""
    with ThreadPoolExecutor(min(cpu_count(), MAX_KERNELS)) as pool:
        for done, (path, notebook) in enumerate(zip(paths, pool.map(execute, paths), strict=True)):
            print(f"[{done + 1}/{len(paths)}] ran {path.parent.name}/{path.name}", flush=True)
            yield path, notebook


def store(notebook: NotebookNode, path: Path, *, replacing: bytes | None = None) -> bool:
    """Save an executed notebook with plain-text outputs only, and nothing that varies by run.

    Given `replacing`, save only if the file still holds that. Return whether it was saved.
    """
    notebook.metadata.update(kernelspec=KERNEL, language_info=LANGUAGE)
    notebook.metadata.pop("widgets", None)
    for cell in _code_cells(notebook):
        tags = set(tags_of(cell))
        cell.metadata.pop("execution", None)
        if tags & COLLAPSED_TAGS:
            cell.metadata["jupyter"] = {"source_hidden": True}
        if "nbval-ignore-output" in tags:
            cell.outputs = []
        for output in cell.outputs:
            if "data" in output:
                output.data = {"text/plain": output.data.get("text/plain", "")}
                output.metadata = {}
    unfinished = path.with_name(path.name + ".partial")
    unfinished.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    if replacing is not None and path.read_bytes() != replacing:
        unfinished.unlink()
        return False
    unfinished.replace(path)
    return True


def refresh(paths: Sequence[Path]) -> None:
    """Run the notebooks and store their outputs. An edit saved in the meantime is kept."""
    edited = [path for path, executed in execute_all(paths) if not _store_outputs(executed, path)]
    if edited:
        raise CourseError(
            f"Changed during the run, and so left as saved: {', '.join(map(str, edited))}. "
            "Refresh again to store the outputs."
        )


def _store_outputs(executed: NotebookNode, path: Path) -> bool:
    """Put the outputs into the file as it is now, if it still has the code that ran."""
    try:
        content = _content(path)
        notebook = parse(content, path)
    except CourseError:  # it was moved away, or is half saved
        return False
    cells = _code_cells(notebook)
    ran = _code_cells(executed)
    if [cell.source for cell in cells] != [cell.source for cell in ran]:
        return False
    for cell, result in zip(cells, ran, strict=True):
        cell.update(outputs=result.outputs, execution_count=result.execution_count)
    return store(notebook, path, replacing=content)


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
