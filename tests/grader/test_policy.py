"""Deadlines, penalties, attempts and groups, settled from marks that are already made."""

from datetime import datetime
from pathlib import Path

import pytest

from forestcourse.errors import CourseError
from forestcourse.grader.classroom import canvas
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.claims import MOODLE, Claim
from forestcourse.grader.classroom.course_file import Policy, read_course_file
from forestcourse.grader.classroom.hand_marks import Sheet
from forestcourse.grader.classroom.ledger import NOT_GRADED, Attempt, Ledger
from forestcourse.grader.classroom.roster import read_roster
from forestcourse.grader.classroom.settling import OTHER_ANSWERS, settle
from forestcourse.grader.mark.marking import Mark

DUE = datetime(2027, 2, 1, 23, 59)
DAILY = {"late_penalty_per_day": 10}


def attempt(score, day=None, claim=Claim("ana"), **facts):  # noqa: B008
    facts.setdefault("batch", 1)
    handed_in = f"2027-02-{day}" if day else ""
    marks = [Mark("t", "T", 15, float(score), "passed")]
    return Attempt(
        claim, f"{score}.ipynb", assignment="a", marks=marks, handed_in=handed_in, **facts
    )


def grades(tmp_path, attempts, entries=None, **rules):
    ledger = Ledger(tmp_path, attempts=attempts, schemes={"a": Scheme("A", {"t": 15})})
    row = {"student": "ana", "id": "", "assignment": "a"} | (entries or {})
    return settle(ledger, Policy("a", due=DUE, **rules), None, Sheet(tmp_path, rows=[row]))


ON_TIME_THEN_LATE = [attempt(12, "01T10:00"), attempt(15, "04T10:00")]
BETTER_THEN_WORSE = [
    attempt(15, upload=1, flagged_late=False),
    attempt(12, upload=2, flagged_late=False),
]
FLAGGED = [attempt(15, upload=1, flagged_late=True)]


@pytest.mark.parametrize(
    ("attempts", "rules", "entries", "score"),
    [
        (ON_TIME_THEN_LATE, {}, {}, 15),
        (ON_TIME_THEN_LATE, DAILY, {}, 12),
        (ON_TIME_THEN_LATE, DAILY | {"attempt": "latest"}, {}, 10.5),
        (ON_TIME_THEN_LATE, {"late_penalty": 10}, {}, 13.5),
        (ON_TIME_THEN_LATE, DAILY | {"extensions": {"ana": datetime(2027, 2, 3, 12)}}, {}, 13.5),
        (ON_TIME_THEN_LATE, DAILY, {"days late": "0"}, 15),
        (BETTER_THEN_WORSE, {}, {}, 15),
        (BETTER_THEN_WORSE, {"attempt": "latest"}, {}, 12),
        (BETTER_THEN_WORSE, {"attempt": "latest"}, {"file": "15.ipynb"}, 15),
        ([attempt(15, "01T23:59")], DAILY, {}, 15),
        ([attempt(15, "02T00:00")], DAILY, {}, 13.5),
        ([attempt(15, "28T00:00")], DAILY, {}, 0),
        (FLAGGED, {"late_penalty": 20}, {}, 12),
        (FLAGGED, DAILY, {"days late": "1"}, 13.5),
        # What cannot be known is left blank.
        (FLAGGED, DAILY, {}, None),
        (FLAGGED, {"late_penalty": 20, "extensions": {"ana": DUE}}, {}, None),
        ([attempt(15)], DAILY, {}, None),
        ([attempt(15), attempt(12)], {"attempt": "latest"}, {}, None),
        ([attempt(12), attempt(0, status=NOT_GRADED)], {}, {}, None),
        ([attempt(15), attempt(12, batch=2)], {"attempt": "latest"}, {}, 12),
        ([attempt(15)], DAILY, {"override": "9"}, 9),
        ([attempt(12), attempt(15, batch=2)], DAILY, {"days late": "3"}, None),
        ([attempt(12), attempt(15, batch=2)], DAILY, {"days late": "1", "file": "12.ipynb"}, 10.8),
        (ON_TIME_THEN_LATE, DAILY, {"days late": "1", "file": "12.ipynb"}, 12),
    ],
)
def test_the_courses_policy_decides(tmp_path, attempts, rules, entries, score):
    (grade,) = grades(tmp_path, attempts, entries, **rules)
    assert grade.score == score


@pytest.mark.parametrize(("entries", "is_told"), [({}, True), ({"file": "15.ipynb"}, False)])
def test_new_answers_in_an_attempt_that_does_not_count(tmp_path, entries, is_told):
    attempts = [
        attempt(15, answers={"Why": "No idea."}),
        attempt(14, batch=2, answers={"Why": "So."}),
    ]
    ledger = Ledger(tmp_path, attempts=attempts, schemes={"a": Scheme("A", {"t": 15}, {"Why": 5})})
    row = {"student": "ana", "id": "", "assignment": "a", "mark: Why": "0"} | entries
    (grade,) = settle(ledger, Policy("a"), None, Sheet(tmp_path, rows=[row]))
    assert grade.score == 15
    assert (OTHER_ANSWERS in grade.attention) == is_told


def test_an_extension_for_nobody_is_an_error(tmp_path):
    with pytest.raises(CourseError, match="extension for 'anna'"):
        grades(tmp_path, FLAGGED, extensions={"anna": DUE})


def test_members_of_a_group_in_an_older_moodle_are_not_copying(tmp_path):
    names = ["Oaks-Ana Silva", "Oaks-Bo Berg"]
    team = [attempt(15, claim=Claim(n, "7", MOODLE), digest="d", likeness="x") for n in names]
    assert [grade.same_code_as for grade in grades(tmp_path, team)] == ["", ""]
    team[1].claim = Claim("Elms-Cy Ng", "9", MOODLE)
    assert all(grade.same_code_as for grade in grades(tmp_path, team))


def test_students_who_share_a_number_have_a_row_each(tmp_path):
    team = [attempt(15, claim=Claim(name, "7", MOODLE)) for name in ("Oaks-Ana", "Oaks-Bo")]
    entries = {"student": "Oaks-Ana (7)", "id": "7", "override": "3"}
    assert [grade.score for grade in grades(tmp_path, team, entries)] == [3, 15]


@pytest.mark.parametrize(("names", "scores"), [(["007"], [3]), (["007", "7"], [15, 3])])
def test_a_row_is_found_after_a_spreadsheet_drops_its_leading_zeros(tmp_path, names, scores):
    attempts = [attempt(15, claim=Claim(name)) for name in names]
    found = grades(tmp_path, attempts, {"student": "7", "override": "3"})
    assert [grade.score for grade in found] == scores


def teams(tmp_path, roster, groups=None):
    (tmp_path / "list.csv").write_text(roster)
    (tmp_path / "groups.csv").write_text(groups or "")
    found = read_roster(tmp_path / "list.csv", groups and tmp_path / "groups.csv")
    return [len(found.team(person)) for person in found.people]


@pytest.mark.parametrize("nothing", ["-", "N/A", "none", "No group"])
def test_those_with_no_group_are_no_group(tmp_path, nothing):
    people = f"1,Ana,{nothing}\n2,Bo,{nothing}\n3,Cy,Oaks\n4,Di,Oaks\n"
    assert teams(tmp_path, f"id,name,note\n{people}", f"id,name,group\n{people}") == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("roster", "groups", "complaint"),
    [
        ("id,name,Group\n1,Ana,Monday\n2,Bo,Monday", None, "teams that hand in together"),
        ("id,name\n1,Ana\n2,Bo", "id,group\n1,Team 1\n2,team1", "'Team 1' and 'team1'"),
        ("id,name\n10,Ana\n02,Bo", "id,group\n10,Oaks\n2,Oaks", "the ID '2'"),
        ('id,name\n1,"Ana\n2,Bo\n3,Cy', None, "quotation mark"),
        ("Class list\nid,name\n1,Ana", None, "first row"),
    ],
)
def test_a_slip_in_a_list_does_not_cost_a_student_their_grade(tmp_path, roster, groups, complaint):
    with pytest.raises(CourseError, match=complaint):
        teams(tmp_path, roster, groups)


def test_a_list_with_the_line_ends_of_excel_for_mac(tmp_path):
    people = "id;name;group\r1;Ana;Oaks\r2;Bo;Oaks\r"
    assert teams(tmp_path, people, people) == [2, 2]


@pytest.mark.parametrize(("possible", "score"), [("50.00", "40"), ("1,000.00", "800")])
def test_canvas_gets_the_score_out_of_its_own_points(tmp_path, possible, score):
    export = f'Student,ID,Section,a (1)\n    Points Possible,,,"{possible}"\nana,7,S,\n'
    (tmp_path / "export.csv").write_text(export)
    roster = read_roster(tmp_path / "export.csv")
    ledger = Ledger(tmp_path, attempts=[attempt(12)], schemes={"a": Scheme("A", {"t": 15})})
    upload = canvas.gradebook(settle(ledger, Policy("a"), roster, Sheet(tmp_path)), roster, "a (1)")
    assert upload.decode().splitlines()[-1] == f"ana,7,S,{score}"


@pytest.mark.parametrize(("missing", "score"), [(None, None), (0, 0)])
def test_who_sent_nothing_has_a_row(tmp_path, missing, score):
    (tmp_path / "list.csv").write_text("ID;Name\n007;Bo\n")
    ledger = Ledger(tmp_path, schemes={"a": Scheme("A", {"t": 15})})
    roster = read_roster(tmp_path / "list.csv")
    (grade,) = settle(ledger, Policy("a", missing=missing), roster, Sheet(tmp_path))
    assert (grade.person.id, grade.status, grade.score) == ("007", "nothing handed in", score)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Monday, 1 February 2027, 11:59 PM", DUE),
        ("Monday, February 1, 2027, 23:59", DUE),
        ("1/2/2027 11:59 PM", None),
        ("1/2/2027 11:59 pm", None),
    ],
)
def test_moodles_times(tmp_path, text, time):
    header = "Identifier,Grade,Maximum grade,Last modified (submission),Last modified (grade)"
    (tmp_path / "sheet.csv").write_text(f'{header}\nParticipant 7,,10,"{text}",-\n')
    roster = read_roster(tmp_path / "sheet.csv")
    if time:
        assert roster.handed_in(roster.people[0]) == time
    else:
        with pytest.raises(CourseError, match="not a clear date"):
            roster.handed_in(roster.people[0])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[a]\nlate_penality = 10", "did you mean late_penalty"),
        ("[a]\nlate_penalty = 0.1", "in per cent"),
        ('[a]\ndue = "Monday"', "without quotes"),
        ("[a]\ndue = 2027-02-01T23:59:00Z", "without a time zone"),
        ('[a]\nattempt = "last"', '"best" or "latest"'),
        ('[a]\nextensions = { 7 = "soon" }', "7 must be a date"),
        ("extensions = { 7 = 2027-02-05 }\n[a]\ndue = 2027-03-01", "for 7 ends before a is due"),
        ("[a]\nsubmissions = [{ handed_in = 2027-02-01 }]", "path must be text"),
        ('seed = "x"', "needs a table"),
        ("[a", "line 1|end of document"),
    ],
)
def test_a_slip_in_the_course_file_is_named(tmp_path, text, complaint):
    (tmp_path / "course.toml").write_text(text)
    with pytest.raises(CourseError, match=complaint):
        read_course_file(tmp_path / "course.toml")


def test_the_manuals_course_file_is_valid(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "course-file.md").read_text("utf-8")
    (tmp_path / "course.toml").write_text(manual.partition("```toml")[2].partition("```")[0])
    first, second = read_course_file(tmp_path / "course.toml").values()
    assert first.submissions[1].handed_in and second.late_penalty == 20


def test_a_date_alone_means_the_end_of_that_day(tmp_path):
    (tmp_path / "course.toml").write_text("due = 2027-02-01\n[a]\n[b]\ndue = 2027-03-01 12:00:00")
    due = [policy.due for policy in read_course_file(tmp_path / "course.toml").values()]
    assert due == [datetime(2027, 2, 1, 23, 59, 59), datetime(2027, 3, 1, 12)]
