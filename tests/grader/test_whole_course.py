"""A messy class of 120, from each LMS's export to files that meet its rules for importing.

Each `imports` and `feedback` restates what the services' own importers do.
"""

import csv
import io
import re
import zipfile

import nbformat
import pytest

from forestcourse.cli import main

SIZE = 120
NAMES = ["Silva, Ana", "Li, Wei", "Li, Wei", "Петров, Иван", "=cmd, Bo", f"{'Long_' * 30}, Cy"]
WRONG_MEAN = {"mean": "def mean(x): return sum(x)"}
HELPER = b"def mean(x): return sum(x) / len(x)"
DUE = "Monday, 1 February 2027, 11:59 PM"
TWO_DAYS_LATE = "Wednesday, 3 February 2027, 9:00 AM"
COURSE = """
assignments = "mine"
roster = "roster.csv"
late_penalty_per_day = 10
{more}

[tiny]
submissions = ["export.zip"{later}]
due = 2027-02-01 23:59:00
extensions = {{ 1011 = 2027-02-03 12:00:00 }}
"""
LATE, EXTENDED, SILENT, OAKS = 1010, 1011, 1012, (1020, 1021, 1022)


def name_of(id):
    return NAMES[id - 1000] if id - 1000 < len(NAMES) else f"Learner, Number{id}"


def uploads(tiny, unlike):
    """Each student's files, and the points of 7 that their code deserves (None: not markable)."""

    def notebook(*extra, **changed):
        return tiny.answered("Errors <b>cancel</b>.", *extra, **changed)

    script = "\n\n# In[1]:\n\n".join(["# a script", *tiny.cells("def broken(:")]).encode()
    with_helper = notebook(mean="from helpers import mean")
    packed = tiny.zip({"work/tiny.ipynb": with_helper, "work/helpers.py": HELPER})
    odd = {
        1000: ({"work.zip": packed}, 7),
        1001: ({"tiny.py": script}, 7),
        1002: ({"tiny.ipynb": with_helper, "helpers.py": HELPER}, 7),
        1003: ({"tiny.ipynb": notebook()[:200]}, None),
        1004: ({"tiny.ipynb": notebook(), "tiny-1.ipynb": notebook()[:200]}, 7),
        1005: ({"hw_1_2027_final.ipynb": notebook("import os; os.fork()")}, 7),
        1006: ({"tiny.pdf": b"%PDF"}, None),
        1007: ({"tiny.ipynb": with_helper}, None),
        1008: ({"other.ipynb": tiny.file(['check = Checker("01-impurity", format=1)'])}, None),
        1009: ({"tiny.ipynb": notebook(guess=""), "tiny (1).ipynb": notebook(**WRONG_MEAN)}, 6),
        1013: ({"work.zip": packed[:50]}, None),
        SILENT: ({}, None),
        OAKS[1]: ({}, 7),
        OAKS[2]: ({}, 7),
    }
    for id in range(1000, 1000 + SIZE):
        own = [f"student = {id}"] if unlike else []
        is_wrong = id % 7 == 3
        usual = {"tiny.ipynb": notebook(*own, **WRONG_MEAN) if is_wrong else notebook(*own)}
        yield id, *odd.get(id, (usual, 6 if is_wrong else 7))


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


class Canvas:
    more = 'groups = "groups.csv"\ncolumn = "Homework 1"'
    out_of = 20

    def __init__(self):
        self.attachments = {}  # number -> student and name

    def export(self, tiny, work):
        files = {}
        for id, own in work.items():
            who = "oaks" if id in OAKS else re.sub(r"\W", "", name_of(id)).lower()
            late = "_LATE" if id in (LATE, EXTENDED) else ""
            for name, content in own.items():
                number = 9000 + len(self.attachments)
                self.attachments[number] = (id, name)
                files[f"section {id % 2}/{who}{late}_{id}_{number}_{name}"] = content
        return tiny.zip(files | {"README.txt": b"Downloaded on Tuesday."})

    def lists(self):
        ids = range(1000, 1000 + SIZE)
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (54)"]
        rows = [[*header, "Homework 1 (55)", "Current Score"], [""] * 6 + ["Manual Posting", ""]]
        rows += [["    Points Possible", "", "", "", "", "5.00", "20.00", "(read only)"]]
        rows += [[name_of(id), id, f"00{id}", f"u{id}", "A", "4.00", "", "80"] for id in ids]
        groups = [["name", "canvas_user_id", "group_name"]]
        groups += [[name_of(id), id, "Oaks" if id in OAKS else ""] for id in ids]
        return {"roster.csv": as_csv(rows), "groups.csv": as_csv(groups)}

    def imports(self, out):
        text = (out / "canvas/gradebook.csv").read_text("utf-8")
        header, points, *rows = csv.reader(io.StringIO(text))
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
        assert header[2:] == ["SIS User ID", "SIS Login ID", "Section", "Homework 1 (55)"]
        assert "Points Possible" in points[0] and float(points[5]) == self.out_of
        assert all(len(row) == len(header) for row in rows)
        return {int(row[1]): float(row[5]) for row in rows}  # a blank would erase a grade

    def feedback(self, out):
        found = {}
        with zipfile.ZipFile(out / "canvas/feedback.zip") as archive:
            for path in archive.namelist():
                id, number, *_ = (int(part) for part in path.split("_") if part.isdigit())
                owner, shown_as = self.attachments[number]
                assert owner == id and id not in found
                content = archive.read(path)
                if shown_as.endswith(".ipynb"):
                    nbformat.validate(nbformat.reads(content.decode(), 4))
                if shown_as.endswith(".zip"):
                    content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.html")
                found |= dict.fromkeys(OAKS if id in OAKS else [id], content.decode())
        return found


class Moodle:
    more = ""
    out_of = 100

    def export(self, tiny, work):
        files = {}
        for id, own in work.items():
            # The group's number is also a participant's, who must not get its grade.
            who = "Oaks_1030" if id in OAKS else f"{name_of(id).replace('_', ' ')}_{id}"
            files |= {f"{who}_assignsubmission_file/{name}": data for name, data in own.items()}
        return tiny.zip(files)

    def lists(self, late=(LATE, EXTENDED)):
        rows = [["Identifier", "Full name", "Status", "Group", "Grade", "Maximum Grade"]]
        rows[0] += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        for id in range(1000, 1000 + SIZE):
            time = TWO_DAYS_LATE if id in late else "-" if id == SILENT else DUE
            group = "Oaks" if id in OAKS else ""
            rows += [[f"Participant {id}", name_of(id), "", group, "", "100.00", time, "-", "Hi"]]
        return {"roster.csv": as_csv(rows)}

    def imports(self, out):
        rows = list(csv.DictReader(io.StringIO((out / "moodle/worksheet.csv").read_text("utf-8"))))
        assert {"Identifier", "Grade", "Last modified (grade)"} <= rows[0].keys()
        assert "Feedback comments" not in rows[0]
        assert {row["Last modified (grade)"] for row in rows} == {"-"}
        grades = {int(row["Identifier"][len("Participant ") :]): row["Grade"] for row in rows}
        assert all(0 <= float(grade) <= self.out_of for grade in grades.values() if grade)
        return {id: float(grade) for id, grade in grades.items() if grade}

    def feedback(self, out):
        found = {}
        with zipfile.ZipFile(out / "moodle/feedback.zip") as archive:
            for path in archive.namelist():
                _, id, kind, plugin, name = path.split("_", 4)
                assert not path.startswith((".", "~")) and len(path.encode()) < 255
                assert (kind, plugin, name) == ("assignfeedback", "file", "feedback.html")
                found[int(id)] = archive.read(path).decode()
        return found


@pytest.mark.parametrize("unlike", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("service", [Canvas, Moodle])
def test_from_the_export_to_the_upload(editable, tmp_path, service, unlike, request):
    tiny = editable
    tiny.ask_why()
    lms = service()
    class_ = list(uploads(tiny, unlike))
    tiny.write(tmp_path, lms.lists())
    tiny.write(tmp_path, {"export.zip": lms.export(tiny, {id: files for id, files, _ in class_})})
    course = tmp_path / "course.toml"
    course.write_text(COURSE.format(more=lms.more, later=""))
    out = tmp_path / "results" / "tiny"
    if unlike:
        request.getfixturevalue("sandbox")
    options = [] if unlike else ["--no-sandbox"]

    def label(id):
        return f"{name_of(id)} ({id})".replace("=", "'=")

    def grade(*arguments):
        """The IDs of the students whose rows this run changes."""
        before = tiny.rows(out / "grades.csv") if out.exists() else []
        assert main(["grade", *map(str, arguments or [course]), *options]) == 0
        after = tiny.rows(out / "grades.csv")
        return {int(row["id"]) for row in before + after if row not in before or row not in after}

    def expected():
        return {id: round(points * lms.out_of / 10, 2) for id, points in deserved.items()}

    assert len(grade()) == SIZE
    assert lms.imports(out) == {}  # until the written answers are marked
    answers = (out / "answers.html").read_text("utf-8")
    assert answers.count("Errors &lt;b&gt;cancel&lt;/b&gt;.") == SIZE - 9 and "Oaks" in answers

    deserved = {id: points + 2 for id, _, points in class_ if points is not None}
    deserved[LATE] *= 0.8
    marks = {label(id): {"mark: Why": "2"} for id in deserved if id not in OAKS}
    marks["Oaks"] = {"mark: Why": "2", "comment": "Good teamwork."}
    if service is Canvas:  # whose export says that work was late, but not by how much
        marks[label(LATE)]["days late"] = "2"
        marks[label(EXTENDED)]["days late"] = "0"
    tiny.fill_in(out / "marks.csv", marks)
    assert grade() == deserved.keys()
    assert lms.imports(out) == expected()
    feedback = lms.feedback(out)
    assert deserved.keys() <= feedback.keys() and "Good teamwork." in feedback[OAKS[2]]
    assert "2 days late: 20% off" in feedback[LATE] and "Divide by the length." in feedback[1009]
    assert "upload may have been cut short" in feedback[1003] and "helpers" in feedback[1007]
    assert "hw_1_2027_final.ipynb" in next(out.glob("feedback/Long*")).read_text("utf-8")
    for id, text in feedback.items():
        assert set(re.findall(r"Number(\d+)", text, re.I)) <= {str(id)}
    assert grade() == set()

    late_work = lms.export(tiny, {SILENT: {"tiny.ipynb": tiny.answered("Late.", "late = 1")}})
    tiny.write(tmp_path, {"late.zip": late_work})
    later = ', { path = "late.zip", handed_in = 2027-02-04 08:00:00 }'
    course.write_text(COURSE.format(more=lms.more, later=later))
    tiny.fill_in(out / "marks.csv", {label(SILENT): {"mark: Why": "3"}})
    assert grade() == {SILENT}
    deserved[SILENT] = 7

    tiny.fill_in(out / "marks.csv", {label(OAKS[1]): {"override": "4.5"}})
    assert grade("--out", out) == {OAKS[1]}
    deserved[OAKS[1]] = 4.5

    fixed = (
        tiny.write(tmp_path, {"tiny.ipynb": tiny.answered("Fixed.", "fixed = 1")}) / "tiny.ipynb"
    )
    tiny.fill_in(out / "marks.csv", {label(1003): {"mark: Why": "1"}})
    assert grade(fixed, "--out", out, "--student", 1003, "--handed-in", "2027-02-01 09:00") == {
        1003
    }
    deserved[1003] = 8

    assert grade() == set()
    assert lms.imports(out) == expected()
    log = [
        (r["student"], r["what"], r["before"], r["after"]) for r in tiny.rows(out / "changes.csv")
    ]
    assert (label(OAKS[1]), "override", "", "4.5") in log
    assert (label(OAKS[1]), "score", "9", "4.5") in log
