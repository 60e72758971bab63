"""The `course` command. Each subcommand imports what it needs, so that all of them start fast."""

import argparse
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.lab import commands as lab
from forestcourse.workspace import find_book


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

    lab.register(commands)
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
        if others and args.run is not lab.lab:
            parser.error(f"unrecognized arguments: {' '.join(others)}")
        args.jupyter_options = others
        return args.run(args)
    except (CourseError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
