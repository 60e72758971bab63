"""The grader's subcommands of `course`. Each imports what it needs, so that all start fast."""

import argparse
import io
import math
import signal
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from forestcourse.errors import CourseError

SECONDS = 30
MEGABYTES = 2048


def check(args: argparse.Namespace) -> int:
    from forestcourse.grader.mark.self_check import check_path
    from forestcourse.grader.run.sandbox import unconfined

    _print_any_character()
    _tidy_up_when_told_to_stop()
    return 0 if check_path(args.notebook, _conditions(unconfined(), args)) else 1


def release(args: argparse.Namespace) -> int:
    from forestcourse.grader.author.release import release
    from forestcourse.grader.key import BUNDLED

    _print_any_character()
    own = _solutions(args.assignments) if args.assignments else {}
    solutions = _solutions(BUNDLED) | own
    if unknown := [name for name in args.only if name not in solutions]:
        raise CourseError(f"There is no {unknown[0]}. Choose from {', '.join(solutions)}.")
    chosen = {name: solutions[name] for name in args.only or own or solutions}
    release(chosen, args.folder, args.with_solutions)
    print(f"The pack is in {args.folder}")
    if chosen.keys() - own.keys():
        print("The solutions to the bundled assignments are public: they come with forestlib.")
    return 0


def grade(args: argparse.Namespace) -> int:
    from forestcourse.grader.classroom.batch import grade_class
    from forestcourse.grader.classroom.results_folder import publish, seed_for
    from forestcourse.grader.classroom.submissions import submissions_in
    from forestcourse.grader.key import BUNDLED
    from forestcourse.grader.mark.notebook_file import UNKNOWN
    from forestcourse.grader.run.sandbox import confined, unconfined

    _print_any_character()
    source, out = args.submissions.resolve(), args.out.resolve()
    if out.is_relative_to(source):
        raise CourseError("--out must be outside the submissions, which are never changed.")
    own = _solutions(args.assignments) if args.assignments else {}
    private = [source, out, *([args.assignments] if own else [])]
    with submissions_in(args.submissions) as submissions, TemporaryDirectory() as cache:
        if not submissions:
            raise CourseError(f"There are no submissions in {args.submissions}.")
        launch = unconfined() if args.no_sandbox else confined(private, Path(cache))
        out.mkdir(parents=True, exist_ok=True)  # so that a bad path fails before the work
        seed = (args.seed or "").strip() or seed_for(out)
        solutions = _solutions(BUNDLED) | own
        results = grade_class(submissions, solutions, seed, _conditions(launch, args))
    publish(results, seed, out)
    statuses = Counter(result.status for result in results)
    print(", ".join(f"{status}: {count}" for status, count in statuses.most_common()))
    if UNKNOWN in statuses and not own:
        print("To grade assignments of your own, add --assignments FOLDER.")
    print(f"Start with {args.out / 'summary.html'} and {args.out / 'grades.csv'}")
    return 0


def generate(args: argparse.Namespace) -> int:
    from forestcourse.grader.author.audit import faults, faults_on_seed, require_fair
    from forestcourse.grader.author.handout import hand_out
    from forestcourse.grader.author.mutation import surviving_mutants
    from forestcourse.grader.author.recording import record
    from forestcourse.grader.authoring import load_assignment
    from forestcourse.grader.key import PRACTICE_SEED
    from forestcourse.notebooks import refresh

    for path in args.solutions:
        assignment = load_assignment(path)
        if assignment.path.parent.name != "solutions":
            raise CourseError(f"{path} must be in a folder called solutions.")
        key = record(assignment, PRACTICE_SEED, with_solutions=True)
        require_fair(assignment, faults(assignment, key))
        if args.mutants:
            require_fair(assignment, surviving_mutants(assignment, key))
        for seed in range(args.seeds):
            require_fair(assignment, faults_on_seed(assignment, str(seed)))
        written = hand_out(assignment, key, assignment.path.parents[1])
        print(f"{written}: {key.size}")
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


def _solutions(folder: Path) -> dict[str, Path]:
    from forestcourse.grader.authoring import solutions_in

    if not (solutions := solutions_in(folder)):
        raise CourseError(
            f"There are no notebooks in {folder / 'solutions'}. "
            "Name the folder that holds `solutions`."
        )
    return solutions


def _conditions(launch: Any, args: argparse.Namespace) -> Any:
    from forestcourse.grader.run.process import Conditions

    return Conditions(launch, args.seconds, int(args.memory * 2**20))


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _add_limits(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--seconds",
        type=positive,
        default=SECONDS,
        help=f"time allowed for each top-level statement of a notebook (default {SECONDS})",
    )
    command.add_argument(
        "--memory",
        type=positive,
        default=MEGABYTES,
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
    command.set_defaults(run=release)

    command = commands.add_parser("grade", help="grade a class's notebooks in a sandbox")
    command.add_argument("submissions", type=Path, metavar="SUBMISSIONS", help="a folder or zip")
    command.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    command.add_argument("--assignments", **own)
    command.add_argument("--seed", help="any text; default: DIR/seed.txt, or a new random one")
    _add_limits(command)
    command.add_argument(
        "--no-sandbox", action="store_true", help="run submissions with all of your own rights"
    )
    command.set_defaults(run=grade)

    command = commands.add_parser(
        "generate", help="test an assignment's checks and make its student notebook"
    )
    command.add_argument("solutions", nargs="+", type=Path, metavar="SOLUTION")
    command.add_argument("--seeds", type=int, default=0, metavar="N", help="also try N more seeds")
    command.add_argument(
        "--mutants", action="store_true", help="also try every small change to the solutions"
    )
    command.set_defaults(run=generate)
