"""The `course` command. Each subcommand imports what it needs, so that all of them start fast."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from forestcourse.errors import CourseError


def find_book() -> Path:
    """The folder that holds the book: the current one, or the nearest above it."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "chapters").is_dir():
            return folder
    raise CourseError(
        "There is no book in this folder. Go to the course's folder, or make one with "
        "`course init DIR`."
    )


def build(args: argparse.Namespace) -> int:
    from forestcourse.website import building, printing

    book = find_book()
    browser = printing.find_browser() if args.pdf else None  # before the wait, not after it
    print(f"The site is in {building.build(book)}")
    if browser:
        print(f"The PDF is {printing.print_book(book, browser)}")
    return 0


def serve(args: argparse.Namespace) -> int:
    from forestcourse.website import serving

    serving.serve(find_book(), args.port)
    return 0


def lab(args: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    os.chdir(find_book())
    LabApp.launch_instance(argv=args.jupyter_options)
    return 0


def init(args: argparse.Namespace) -> int:
    from forestcourse.workspace import copy_book

    copied, kept = copy_book(args.folder)
    print(f"Copied {copied} files to {args.folder}; left {kept} that were there as they are.")
    print("In that folder, `course lab` opens the notebooks and `course serve` the book.")
    return 0


def refresh(args: argparse.Namespace) -> int:
    from forestcourse import notebooks

    notebooks.refresh(args.notebooks or notebooks.find_notebooks(find_book()))
    return 0


def make_parser() -> argparse.ArgumentParser:
    from forestcourse.grader import commands as grader

    parser = argparse.ArgumentParser(prog="course", description="Read, run and grade the course.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    command = commands.add_parser("serve", help="build the book and serve it on this computer")
    command.add_argument("--port", type=int, default=8000, help="default 8000; 0 picks a free one")
    command.set_defaults(run=serve)

    command = commands.add_parser("build", help="run the lessons and write the site to _build/html")
    command.add_argument("--pdf", action="store_true", help="also print it to _build/book.pdf")
    command.set_defaults(run=build)

    command = commands.add_parser(
        "lab",
        help="open the notebooks in JupyterLab",
        epilog="Other options, such as --no-browser and --port, go to JupyterLab.",
    )
    command.set_defaults(run=lab)

    command = commands.add_parser("init", help="copy the book and the assignments to a folder")
    command.add_argument("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    command.set_defaults(run=init)

    grader.register(commands)

    command = commands.add_parser("refresh", help="rerun notebooks and store their text outputs")
    command.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: all")
    command.set_defaults(run=refresh)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    try:
        if not find_spec("nbclient"):
            raise CourseError("This command needs the extra `course`: install forestlib[course].")
        parser = make_parser()
        args, others = parser.parse_known_args(argv)
        if others and args.run is not lab:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        args.jupyter_options = others
        return args.run(args)
    except (CourseError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
