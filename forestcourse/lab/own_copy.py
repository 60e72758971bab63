"""A learner's folder. It remembers what it was given, and so can tell their work from ours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from hashlib import sha256
from itertools import count
from pathlib import Path

from filelock import FileLock

from forestcourse.errors import CourseError
from forestcourse.files import write_whole

RECORDS = ".course"
NEW = "new"
CARRIED = "carried-over"
# The first edition's `course init` kept no record, so here is the digest of each file that it gave.
FIRST_EDITION = json.loads(Path(__file__).with_name("first_edition.json").read_bytes())


def digest(content: bytes) -> str:
    """Changes when a file is edited or a notebook is run, but not when it is only saved again."""
    try:
        essence = json.dumps(list(map(_essence, json.loads(content)["cells"])), sort_keys=True)
        content = essence.encode()
    except (ValueError, KeyError, TypeError, AttributeError):  # not a notebook
        content = content.replace(b"\r\n", b"\n")
    return sha256(content).hexdigest()[:16]


def _essence(cell: dict) -> list:
    tags = cell["metadata"].get("tags", [])
    source = "".join(cell["source"])
    return [cell["cell_type"], source, tags, cell.get("outputs", []), cell.get("attachments", {})]


class OwnCopy:
    """Nothing here writes over a file. One that is as we gave it may be moved to the records."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record = folder / RECORDS / "record.json"
        self._given: dict[str, list[str]] = {name: [old] for name, old in FIRST_EDITION.items()}
        self._carried: dict[str, list[str]] = {}

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator["OwnCopy"]:
        (folder / RECORDS).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / RECORDS / "lock"):
            copy = cls(folder)
            copy._load()
            try:
                yield copy
            finally:
                copy._save()

    def give(self, name: str, content: bytes) -> Path | None:
        """Put the course's file in its place or, if work is there, beside it. Say where, if new."""
        path = self.folder / name
        version = digest(content)
        given = self._given.setdefault(name, [])
        written = None
        if not path.exists() or (_digest_of(path) != version and self._is_news(name, version)):
            for older in [path, *self.new_versions(name)]:
                self._retire(older, name)
            written = _write_or_beside(path, content, NEW)
        if version not in given:
            given.append(version)
        return written

    def carry(self, name: str, content: bytes) -> Path | None:
        """Bring in work that was done elsewhere, once. Say where it went."""
        path = self.folder / name
        version = digest(content)
        carried = self._carried.setdefault(name, [])
        if version in carried:
            return None
        written = None
        if not path.is_file() or _digest_of(path) != version:
            if self._retire(path, name) or not path.exists():
                self._given.pop(name, None)  # so that the course's version is given again
            written = _write_or_beside(path, content, CARRIED)
        carried.append(version)
        return written

    def keep_only(self, names: set[str]) -> None:
        """Put away the untouched pages that the course no longer has. Work may need an old key."""
        for name in self._given.keys() - names:
            if not name.endswith(".json"):
                self._retire(self.folder / name, name)

    def new_versions(self, name: str) -> list[Path]:
        """The versions of a file that were put beside it, with the newest last."""
        path = self.folder / name
        found = path.parent.glob(f"{escape(path.stem)}.{NEW}*{path.suffix}")
        return sorted(found, key=lambda each: (len(each.name), each.name))

    def _is_news(self, name: str, version: str) -> bool:
        return version not in self._given[name] or self._is_untouched(self.folder / name, name)

    def _is_untouched(self, path: Path, name: str) -> bool:
        if not path.is_file():
            return False
        version = _digest_of(path)
        return version in self._given.get(name, []) and version not in self._carried.get(name, [])

    def _retire(self, path: Path, name: str) -> bool:
        """Move an untouched file to the records. Work stays, even if saved at this very moment."""
        if not self._is_untouched(path, name):
            return False
        retired = self.folder / RECORDS / "replaced" / _digest_of(path) / name
        retired.parent.mkdir(parents=True, exist_ok=True)
        path.replace(retired)
        if self._is_untouched(retired, name):
            return True
        _write_or_beside(path, retired.read_bytes(), CARRIED)
        return False

    def _load(self) -> None:
        if not self._record.exists():
            return
        try:
            record = json.loads(self._record.read_bytes())
            self._given = dict(record["given"])
            self._carried = dict(record["carried"])
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(
                f"{self._record} is damaged. Delete it and try again: it holds none of your work."
            ) from error

    def _save(self) -> None:
        record = {"given": self._given, "carried": self._carried}
        write_whole(self._record, json.dumps(record).encode())


def _digest_of(path: Path) -> str:
    return digest(path.read_bytes())


def _write_or_beside(path: Path, content: bytes, label: str) -> Path:
    """Write a new file: `path` if that is free, or else NAME.label, NAME.label-2 and so on."""
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path
    numbers = count(1)
    while not _write_if_absent(target, content):
        number = next(numbers)
        target = path.with_stem(f"{path.stem}.{label}" + f"-{number}" * (number > 1))
    return target


def _write_if_absent(path: Path, content: bytes) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        path.write_bytes(content)
    except BaseException:  # half a file would pass for the learner's work next time
        path.unlink()
        raise
    return True
