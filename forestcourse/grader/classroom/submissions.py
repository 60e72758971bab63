"""List who handed in what, in a folder or zip: by student, or as Canvas and Moodle export it."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from forestcourse.errors import CourseError
from forestcourse.grader.mark.notebook_file import Unusable

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_late)?_(?P<id>\d+)_\d+_.", re.I)
CLUTTER = {
    "__MACOSX",
    "__pycache__",
    ".ipynb_checkpoints",
    ".git",
    ".venv",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
}

Opener = Callable[[], IO[bytes]]
Entry = tuple[tuple[str, ...], Opener | None]  # the parts of a path; a folder has no opener


@dataclass
class Submission:
    student: str
    file: str
    open: Opener | None  # None for a student's folder
    late: bool = False


@contextmanager
def submissions_in(source: Path) -> Iterator[list[Submission]]:
    """Every file and student's folder in `source`. The files can be opened inside the block."""
    if source.is_dir():
        yield _attribute(list(_walk(source, ())))
    elif source.suffix.lower() == ".ipynb" and source.is_file():
        yield _attribute([((source.name,), partial(_open_file, source.resolve()))])
    else:
        with _open_zip(source) as archive:
            yield _attribute(_unwrap(list(_zipped(archive))))


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith("._")


def _walk(folder: Path, parts: tuple[str, ...]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if _is_clutter(path.name):
            continue
        here = (*parts, path.name)
        if path.is_symlink() or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            yield here, partial(_open_file, path)
        else:
            yield here, None
            yield from _walk(path, here)


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at somebody else's work
        raise Unusable("not a file", "This is a link, a special file or an unreadable folder.")
    return path.open("rb")


def _open_zip(source: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except FileNotFoundError:
        raise CourseError(f"There is no {source}.") from None
    except zipfile.BadZipFile:
        raise CourseError(f"{source} is not a folder, a notebook or a whole zip file.") from None
    except UnicodeDecodeError:
        message = f"The names in {source} are not UTF-8. Unzip it, and grade the folder."
        raise CourseError(message) from None


def _zipped(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        parts = tuple(part for part in re.split(r"[/\\]", member.filename) if part not in ("", "."))
        if parts and not any(map(_is_clutter, parts)):
            yield parts, None if member.is_dir() else partial(archive.open, member)


def _unwrap(entries: list[Entry]) -> list[Entry]:
    """Drop the one folder that holds everything, as when somebody zips the class's folder."""
    tops = {parts[0] for parts, _ in entries}
    inside = {parts[1] for parts, _ in entries if len(parts) > 1}
    if len(tops) == 1 and len(inside) > 1 and not MOODLE.match(tops.pop()):
        return [(parts[1:], opener) for parts, opener in entries if len(parts) > 1]
    return entries


def _attribute(entries: list[Entry]) -> list[Submission]:
    found = []
    for parts, opener in entries:
        if opener is None and len(parts) > 1:
            continue
        top, loose = _readable(parts[0]), opener is not None and len(parts) == 1
        exported = MOODLE.match(top) or (CANVAS.match(top) if loose else None)
        if exported:
            student = f"{exported['name']} ({exported['id']})".strip()
        else:
            student = os.path.splitext(top)[0] if loose else top
        late = bool(exported and exported.groupdict().get("late"))
        found.append(Submission(student, _readable("/".join(parts)), opener, late))
    return found


def _readable(name: str) -> str:
    """macOS stores an accent apart from its letter; the same student must get the same name."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
