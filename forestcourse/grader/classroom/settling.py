"""From attempts, the course's rules and marks given by hand to one grade for each student."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from forestcourse.errors import CourseError
from forestcourse.grader.classroom import hand_marks
from forestcourse.grader.classroom.batch import what_is_absent
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.claims import MOODLE, Claim
from forestcourse.grader.classroom.course_file import LATEST, Policy
from forestcourse.grader.classroom.hand_marks import Sheet, entries_of
from forestcourse.grader.classroom.lateness import Lateness, lateness
from forestcourse.grader.classroom.ledger import (
    GRADED,
    NEEDS_A_FILE,
    NO_NOTEBOOK,
    NOT_GRADED,
    Attempt,
    Ledger,
)
from forestcourse.grader.classroom.roster import Person, Roster
from forestcourse.grader.classroom.spreadsheets import Row, as_number
from forestcourse.grader.mark.marking import Mark

DUPLICATE, MISSING, WAITING = "duplicate", "nothing handed in", "waiting for you"
BY_HAND = "marked by hand"  # the status of a task
UNMARKED = "Mark the written answers in marks.csv."
WHICH_WAS_LATE = (
    "This earlier attempt may be the best. In marks.csv, enter the 'file' that is to count, "
    "and its 'days late'."
)
OTHER_ANSWERS = (
    "A later attempt has other written answers. In marks.csv, enter the 'file' that is to count."
)
RUN = (GRADED, NEEDS_A_FILE, NOT_GRADED)  # the statuses of notebooks that can be read


@dataclass
class Written:
    title: str
    points: float
    answer: str
    score: float | None
    comment: str


@dataclass
class Grade:
    person: Person
    assignment: str
    scheme: Scheme
    entries: Row  # by hand: the group's, and over them the student's own
    status: str = MISSING
    score: float | None = None
    max_score: float | None = None
    penalty: float = 0  # per cent
    attempt: Attempt | None = None  # the one that counts
    others: list[tuple[Attempt, str, str]] = field(default_factory=list)  # with status and note
    marks: list[Mark] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # for the instructor's eyes only
    same_code_as: str = ""  # likewise
    is_enrolled: bool = True
    for_group: "Grade | None" = None  # without what was entered for this member alone

    def number(self, column: str) -> float | None:
        return as_number(self.entries.get(column, ""))

    def scaled_to(self, possible: float | None) -> float | None:
        """The score, where the assignment is out of another number of points."""
        if self.score is None or not (possible and self.max_score):
            return self.score
        return round(self.score * possible / self.max_score, 2)

    @property
    def comment(self) -> str:
        return self.entries.get(hand_marks.COMMENT, "")

    @property
    def is_overridden(self) -> bool:
        return hand_marks.OVERRIDE in self.entries


def settle(ledger: Ledger, policy: Policy, roster: Roster | None, sheet: Sheet) -> list[Grade]:
    attempts = _by_student(ledger, policy, roster)
    people = {person for person, _ in attempts}
    sheet.students = {name for person in people for name in (person.label, person.group)}
    extensions = _extensions(policy, roster, people)
    grades = []
    for person, assignment in sorted(attempts, key=lambda key: (key[0].label.casefold(), key[1])):
        scheme = ledger.schemes.get(assignment) or Scheme(assignment, {})
        own = attempts[person, assignment]
        shared = entries_of(sheet.row(person.group, "", assignment, scheme)) if person.group else {}
        entries = shared | entries_of(sheet.row(person.label, person.id, assignment, scheme))
        grade = Grade(person, assignment, scheme, entries)
        _fill_in(grade, own, policy, extensions.get(person))
        if person.group:
            grade.for_group = Grade(Person(person.group), assignment, scheme, shared)
            _fill_in(grade.for_group, own, policy, extensions.get(person))
        if roster and person not in roster.people:
            grade.is_enrolled = False
            grade.attention.append(f"Not in {roster.path.name}, so left out of the upload.")
        grades.append(grade)
    sheet.require_all_used()
    _note_shared_code(grades)
    return grades


def _by_student(
    ledger: Ledger, policy: Policy, roster: Roster | None
) -> dict[tuple[Person, str], list[Attempt]]:
    found: dict[tuple[Person, str], list[Attempt]] = defaultdict(list)
    for person in roster.people if roster else []:
        found[person, policy.name] = []
    others: dict[str, Person] = {}
    for attempt in ledger.attempts:
        if attempt.replaced:
            continue
        claim = attempt.claim
        team = roster.owners(claim) if roster else []
        for person in team or [others.setdefault(claim.label, Person(claim.name, claim.id))]:
            found[person, attempt.assignment].append(attempt)
    return found


def _extensions(
    policy: Policy, roster: Roster | None, people: set[Person]
) -> dict[Person, datetime]:
    """One member's extension is the whole group's, since they hand in together."""
    found: dict[Person, datetime] = {}
    for student, until in sorted(policy.extensions.items(), key=lambda item: item[1]):
        if roster:
            team = roster.owners(Claim(student))
        else:
            team = [p for p in people if student in (p.id, p.name, p.label)]
        if not team or (not roster and len(team) > 1):
            raise CourseError(
                f"The extension for {student!r} does not name one student or group. "
                "Use the ID, or take it out if they have left the course."
            )
        found |= dict.fromkeys(team, until)
    return found


def _fill_in(
    grade: Grade, attempts: list[Attempt], policy: Policy, extension: datetime | None
) -> None:
    if any(attempt.status != NO_NOTEBOOK for attempt in attempts):
        attempts = [attempt for attempt in attempts if attempt.status != NO_NOTEBOOK]
    if any(attempt.status in RUN for attempt in attempts):
        attempts = [a for a in attempts if a.status in RUN or not a.withdrawn]
    moments = _moments(attempts)
    attempts = sorted(attempts, key=lambda attempt: (moments[attempt], attempt.file))
    readable = [attempt for attempt in attempts if attempt.status in RUN]
    grade.max_score = grade.scheme.points or None
    if readable:
        days = grade.number(hand_marks.DAYS_LATE)
        chosen = _chosen_by_hand(grade, readable)
        late = lateness(readable, policy, extension, days, chosen)
        options = [_as_if(grade, *pair, policy) for pair in zip(readable, late, strict=True)]
        counting = _choose(options, policy, moments) if chosen is None else options[chosen]
        vars(grade).update(vars(counting))
        for attempt, option in zip(readable, options, strict=True):
            if grade.attempt and attempt is not grade.attempt:
                scored = "" if option.score is None else f"Scored {option.score:g}; "
                winner = grade.attempt.own_name
                if winner == attempt.own_name:
                    winner = "another attempt of that name"
                grade.others.append((attempt, DUPLICATE, f"{scored}{winner} counts instead."))
        if chosen is None and _answers(options[-1]) not in ([], _answers(grade)):
            grade.attention.append(OTHER_ANSWERS)
    elif attempts:
        grade.attempt = attempts[-1]
        grade.status = grade.attempt.status
        grade.notes.append(grade.attempt.problem)
    elif policy.missing is not None:
        grade.score = float(policy.missing)
    for attempt in attempts:
        if attempt not in readable and attempt is not grade.attempt:
            grade.others.append((attempt, attempt.status, attempt.problem))
    # An LMS exports only the last submission, so an earlier one is expected to go.
    is_resubmitted = attempts and attempts[-1].is_exported and not attempts[-1].withdrawn
    if grade.attempt and grade.attempt.withdrawn and not is_resubmitted:
        grade.attention.append(
            "This file is no longer among the submissions. To forget it, grade with --afresh."
        )
    if grade.is_overridden:
        grade.score = grade.number(hand_marks.OVERRIDE)
        grade.status = GRADED if grade.status == WAITING else grade.status


def _answers(grade: Grade) -> list[str]:
    return [written.answer for written in grade.written]


def _moments(attempts: list[Attempt]) -> dict[Attempt, tuple[object, ...]]:
    """What puts attempts in order: times if all have one, or Canvas's numbers, or their sources."""
    has_times = all(attempt.handed_in for attempt in attempts)
    has_numbers = all(attempt.upload for attempt in attempts)
    return {
        attempt: (
            attempt.handed_in if has_times else "",
            attempt.upload if has_numbers else 0,
            attempt.batch,
            attempt.upload,
        )
        for attempt in attempts
    }


def _as_if(blank: Grade, attempt: Attempt, late: Lateness, policy: Policy) -> Grade:
    """The grade that this attempt would give."""
    grade = replace(blank, attempt=attempt, status=attempt.status, notes=[], attention=[])
    grade.marks = [_with_entry(mark, grade) for mark in attempt.marks]
    if attempt.status == NEEDS_A_FILE and not what_is_absent(grade.marks):
        grade.status = GRADED
    if grade.status != GRADED:
        grade.notes.append(attempt.problem)
        return grade
    if attempt.is_imported:
        grade.max_score = sum(mark.points for mark in grade.marks)
        if grade.max_score != grade.scheme.points:
            grade.attention.append("Marked out of another total. Grade this file again.")
    else:
        grade.written = [
            Written(
                title,
                points,
                attempt.answers.get(title, ""),
                grade.number(hand_marks.mark_column(title)),
                grade.entries.get(hand_marks.comment_column(title), ""),
            )
            for title, points in grade.scheme.questions.items()
        ]
    if note := late.note(policy):
        grade.notes.append(note)
    penalty = late.penalty(policy)
    grade.penalty = penalty or 0
    grade.score = _earned(grade)
    if penalty is None and hand_marks.DAYS_LATE in grade.entries:
        _hold(grade, WHICH_WAS_LATE)
    elif penalty is None:
        _hold(grade, _how_to_tell_days(attempt))
    if any(answer.score is None for answer in grade.written):
        _hold(grade, UNMARKED)
    return grade


def _how_to_tell_days(attempt: Attempt) -> str:
    by_hand = "enter its 'days late' in marks.csv."
    if attempt.is_after_worksheet:
        return f"This work is newer than Moodle's worksheet. Download that again, or {by_hand}"
    if attempt.handed_in:
        return f"There is a penalty but no deadline. Set `due` in the course file, or {by_hand}"
    if attempt.flagged_late:
        return f"Canvas does not say how late this was: {by_hand}"
    return f"Nothing says when this came. Give `handed_in` (or --handed-in), or {by_hand}"


def _with_entry(mark: Mark, grade: Grade) -> Mark:
    score = grade.number(hand_marks.task_column(mark.task))
    return mark if score is None else replace(mark, score=score, status=BY_HAND)


def _earned(grade: Grade) -> float:
    """The score, with nothing for what is still unmarked and no penalty that is still unknown."""
    points = sum(mark.score for mark in grade.marks) + sum(a.score or 0 for a in grade.written)
    return round(points * (1 - grade.penalty / 100), 2)


def _hold(grade: Grade, next_step: str) -> None:
    grade.score = None
    grade.status = WAITING
    if not grade.is_overridden:
        grade.attention.append(next_step)


def _chosen_by_hand(grade: Grade, attempts: list[Attempt]) -> int | None:
    """The position of the attempt that marks.csv says is to count, if it says."""
    if not (wanted := grade.entries.get(hand_marks.FILE)):
        return None
    named = [at for at, one in enumerate(attempts) if wanted in (one.file, one.name, one.own_name)]
    if not named:
        files = ", ".join(attempt.file for attempt in attempts)
        raise CourseError(f"In marks.csv, the file of {grade.person.label} must be one of {files}.")
    return named[-1]


def _choose(
    options: list[Grade], policy: Policy, moments: dict[Attempt, tuple[object, ...]]
) -> Grade:
    """Options run from the first attempt to the last."""
    attempts = [option.attempt for option in options if option.attempt]
    if policy.attempt == LATEST:
        last = moments[attempts[-1]]
        options = [o for o, a in zip(options, attempts, strict=True) if moments[a] == last]
        if len({(_earned(option), str(option.written)) for option in options}) > 1:
            files = " or ".join(attempt.file for attempt in attempts[-len(options) :])
            _hold(options[-1], f"Which is the latest, {files}? Enter it as 'file' in marks.csv.")
            return options[-1]
    # A last attempt that could not be marked might be the best, so it stands until it is settled.
    marked = [option for option in options[:-1] if option.status != NEEDS_A_FILE]
    return max([options[-1], *reversed(marked)], key=_at_most)


def _at_most(grade: Grade) -> tuple[float, bool]:
    if grade.status in (NEEDS_A_FILE, NOT_GRADED):
        return grade.scheme.points, False
    return _earned(grade), grade.score is not None


def _note_shared_code(grades: list[Grade]) -> None:
    alike = defaultdict(list)
    for grade in grades:
        if grade.attempt and grade.attempt.likeness and any(mark.score for mark in grade.marks):
            alike[grade.assignment, grade.attempt.likeness].append(grade)
    for group in alike.values():
        for grade in group:
            others = (other.person.label for other in group if not _are_a_team(grade, other))
            grade.same_code_as = next(others, "")


def _are_a_team(one: Grade, other: Grade) -> bool:
    """Older Moodles repeat a group's file for each member, as Group-Name_ID."""
    first = one.attempt
    second = other.attempt
    assert first and second
    if first is second or one.person.group == other.person.group != "":
        return True
    groups = {attempt.claim.name.partition("-")[0] for attempt in (first, second)}
    is_repeated = first.claim.kind == MOODLE and first.digest == second.digest
    return is_repeated and "-" in first.claim.name and len(groups) == 1
