"""Put new results in place without ever damaging or deleting earlier ones."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from forestcourse.errors import CourseError
from forestcourse.files import write_whole
from forestcourse.grader.classroom.grades_file import GRADES
from forestcourse.grader.classroom.hand_marks import SHEET
from forestcourse.grader.classroom.ledger import KEPT, LEDGER, Ledger, read_ledger
from forestcourse.grader.classroom.old_results import read_old_results
from forestcourse.grader.classroom.spreadsheets import Row

SEED_FILE = "seed.txt"
EARLIER = "earlier"
SHEETS = [SHEET, GRADES, "tasks.csv", "changes.csv"]
BROUGHT_ALONG = {SHEET, SEED_FILE}  # these may be copied into a new folder
# All that a run may replace or remove. Any other file is the instructor's.
PUBLISHED = [
    *SHEETS,
    SEED_FILE,
    "summary.html",
    "answers.html",
    "feedback/*.html",
    "gradescope/*/*/results.json",
    "canvas/gradebook.csv",
    "canvas/feedback.zip",
    "moodle/worksheet.csv",
    "moodle/feedback.zip",
]
ROOM_PER_ATTEMPT = 100_000  # bytes, generously


def open_ledger(folder: Path) -> Ledger:
    if (folder / LEDGER).exists():
        return read_ledger(folder)
    if (folder / GRADES).exists():
        return read_old_results(folder)
    if in_the_way := sorted(_published(folder).keys() - BROUGHT_ALONG):
        raise CourseError(
            f"{folder} is not a folder of results, and they would replace its {in_the_way[0]}. "
            "Name a new folder with --out."
        )
    return Ledger(folder)


def seed_in(folder: Path) -> str:
    path = folder / SEED_FILE
    return path.read_text(encoding="utf-8-sig").strip() if path.exists() else ""


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Fails at once if the folder cannot be written, or another run is writing it."""
    try:
        (folder / KEPT).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for name in SHEETS:
            with suppress(FileNotFoundError):
                (folder / name).open("r+b").close()
        lock = filelock.FileLock(folder / KEPT / "lock").acquire(timeout=0)
    except filelock.Timeout:
        raise CourseError(f"Another `course grade` is at work in {folder}.") from None
    except OSError as error:
        raise _cannot_write(error) from None
    with lock:
        yield


def require_room(ledger: Ledger) -> None:
    needed = ROOM_PER_ATTEMPT * (len(ledger.attempts) + 10)
    if shutil.disk_usage(ledger.folder).free < needed:
        raise CourseError(f"The disk of {ledger.folder} needs {needed // 10**6} MB free.")


def _cannot_write(error: OSError) -> CourseError:
    return CourseError(
        f"The results cannot be written ({error}). Close any of them that a spreadsheet has open, "
        "and run this again. No marks have been lost."
    )


def publish(ledger: Ledger, files: dict[str, bytes], written: list[Row]) -> None:
    """`written` is the rows of the new grades.csv, without any edits by hand."""
    folder = ledger.folder
    current = _published(folder)
    changed = {
        name: content
        for name, content in files.items()
        if name not in current or current[name].read_bytes() != content
    }
    stale = [path for name, path in current.items() if name not in files and name != SHEET]

    def swap(draft: Path) -> None:
        if (changed or stale) and current.keys() - BROUGHT_ALONG:
            _shelve(current, folder)
        # Until the new grades.csv is in place, the old one must not be taken for an edit.
        ledger.written += written
        write_whole(folder / LEDGER, ledger.to_json())
        for path in stale:  # first, for disks on which ana.html and Ana.html are one file
            path.unlink()
            with suppress(OSError):
                for parent in path.relative_to(folder).parents[:-1]:
                    (folder / parent).rmdir()
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
        ledger.written = written
        write_whole(folder / LEDGER, ledger.to_json())

    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as draft:
            for name, content in changed.items():
                write_whole(Path(draft, name), content)
            with ThreadPoolExecutor(1) as aside:  # Ctrl-C reaches only the main thread
                aside.submit(swap, Path(draft)).result()
    except OSError as error:
        raise _cannot_write(error) from None


def _published(folder: Path) -> dict[str, Path]:
    paths = [path for pattern in PUBLISHED for path in folder.glob(pattern) if path.is_file()]
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _shelve(current: dict[str, Path], folder: Path) -> None:
    shelves = (folder / EARLIER / str(number) for number in itertools.count(1))
    shelf = next(shelf for shelf in shelves if not shelf.exists())
    for name, path in current.items():
        (shelf / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, shelf / name)
