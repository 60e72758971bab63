"""One run of `course grade` into one folder of results, from the submissions to the uploads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.classroom import canvas, changes, enrolment, moodle
from forestcourse.grader.classroom.batch import mark_all
from forestcourse.grader.classroom.catalogue import STANDARD_SEED, Catalogue
from forestcourse.grader.classroom.claims import CANVAS, MOODLE
from forestcourse.grader.classroom.course_file import Policy, Source, read_course_file
from forestcourse.grader.classroom.grades_file import GRADES, Edits, read_edits, rows_of
from forestcourse.grader.classroom.hand_marks import SHEET, Sheet, read_sheet
from forestcourse.grader.classroom.intake import Intake
from forestcourse.grader.classroom.ledger import KEPT, Ledger
from forestcourse.grader.classroom.reports import reports
from forestcourse.grader.classroom.results_folder import (
    SEED_FILE,
    alone_in,
    open_ledger,
    publish,
    require_room,
    seed_in,
)
from forestcourse.grader.classroom.roster import Roster, read_roster
from forestcourse.grader.classroom.settling import Grade, settle
from forestcourse.grader.run.limits import MEGABYTES, SECONDS
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.sandbox import Launch


@dataclass
class Job:
    """The command line. Where it is silent, the course file or the last run decides."""

    out: Path
    sources: list[Source]
    isolate: Callable[[list[Path]], Launch]  # given what submissions must not see
    course: Path | None = None
    name: str = ""  # of the course file's table
    assignments: Path | None = None
    seed: str = ""
    seconds: float | None = None
    memory: float | None = None
    student: str = ""
    level: int | None = None
    afresh: bool = False
    regroup: bool = False


@dataclass
class Outcome:
    grades: list[Grade]
    changes: list[list[str]]
    uploads: list[str]
    strays: list[str]


def run(job: Job) -> Outcome:
    for source in job.sources:
        if job.out.resolve().is_relative_to(source.path.resolve()):
            raise CourseError("--out must be outside the submissions, which are never changed.")
        if not source.path.exists():
            raise CourseError(f"There is no {source.path}.")
    policy = _policy(job, open_ledger(job.out))
    catalogue = Catalogue(policy.assignments)
    roster = read_roster(policy.roster, policy.groups) if policy.roster else None
    scheme = catalogue.scheme(policy.name) if policy.name else None
    is_canvas = roster and roster.service == CANVAS
    column = canvas.find_column(roster, policy, scheme) if roster and scheme and is_canvas else ""
    conditions = cache(lambda: _conditions(job, policy))
    if job.sources:
        conditions()  # with no sandbox, stop before anything is written
    with alone_in(job.out):
        ledger = open_ledger(job.out)
        if job.afresh:
            _forget_attempts(ledger)
        _remember(job, policy, ledger)
        if roster:
            enrolment.recall_names(roster, ledger)
            enrolment.recall_leavers(roster, ledger)
            if not job.regroup:
                enrolment.require_same_groups(roster, ledger)
            enrolment.remember_people(roster, ledger)
        if scheme:
            ledger.schemes[policy.name] = scheme
        Intake(ledger, policy, roster, catalogue, job.student).take(job.sources)
        for name in {attempt.assignment for attempt in ledger.attempts} & {*catalogue.names}:
            ledger.schemes[name] = catalogue.scheme(name)
        require_room(ledger)
        _settle(ledger, policy, roster)  # so that a slip in a spreadsheet shows before the wait
        mark_all(ledger, catalogue, policy.seed, conditions)
        return _publish(ledger, policy, roster, column)


def _policy(job: Job, ledger: Ledger) -> Policy:
    remembered = ledger.settings
    if not job.course and remembered.get("course"):
        job.course = _remembered_path(ledger, "course")
        job.name = remembered["name"]
    policy = Policy()
    if job.course:
        policies = read_course_file(job.course)
        if job.name not in policies:
            raise CourseError(f"{job.course} has no table [{job.name}].")
        policy = policies[job.name]
    return replace(
        policy,
        assignments=job.assignments
        or policy.assignments
        or _remembered_path(ledger, "assignments"),
        seed=job.seed.strip() or policy.seed.strip() or seed_in(job.out) or STANDARD_SEED,
        seconds=float(job.seconds or policy.seconds or remembered.get("seconds") or SECONDS),
        memory=float(job.memory or policy.memory or remembered.get("memory") or MEGABYTES),
        level=job.level or policy.level,
    )


def _remembered_path(ledger: Ledger, name: str) -> Path | None:
    path = ledger.settings.get(name)
    return (ledger.folder / path).resolve() if path else None


def _remember(job: Job, policy: Policy, ledger: Ledger) -> None:
    ledger.settings = {
        "course": job.course and ledger.relative(job.course),
        "name": job.name,
        "assignments": policy.assignments and ledger.relative(policy.assignments),
        "seconds": policy.seconds,
        "memory": policy.memory,
    }


def _conditions(job: Job, policy: Policy) -> Conditions:
    private = [job.out, job.course, policy.assignments, policy.roster, policy.groups]
    private += [source.path for source in job.sources]
    launch = job.isolate([path.resolve() for path in private if path])
    return Conditions(launch, policy.seconds or SECONDS, int((policy.memory or MEGABYTES) * 2**20))


def _forget_attempts(ledger: Ledger) -> None:
    ledger.attempts = []
    ledger.strays = {}
    for path in (ledger.folder / KEPT / "marks").glob("*.json"):
        path.unlink()


def _settle(
    ledger: Ledger, policy: Policy, roster: Roster | None
) -> tuple[list[Grade], Sheet, Edits]:
    sheet = read_sheet(ledger.folder)
    sheet.remembered = ledger.entered
    edits = read_edits(ledger)
    edits.move_scores_to(sheet, ledger)
    return settle(ledger, policy, roster, sheet), sheet, edits


def _publish(ledger: Ledger, policy: Policy, roster: Roster | None, column: str) -> Outcome:
    grades, sheet, edits = _settle(ledger, policy, roster)
    ledger.entered = sheet.filled_rows()
    changes.note_stale_marks(ledger, grades)
    new = changes.record_changes(ledger, grades)
    rows = rows_of(grades)
    uploads = {}
    if roster and roster.service == CANVAS:
        uploads["canvas/gradebook.csv"] = canvas.gradebook(grades, roster, column)
    if feedback := canvas.feedback(grades):
        uploads["canvas/feedback.zip"] = feedback
    if roster and roster.service == MOODLE:
        uploads["moodle/worksheet.csv"] = moodle.worksheet(grades, roster)
        uploads["moodle/feedback.zip"] = moodle.feedback(grades)
    # In this order, a run that is cut short has saved what came from grades.csv before it goes.
    files = {SEED_FILE: f"{policy.seed}\n".encode()}
    if sheet.is_changed:
        files[SHEET] = sheet.to_csv()
    files |= {GRADES: edits.to_csv(rows), "changes.csv": changes.to_csv(ledger)}
    publish(ledger, files | reports(grades, ledger) | uploads, rows)
    return Outcome(
        grades, new, list(uploads), [p for paths in ledger.strays.values() for p in paths]
    )
