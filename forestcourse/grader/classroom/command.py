"""`course grade`: from its arguments to jobs, and from their outcomes to a few lines."""

import argparse
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.course_file import Source, read_course_file
from forestcourse.grader.classroom.job import Job, Outcome, run
from forestcourse.grader.classroom.ledger import LEDGER, read_ledger
from forestcourse.grader.classroom.reports import attention
from forestcourse.grader.classroom.settling import UNMARKED
from forestcourse.grader.mark.notebook_file import UNKNOWN
from forestcourse.grader.run.sandbox import Launch, confined, unconfined
from forestcourse.grader.run.unprivileged import unprivileged

MOST_CHANGES = 10  # that are printed


def grade(args: argparse.Namespace) -> None:
    with TemporaryDirectory() as scratch:

        def isolate(private: list[Path]) -> Launch:
            if args.no_sandbox:
                return unconfined()
            isolation = unprivileged if args.in_container else confined
            return isolation(private, Path(mkdtemp(dir=scratch)))

        for job in list(_jobs(args, isolate)):
            _tell(job, run(job))


def _jobs(args: argparse.Namespace, isolate: Callable[[list[Path]], Launch]) -> Iterator[Job]:
    names = ["assignments", "seed", "seconds", "memory", "student", "level", "afresh", "regroup"]
    options = {name: getattr(args, name) for name in names}
    path = args.submissions
    if path and path.suffix.lower() == ".toml":
        if args.student or args.handed_in:
            raise CourseError("--student and --handed-in go with a notebook, not a course file.")
        policies = read_course_file(path)
        if unknown := [name for name in args.only if name not in policies]:
            raise CourseError(f"{path} has no table [{unknown[0]}].")
        if args.out and _is_an_assignments(args.out):
            raise CourseError(
                f"{args.out} is one assignment's folder. With a course file, name the folder "
                f"above it: --out {args.out.parent}"
            )
        for name in args.only or policies:
            out = (args.out or path.parent / "results") / name
            if policies[name].submissions or out.exists():
                yield Job(out, policies[name].submissions, isolate, path, name, **options)
            else:
                print(f"{name}: the course file lists no submissions yet")
        return
    if not args.out:
        raise CourseError("Say where the results go, with --out DIR.")
    if args.only:
        raise CourseError("--only goes with a course file.")
    inner = sorted(filter(_is_an_assignments, args.out.glob("*")))
    if inner and not (args.out / "grades.csv").exists():
        raise CourseError(
            f"{args.out} has a folder for each assignment. Name one, as in --out {inner[0]}"
        )
    if not path and (args.afresh or not (args.out / "grades.csv").exists()):
        raise CourseError("Name the submissions, or a course file.")
    yield Job(args.out, [Source(path, args.handed_in)] if path else [], isolate, **options)


def _is_an_assignments(folder: Path) -> bool:
    """Whether a course file's run made this folder, for the table of the same name."""
    if not os.path.exists(folder / LEDGER):  # nor if we may not look
        return False
    return read_ledger(folder).settings.get("name") == folder.resolve().name


def _tell(job: Job, outcome: Outcome) -> None:
    grades = outcome.grades
    statuses = Counter(grade.status for grade in grades)
    statuses.update(status for grade in grades for _, status, _ in grade.others)
    counts = ", ".join(f"{status}: {count}" for status, count in statuses.most_common())
    print(f"{job.name}. {counts}" if job.name else counts)
    if UNKNOWN in statuses and not job.assignments and not job.course:
        print("To grade assignments of your own, add --assignments FOLDER.")
    scores = [change for change in outcome.changes if change[3] == "score"]
    for _, student, _, _, before, after in scores[:MOST_CHANGES]:
        print(f"  {student}: {before or 'blank'} -> {after or 'blank'}")
    if len(scores) > MOST_CHANGES:
        print(f"  ... and {len(scores) - MOST_CHANGES} more, in {job.out / 'changes.csv'}")
    if unmarked := sum(UNMARKED in grade.attention for grade in grades):
        print(
            f"Students with written answers to mark: {unmarked}. Read {job.out / 'answers.html'}, "
            f"fill in {job.out / 'marks.csv'}, and run this again."
        )
    if needy := sum(bool(attention(grade)) for grade in grades):
        print(f"Students who need your attention: {needy}.")
    if outcome.strays:
        print(
            f"Files that belong to no student: {len(outcome.strays)}, such as {outcome.strays[0]}."
        )
    print(f"Start with {job.out / 'summary.html'} and {job.out / 'grades.csv'}")
    if outcome.uploads:
        print(f"To upload: {' and '.join(str(job.out / name) for name in outcome.uploads)}")
