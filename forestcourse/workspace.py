"""Where the book is, and where a learner works."""

from pathlib import Path

from forestcourse.errors import CourseError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the book inside the package; a checkout has it beside the package.
BOOK = _PACKAGE / "book" if (_PACKAGE / "book" / "_toc.yml").is_file() else _PACKAGE.parent
OWN_COPY = "my-course"  # the learner's folder in a clone, which git and pytest leave out


def find_book() -> Path:
    """The folder that holds the book: the current one, or the nearest above it."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "chapters").is_dir():
            return folder
    raise CourseError(
        "There is no book in this folder. Go to the course's folder, or make one with "
        "`course init DIR`."
    )


def is_clone(folder: Path) -> bool:
    """Whether `folder` is the course's repository, cloned or unpacked, and not a learner's copy."""
    return (folder / "_toc.yml").is_file() and (folder / "forestcourse").is_dir()


def in_own_copy(path: Path) -> Path | None:
    """The learner's counterpart of a file or folder in a clone, if they have one."""
    path = path.resolve()
    for folder in filter(is_clone, (path, *path.parents)):
        own = folder / OWN_COPY / path.relative_to(folder)
        if own.exists():
            return own
    return None
