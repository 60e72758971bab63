"""The files that go with a notebook when it runs: its helper modules and its data."""

import base64
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath

from forestcourse.errors import CourseError

LARGEST_TOTAL = 50 * 2**20

Files = dict[str, str]  # a path from the notebook's folder -> the content, in base 64


def gather(cells: Iterable[str], nearby: Mapping[str, Callable[[], bytes]]) -> Files:
    """Those of the files nearby that the code names, or that a module which it names does."""
    code = "\n".join(cells)
    found: Files = {}
    size = 0
    while wanted := [path for path in nearby if path not in found and _is_named(path, code)]:
        for path in wanted:
            content = nearby[path]()
            size += len(content)
            if size > LARGEST_TOTAL:
                raise CourseError(
                    f"The files that the notebook uses, such as {path}, "
                    f"are over {LARGEST_TOTAL >> 20} MB."
                )
            found[path] = pack(content)
            if path.endswith(".py"):
                code += "\n" + content.decode(errors="replace")
    return found


def _is_named(path: str, code: str) -> bool:
    file = PurePosixPath(path)
    if file.suffix != ".py":
        return file.suffix not in ("", ".ipynb") and file.name in code
    name = file.parent.name if file.stem == "__init__" else file.stem
    return name.isidentifier() and name in code


def beside(notebook: Path) -> dict[str, Callable[[], bytes]]:
    """The files in a notebook's folder and in the folders directly inside it."""
    folder = notebook.parent
    paths = [*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes
        for path in sorted(paths)
        if path.is_file() and not path.is_symlink()
    }


def pack(content: bytes) -> str:
    return base64.b64encode(content).decode()


def text_of(packed: str) -> str:
    return base64.b64decode(packed).decode(errors="replace")


def unpack(files: Files, folder: Path) -> None:
    for name, content in files.items():
        if Path(name).anchor or ".." in Path(name).parts:
            continue
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
