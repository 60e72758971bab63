"""List the files in a folder or a zip, and in any zips inside it."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

from forestcourse.errors import CourseError
from forestcourse.grader.mark.notebook_file import LARGEST_FILE, Unusable

DEEPEST_ZIP = 3
MOST_MEMBERS = 5000  # of a zip that a student handed in
CLUTTER = {
    "__MACOSX",
    "__pycache__",
    ".ipynb_checkpoints",
    ".virtual_documents",
    ".git",
    ".venv",
    "site-packages",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
}

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    parts: Parts
    open: Callable[[], IO[bytes]] | None = None  # None for a folder

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.parts[-1])[1].lower()

    def read(self) -> bytes:
        assert self.open
        try:
            with self.open() as stream:
                content = stream.read(LARGEST_FILE + 1)
        except Unusable:
            raise
        except Exception as error:  # each of zip's ways of packing has errors of its own
            raise Unusable("damaged", f"The file could not be read ({error}).") from None
        if len(content) > LARGEST_FILE:
            raise Unusable("oversized", f"The file is over {LARGEST_FILE >> 20} MB.")
        return content


def list_class(source: Path, under: Parts = ()) -> list[Entry]:
    """Everything in a folder or zip."""
    if source.is_dir():
        return list(_walk(source, under))
    try:
        archive = zipfile.ZipFile(source, metadata_encoding="utf-8")
    except FileNotFoundError:
        raise CourseError(f"There is no {source}.") from None
    except zipfile.BadZipFile:
        raise CourseError(f"{source} is not a folder, a notebook or a whole zip file.") from None
    except UnicodeDecodeError:
        message = f"The names in {source} are not UTF-8. Unzip it, and grade the folder."
        raise CourseError(message) from None
    return list(_members(lambda: archive, under, 1))


def list_file(path: Path, under: Parts = ()) -> Iterator[Entry]:
    return _unzipped(Entry((*under, readable(path.name)), partial(_open_file, path)), 1)


def readable(name: str) -> str:
    """macOS stores an accent apart from its letter; the same student must get the same name."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def _walk(folder: Path, parts: Parts) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if _is_clutter(path.name):
            continue
        if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            yield from list_file(path, parts)
        else:
            here = (*parts, readable(path.name))
            yield Entry(here)
            yield from _walk(path, here)


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at somebody else's work
        raise Unusable("not a file", "This is a link, a special file or an unreadable folder.")
    return path.open("rb")


def _members(archive: Callable[[], zipfile.ZipFile], under: Parts, depth: int) -> Iterator[Entry]:
    for member in sorted(archive().infolist(), key=lambda member: member.filename):
        names = [readable(name) for name in re.split(r"[/\\]", member.filename)]
        parts = tuple(name for name in names if name not in ("", ".", ".."))
        if not parts or any(map(_is_clutter, parts)):
            continue
        if member.is_dir():
            yield Entry(under + parts)
        else:
            yield from _unzipped(Entry(under + parts, partial(_open, archive, member)), depth)


def _open(archive: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo) -> IO[bytes]:
    return archive().open(member)


def _unzipped(entry: Entry, depth: int) -> Iterator[Entry]:
    """A zip stands for a folder. One that cannot be opened stays a file, to be reported."""
    if entry.suffix == ".zip" and depth <= DEEPEST_ZIP:
        try:
            is_whole = 0 < len(_archive(entry).infolist()) <= MOST_MEMBERS
        except (Unusable, zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError):
            is_whole = False
        if is_whole:
            yield from _members(partial(_archive, entry), entry.parts, depth + 1)
            return
    yield entry


@lru_cache(DEEPEST_ZIP + 1)
def _archive(entry: Entry) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(entry.read()))
