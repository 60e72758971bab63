"""Who is in the class: from Canvas's gradebook, Moodle's grading worksheet or a plain list."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import dateutil.parser

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.claims import ANONYMOUS, CANVAS, MOODLE, Claim, squashed, words
from forestcourse.grader.classroom.spreadsheets import Row, read_rows

CANVAS_LOGINS = ["SIS User ID", "SIS Login ID"]
MOODLE_LOGINS = ["ID number", "Username", "Email address"]
MOODLE_NEEDS = ["Identifier", "Grade", "Maximum Grade", "Last modified (grade)"]
MOODLE_NO_GROUP = ("Not a member of any group", "Member of more than one group")
PLAIN_LOGINS = ["login", "email"]
TYPED_NO_GROUP = re.compile(r"[-–—?.]*|n/?a|none|no group", re.I)
SHORTEST_PART = 3  # an ID shorter than this, inside a longer name, may be chance


@dataclass(eq=False)
class Person:
    name: str
    id: str = ""
    group: str = ""
    logins: list[str] = field(default_factory=list)
    row: Row = field(default_factory=dict)  # as the roster has it
    former_names: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]

    @property
    def label(self) -> str:
        return Claim(self.name, self.id).label


@dataclass
class Roster:
    path: Path
    service: str  # CANVAS, MOODLE or ""
    header: list[str]
    people: list[Person]
    points_possible: Row = field(default_factory=dict)  # Canvas's row of that name
    leavers: dict[Person, list[Person]] = field(default_factory=dict)  # with who shared their work

    def members(self, group: str) -> list[Person]:
        return [p for p in self.people if p.group and squashed(p.group) == squashed(group)]

    def team(self, person: Person) -> list[Person]:
        """All who share this person's work."""
        return [other for other in self.people if other.group == person.group != ""] or [person]

    def owners(self, claim: Claim) -> list[Person]:
        """Those whose work this is, or nobody if the roster does not bear the claim out."""
        person = next((person for person in self.people if person.id == claim.id), None)
        if claim.kind == ANONYMOUS:
            return []
        if claim.kind == MOODLE and (group := self.members(claim.name)):
            return self._one_team(group)  # the number is then the group's, and no person's
        for leaver, team in self.leavers.items():
            if leaver.id == claim.id and _may_be(leaver, claim):
                return self._one_team(team)
        if claim.id:
            return self.team(person) if person and _may_be(person, claim) else []
        return self._one_team(self.named(claim.name))

    def _one_team(self, people: list[Person]) -> list[Person]:
        team = self.team(people[0]) if people else []
        return team if all(person in team for person in people) else []

    def named(self, text: str) -> list[Person]:
        """All whose ID, login, name or group this is."""
        if exact := [p for p in self.people if text in (p.id, p.label, *p.logins)]:
            return exact
        keys = _both_orders(text) - {""}
        return [person for person in self.people if keys & _spellings(person)]

    def mentioned(self, text: str) -> list[Person]:
        """All whose ID or login is part of this name, as in hw1_s1234. `ana` could be anybody."""
        parts = words(text)
        ends = range(len(parts) + 1)
        runs = {"".join(parts[start:end]) for end in ends for start in range(end)}
        runs = {run for run in runs if len(run) >= SHORTEST_PART and not run.isalpha()}
        return [p for p in self.people if runs.intersection(map(squashed, [p.id, *p.logins]))]

    def handed_in(self, person: Person) -> datetime | None:
        """When Moodle says that the submission last changed."""
        text = person.row.get("Last modified (submission)", "") if self.service == MOODLE else ""
        if text in ("", "-"):
            return None
        try:
            if not any(map(str.isalpha, text.upper().removesuffix("AM").removesuffix("PM"))):
                return datetime.fromisoformat(text)  # 2/3/2027 could be either month
            return dateutil.parser.parse(text, ignoretz=True)
        except ValueError:
            raise CourseError(
                f"{self.path} says that {person.label} handed in at {text!r}, which is not a clear "
                "date. Download it again in English, and do not save it from a spreadsheet."
            ) from None


def _both_orders(name: str) -> set[str]:
    last, _, first = name.partition(",")
    return {squashed(name), squashed(first + last)}


def _spellings(person: Person) -> set[str]:
    others = map(squashed, [person.label, person.id, person.group, *person.logins])
    return set(others).union(*map(_both_orders, person.names))


def _may_be(person: Person, claim: Claim) -> bool:
    """A number alone could be chance, or come from another course: the name must agree too."""
    said = squashed(claim.name)
    if not said or said == "participant" or said == squashed(person.group):
        return True
    said = said.removeprefix(squashed(person.group))  # as older Moodles write it
    matched = max(sum(len(word) for word in words(name) if word in said) for name in person.names)
    return 2 * matched >= len(said)


def read_roster(path: Path, groups: Path | None = None) -> Roster:
    header, rows = read_rows(path)
    if "ID" in header and "Section" in header and header[0] in ("Student", "LastName"):
        roster = _canvas(path, header, rows)
    elif header[:1] == ["Identifier"]:
        roster = _moodle(path, header, rows)
    else:
        roster = _plain(path, header, rows)
    by_id = defaultdict(list)
    for person in roster.people:
        by_id[person.id].append(person.name)
    for id, names in by_id.items():
        if not id or len(names) > 1:
            raise CourseError(f"In {path}, {' and '.join(names)} must have an ID of their own.")
    if not by_id:
        raise CourseError(f"{path} lists nobody.")
    if groups:
        _add_groups(roster, groups)
    elif not roster.service and any(_is_named(row.get("group", "")) for row in _lowered(rows)):
        raise CourseError(
            f"{path} has a column of groups. If they are teams that hand in together, name the "
            "file as `groups` too, in the course file. If not, rename the column."
        )
    return roster


def _logins(row: Row, columns: list[str]) -> list[str]:
    logins = [row[column] for column in columns if row.get(column)]
    return logins + [login.partition("@")[0] for login in logins if "@" in login]


def _canvas(path: Path, header: list[str], rows: list[Row]) -> Roster:
    people = [
        Person(
            row["Student"] if "Student" in row else f"{row['LastName']}, {row['FirstName']}",
            row["ID"],
            logins=_logins(row, CANVAS_LOGINS),
            row=row,
        )
        for row in rows
        if row["ID"]
    ]
    points = next((row for row in rows if row[header[0]] == "Points Possible"), {})
    return Roster(path, CANVAS, header, people, points)


def _moodle(path: Path, header: list[str], rows: list[Row]) -> Roster:
    spelled = {name.casefold(): name for name in header}
    for name in MOODLE_NEEDS:
        if name.casefold() not in spelled:
            raise CourseError(
                f"{path} has no column {name!r}. Use the assignment's grading worksheet, "
                "with its grade type set to Point."
            )
    people = [
        Person(
            row.get("Full name") or "Participant",
            row["Identifier"].rpartition(" ")[2],
            "" if row.get("Group", "").startswith(MOODLE_NO_GROUP) else row.get("Group", ""),
            _logins(row, MOODLE_LOGINS),
            row,
        )
        for row in rows
    ]
    return Roster(path, MOODLE, header, people)


def _lowered(rows: list[Row]) -> list[Row]:
    return [{name.casefold(): cell for name, cell in row.items()} for row in rows]


def _plain(path: Path, header: list[str], rows: list[Row]) -> Roster:
    if not {"id", "name"} <= set(map(str.casefold, header)):
        raise CourseError(
            f"{path} is not a Canvas gradebook, a Moodle grading worksheet in English, "
            "or a list with the columns id and name."
        )
    people = [
        Person(row["name"], row["id"], "", _logins(row, PLAIN_LOGINS), row)
        for row in _lowered(rows)
    ]
    return Roster(path, "", header, people)


def _is_named(group: str) -> bool:
    return not TYPED_NO_GROUP.fullmatch(group)


def _tidy_typed_groups(people: list[Person], path: Path) -> None:
    """A dash is no group to share work with, and a slip of the pen must not split one."""
    spellings: dict[str, str] = {}
    for person in people:
        if not _is_named(person.group):
            person.group = ""
        elif (first := spellings.setdefault(squashed(person.group), person.group)) != person.group:
            raise CourseError(
                f"{path} has the groups {first!r} and {person.group!r}. Spell them alike if they "
                "are one group, and otherwise rename one."
            )


def _add_groups(roster: Roster, path: Path) -> None:
    groups: dict[str, str] = {}
    header, rows = read_rows(path)
    for row in _lowered(rows):
        id = row.get("canvas_user_id", row.get("id"))
        group = row.get("group_name", row.get("group"))
        if id is None or group is None:
            raise CourseError(
                f"{path} is not Canvas's list of a group set, or one with the columns id and group."
            )
        if groups.setdefault(id, group) != group:
            raise CourseError(f"In {path}, {id} is in both {groups[id]} and {group}.")
    enrolled = {person.id for person in roster.people}
    if enrolled.isdisjoint(groups):
        raise CourseError(f"None of the IDs in {path} is in {roster.path}.")
    for person in roster.people:
        person.group = groups.get(person.id, "")
    if "canvas_user_id" not in header:  # so somebody typed it
        if unknown := [id for id in groups if id not in enrolled]:
            raise CourseError(f"{path} has the ID {unknown[0]!r}, which is not in {roster.path}.")
        _tidy_typed_groups(roster.people, path)
