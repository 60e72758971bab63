"""Tell the course's own files from the work that a learner did among them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import nbformat

from forestcourse.grader.author.handout import digest as handed_out_digest
from forestcourse.lab.history import History
from forestcourse.lab.own_copy import FIRST_EDITION, digest

FOR_LEARNERS = [
    "_config.yml",
    "_toc.yml",
    "chapters/*.md",
    "chapters/*.ipynb",
    "exercises/*.ipynb",
    "exercises/checks/*.json",
    "exercises/checks/edition-*/*.json",
]
CONFLICT = re.compile(rb"^<{7} .*^>{7} ", re.MULTILINE | re.DOTALL)


def course_files(book: Path) -> dict[str, bytes]:
    """The files that a learner gets, by name, as they were before anyone worked in `book`."""
    history = History(book)
    present = _names(book, *FOR_LEARNERS)
    names = history.committed() if history.exists else present
    changed = set(history.uncommitted())
    files = {}
    for name in filter(_is_for_learners, names):
        is_intact = name in present and name not in changed
        content: bytes | None
        content = (book / name).read_bytes() if is_intact else history.read("HEAD", name)
        if _is_attempted(content):  # the work was committed, or there is no git
            content = next((old for old in history.versions(name) if not _is_attempted(old)), None)
        if content is not None:
            files[name] = content
    return files


def work_in(folder: Path, course: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each piece of work in a clone or an older copy, newest first."""
    for name, content in _candidates(folder):
        ours = {FIRST_EDITION.get(name), digest(course[name]) if name in course else None}
        # git keeps both sides of a conflict whole, and the learner's side is among the candidates.
        if digest(content) not in ours and not CONFLICT.search(content):
            yield name, content


def _candidates(folder: Path) -> Iterator[tuple[str, bytes]]:
    history = History(folder)
    committed = set(history.committed())

    def may_be_work(name: str) -> bool:
        parts = PurePosixPath(name).parts
        if any(part.startswith((".", "__pycache__")) for part in parts):
            return False
        if len(parts) == 1:
            return name not in committed
        return parts[0] in ("chapters", "exercises") and parts[1] != "solutions"

    if history.exists:
        names = history.uncommitted()
    else:
        names = _names(folder, "*.ipynb", "chapters/**/*", "exercises/**/*")
    for name in filter(may_be_work, names):
        if (folder / name).is_file():
            yield name, (folder / name).read_bytes()
    for commit, name in history.stashed():
        if may_be_work(name):
            yield name, history.read(commit, name)
    for name in sorted(committed):
        if _matches(name, "exercises/*.ipynb"):
            content = history.read("HEAD", name)
            if _is_attempted(content):
                yield name, content


def _names(folder: Path, *patterns: str) -> list[str]:
    paths = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return [path.relative_to(folder).as_posix() for path in paths]


def _matches(name: str, pattern: str) -> bool:
    return PurePosixPath("/", name).match(f"/{pattern}")


def _is_for_learners(name: str) -> bool:
    return any(_matches(name, pattern) for pattern in FOR_LEARNERS)


def _is_attempted(content: bytes) -> bool:
    """Whether this is an assignment that differs from what was handed out, by its own stamp."""
    try:
        stamp = json.loads(content)["metadata"]["forestcourse"]["handed_out"]
    except (ValueError, KeyError, TypeError):
        return False
    return stamp != handed_out_digest(nbformat.reads(content.decode(), as_version=4).cells)
