"""The grader's subcommands of `course`. Each imports what it needs, so that all start fast."""

import argparse
import io
import math
import signal
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.run.limits import MEGABYTES, SECONDS

PUBLIC = "The solutions to the bundled assignments are public: they come with forestlib."


def check(args: argparse.Namespace) -> int:
    from forestcourse.grader.mark.self_check import check_path

    _print_any_character()
    _tidy_up_when_told_to_stop()
    return 0 if check_path(args.notebook, _own_code(args)) else 1


def release(args: argparse.Namespace) -> int:
    from forestcourse.grader.author.release import release
    from forestcourse.grader.classroom.catalogue import Catalogue

    _print_any_character()
    catalogue = Catalogue(args.assignments)
    chosen = {name: catalogue.path(name) for name in args.only or catalogue.own or catalogue.names}
    release(chosen, args.folder, _own_code(args), args.with_solutions)
    print(f"The pack is in {args.folder}")
    if chosen.keys() - catalogue.own.keys():
        print(PUBLIC)
    return 0


def grade(args: argparse.Namespace) -> int:
    from forestcourse.grader.classroom import command

    _print_any_character()
    _tidy_up_when_told_to_stop()
    command.grade(args)
    return 0


def gradescope(args: argparse.Namespace) -> int:
    from forestcourse.grader.classroom.catalogue import STANDARD_SEED, Catalogue
    from forestcourse.grader.elsewhere.recipes import write_autograder

    catalogue = Catalogue(args.assignments)
    path = args.out or Path(f"{args.name}-autograder.zip")
    seed = args.seed.strip() or STANDARD_SEED
    write_autograder(catalogue.load(args.name), seed, _own_code(args), path)
    scheme = catalogue.scheme(args.name)
    print(f"Upload {path}, and set the autograder's points to {sum(scheme.tasks.values()):g}.")
    if scheme.questions:
        print(f"Turn on manual grading, for: {', '.join(scheme.questions)}.")
    if args.name not in catalogue.own:
        print(PUBLIC)
    return 0


def container(args: argparse.Namespace) -> int:
    from forestcourse.grader.elsewhere.recipes import write_container

    write_container(args.folder)
    print(f'Build it once:\n  docker build -t course-grader "{args.folder}"')
    print("Then, in your course's folder, give it the arguments of `course grade`:")
    print('  docker run --rm --init --network none -v "${PWD}:/course/files" course-grader ...')
    return 0


def generate(args: argparse.Namespace) -> int:
    from forestcourse.grader.author.audit import faults, faults_on_seed, require_fair
    from forestcourse.grader.author.data_files import beside_its_files, load_beside_its_files
    from forestcourse.grader.author.handout import hand_out, practice_key
    from forestcourse.grader.author.mutation import surviving_mutants
    from forestcourse.grader.author.recording import record
    from forestcourse.grader.key import PRACTICE_SEED
    from forestcourse.notebooks import refresh

    for path in args.solutions:
        assignment = load_beside_its_files(path)
        if assignment.path.parent.name != "solutions":
            raise CourseError(f"{path} must be in a folder called solutions.")
        with beside_its_files(assignment.path):
            key = record(assignment, PRACTICE_SEED, with_solutions=True)
            require_fair(assignment, faults(assignment, key))
            if args.mutants:
                print("These changes still get full marks. Is each of them harmless?")
                for change in surviving_mutants(assignment, key):
                    print(f"  {change}", flush=True)
            for seed in range(args.seeds):
                require_fair(assignment, faults_on_seed(assignment, str(seed)))
        written = hand_out(assignment, key, assignment.path.parents[1])
        print(f"{written}: {practice_key(assignment, key).size}")
        refresh([written, assignment.path.with_suffix(".ipynb")])
    return 0


def _print_any_character() -> None:
    """A redirected Windows console has no tick mark, and that must not stop a report."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _tidy_up_when_told_to_stop() -> None:
    """A closed terminal, or `kill`, then stops the workers just as Ctrl-C does."""
    for name in ("SIGHUP", "SIGTERM"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # and so not under `nohup`
            signal.signal(number, signal.default_int_handler)


def _own_code(args: argparse.Namespace) -> Any:
    """The conditions for code that one wrote oneself, which needs no sandbox."""
    from forestcourse.grader.run.process import Conditions
    from forestcourse.grader.run.sandbox import unconfined

    return Conditions(
        unconfined(), args.seconds or SECONDS, int((args.memory or MEGABYTES) * 2**20)
    )


def moment(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    if time.tzinfo or ":" not in text:
        raise ValueError(text)
    return time


def level(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _add_limits(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--seconds",
        type=positive,
        help=f"CPU time allowed for each top-level statement of a notebook (default {SECONDS})",
    )
    command.add_argument(
        "--memory",
        type=positive,
        metavar="MB",
        help=f"memory allowed for each notebook (default {MEGABYTES})",
    )


def register(commands: Any) -> None:
    command = commands.add_parser("check", help="score your own notebook, or a folder of them")
    command.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    _add_limits(command)
    command.set_defaults(run=check)

    own = {"type": Path, "metavar": "FOLDER", "help": "your own assignments, in FOLDER/solutions"}
    command = commands.add_parser("release", help="write a pack of assignments for students")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("--assignments", **own)
    command.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="default: all, or all of yours"
    )
    command.add_argument(
        "--with-solutions",
        action="store_true",
        help="let check.hint show the bundled assignments' worked solutions (never your own)",
    )
    _add_limits(command)
    command.set_defaults(run=release)

    seed = {"default": "", "help": "any text; the default is worked out from the solutions"}
    command = commands.add_parser("grade", help="grade a class's notebooks in a sandbox")
    command.add_argument(
        "submissions",
        nargs="?",
        type=Path,
        metavar="SUBMISSIONS",
        help="a course file (.toml), folder, zip or notebook; none, to apply edits in DIR",
    )
    command.add_argument("--out", type=Path, metavar="DIR", help="for the results")
    command.add_argument("--assignments", **own)
    command.add_argument("--seed", **seed)
    command.add_argument("--only", nargs="+", default=[], metavar="NAME", help="of a course file")
    command.add_argument("--student", default="", help="the name or ID of whose work this all is")
    command.add_argument("--handed-in", type=moment, metavar="TIME", help='as "2027-02-01 18:30"')
    command.add_argument("--level", type=level, metavar="N", help="how deep students' names lie")
    command.add_argument("--afresh", action="store_true", help="forget earlier runs' submissions")
    command.add_argument("--regroup", action="store_true", help="accept a change of groups")
    _add_limits(command)
    isolation = command.add_mutually_exclusive_group()
    isolation.add_argument(
        "--no-sandbox", action="store_true", help="run submissions with all of your own rights"
    )
    isolation.add_argument(
        "--in-container", action="store_true", help="as the recipe of `course container` does"
    )
    command.set_defaults(run=grade)

    command = commands.add_parser("gradescope", help="write an autograder zip for Gradescope")
    command.add_argument("name", metavar="NAME", help="the assignment")
    command.add_argument("--out", type=Path, metavar="ZIP", help="default: NAME-autograder.zip")
    command.add_argument("--assignments", **own)
    command.add_argument("--seed", **seed)
    _add_limits(command)
    command.set_defaults(run=gradescope)

    command = commands.add_parser("container", help="write a Docker recipe, to grade on any system")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(run=container)

    command = commands.add_parser(
        "generate", help="test an assignment's checks and make its student notebook"
    )
    command.add_argument("solutions", nargs="+", type=Path, metavar="SOLUTION")
    command.add_argument("--seeds", type=int, default=0, metavar="N", help="also try N more seeds")
    command.add_argument(
        "--mutants", action="store_true", help="also list the small changes that go unnoticed"
    )
    command.set_defaults(run=generate)
