"""Make a learner's copy of the course, or bring it up to date."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from forestcourse.errors import CourseError
from forestcourse.lab.learner_notebook import for_learner
from forestcourse.lab.own_copy import OwnCopy
from forestcourse.lab.sources import course_files, work_in
from forestcourse.lab.welcome import WELCOME, welcome_page
from forestcourse.notebooks import parse
from forestcourse.workspace import OWN_COPY, is_clone


@dataclass
class Changes:
    copied: list[Path] = field(default_factory=list)  # new files, and renewed untouched ones
    beside_work: list[Path] = field(default_factory=list)
    carried: list[Path] = field(default_factory=list)


def update(folder: Path, book: Path, worked_in: Sequence[Path] = ()) -> Changes:
    """Give `folder` the files of `book`, and the work that was done in the folders `worked_in`."""
    if is_clone(folder):
        raise CourseError(f"{folder} is the course itself. Name a new folder, such as {OWN_COPY}.")
    course = course_files(book)
    prepared = {name: _prepared(name, content) for name, content in course.items()}
    changes = Changes()
    with OwnCopy.opened(folder) as copy:
        for place in worked_in:
            for name, content in work_in(place, course):
                if path := copy.carry(name, content):
                    changes.carried.append(path)
        for name, content in prepared.items():
            if path := copy.give(name, content):
                (changes.copied if path == folder / name else changes.beside_work).append(path)
        copy.give(WELCOME, welcome_page(course, copy))
        copy.keep_only({WELCOME, *course})
    return changes


def _prepared(name: str, content: bytes) -> bytes:
    if not name.endswith(".ipynb"):
        return content
    return (nbformat.writes(for_learner(parse(content, name))) + "\n").encode()
