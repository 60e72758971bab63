"""Listing and writing files."""

from pathlib import Path


def files_in(*folders: Path) -> list[Path]:
    """The files below `folders`, without those that Python, Numba and editors leave about."""
    return [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(_is_litter, path.relative_to(folder).parts))
    ]


def _is_litter(name: str) -> bool:
    return name.startswith((".", "__pycache__"))


def write_whole(path: Path, content: bytes) -> None:
    """Whatever happens, the file is either as it was or complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.unfinished")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
