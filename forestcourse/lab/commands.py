"""`course lab`, `course init` and `course update`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.workspace import BOOK, OWN_COPY, find_book, is_clone


def lab(args: argparse.Namespace) -> int:
    from forestcourse.lab import jupyter

    if args.in_place:
        jupyter.open_folder(find_book(), args.jupyter_options)
    else:
        jupyter.open_own_copy(_update_nearest_copy(), args.jupyter_options)
    return 0


def init(args: argparse.Namespace) -> int:
    _update(args.folder, BOOK, [])
    print("In that folder, `course lab` opens the notebooks and `course serve` the book.")
    return 0


def update(args: argparse.Namespace) -> int:
    for folder in args.older:
        if not (folder / "chapters").is_dir():
            raise CourseError(f"{folder} is not a folder of the course: it has no `chapters`.")
    _update_nearest_copy(args.older)
    return 0


def _update_nearest_copy(older: Sequence[Path] = ()) -> Path:
    folder = find_book()
    if is_clone(folder):
        folder /= OWN_COPY
    if folder.name == OWN_COPY and is_clone(folder.parent):
        _update(folder, folder.parent, [folder.parent, *older])
    else:
        _update(folder, BOOK, older)
    return folder


def _update(folder: Path, book: Path, worked_in: Sequence[Path]) -> None:
    from forestcourse.lab import updating
    from forestcourse.lab.history import History

    changes = updating.update(folder, book, worked_in)
    print(f"Your copy of the course is {folder}")
    count = len(changes.copied)
    print(f"Copied {count} new or updated file{'s' * (count != 1)}.")
    _list("Your work was carried over to", changes.carried, folder)
    _list("Your work is as you left it. Beside it are new versions", changes.beside_work, folder)
    if changes.carried and book in worked_in and History(book).uncommitted():
        print(f"To let `git pull` and `pytest` work again, run this in {book}:")
        print("  git stash -u -- chapters exercises")
    print(flush=True)


def _list(heading: str, paths: Sequence[Path], folder: Path) -> None:
    if paths:
        print(f"{heading}:", *(path.relative_to(folder) for path in paths), sep="\n  ")


def register(commands: argparse._SubParsersAction) -> None:
    command = commands.add_parser(
        "lab",
        help="open your own copy of the notebooks in JupyterLab, after updating it",
        epilog="Other options, such as --no-browser and --port, go to JupyterLab.",
        allow_abbrev=False,
    )
    command.add_argument(
        "--in-place", action="store_true", help="for authors: open this folder's files as they are"
    )
    command.set_defaults(run=lab)

    command = commands.add_parser("init", help="make your own copy of the course in a folder")
    command.add_argument("folder", type=Path, metavar="DIR", help="no work in it is overwritten")
    command.set_defaults(run=init)

    command = commands.add_parser("update", help="bring new lessons into your own copy")
    command.add_argument(
        "--from",
        dest="older",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="also carry over your work from this older folder of the course",
    )
    command.set_defaults(run=update)
