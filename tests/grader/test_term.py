"""A term goes on after the first run: new downloads, new names and new groups."""

import zipfile

import pytest

WORKSHEET = (
    "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission),"
    "Last modified (grade)"
)


class Term:
    def __init__(self, tiny, folder, capsys):
        self.tiny = tiny
        self.folder = folder
        self.out = folder / "out" / "tiny"
        self.capsys = capsys
        self.rules("")

    def save(self, name, *lines):
        (self.folder / name).write_text("\n".join(lines))

    def rules(self, *lines):
        self.save("course.toml", "[tiny]", 'submissions = "in.zip"', 'roster = "list.csv"', *lines)

    def download(self, files):
        (self.folder / "in.zip").write_bytes(self.tiny.zip(files))

    def canvas(self, *students):
        self.save("list.csv", "Student,ID,Section,Tiny (5)", *(f"{s},A," for s in students))

    def moodle(self, name="Ana Silva", email="a@example.org", day=1):
        row = f'Participant 7,{name},{email},,7,"{day} February 2027, 9:00 AM",-'
        self.save("list.csv", WORKSHEET, row)

    def run(self, *options, source="course.toml", out="out"):
        return self.tiny.grade(self.folder / source, self.folder / out, "--no-sandbox", *options)

    def grade(self, *options):
        assert self.run(*options) == 0
        return self.tiny.scores(self.out)

    def refusal(self, **places):
        assert self.run(**places) == 1
        return self.capsys.readouterr().err

    def details(self):
        return [row["detail"] for row in self.tiny.rows(self.out / "grades.csv")]

    def feedback(self):
        with zipfile.ZipFile(self.out / "canvas/feedback.zip") as archive:
            return archive.namelist()


@pytest.fixture
def term(tiny, tmp_path, capsys):
    return Term(tiny, tmp_path, capsys)


def test_an_older_worksheet_does_not_make_new_work_punctual(tiny, term):
    term.rules("due = 2027-02-01", "late_penalty = 50")
    term.moodle()
    path = "Ana Silva_7_assignsubmission_file/a.ipynb"
    term.download({path: tiny.notebook(guess="")})
    assert term.grade() == {"Ana Silva (7)": "3"}
    term.download({path: tiny.notebook()})
    for _ in range(2):
        assert term.grade() == {"Ana Silva (7)": ""}
        assert "newer than Moodle's worksheet" in term.details()[0]
    term.moodle(day=5)
    assert term.grade() == {"Ana Silva (7)": "3.5"}
    assert term.details()[1] == "Scored 3; another attempt of that name counts instead."


def test_a_new_name_keeps_the_work_and_the_marks(tiny, term):
    term.canvas("Ana Silva,101")
    term.download({"silvaana_101_9001_a.ipynb": tiny.notebook(guess="")})
    term.grade()
    tiny.fill_in(term.out / "marks.csv", {"Ana Silva (101)": {"task: guess": "1"}})
    term.grade()
    changes = tiny.rows(term.out / "changes.csv")
    term.canvas("Ana Costa,101")
    assert term.grade() == {"Ana Costa (101)": "4"}
    term.download({"costaana_101_9001_a.ipynb": tiny.notebook(guess="")})
    assert term.grade() == {"Ana Costa (101)": "4"}
    assert term.feedback() == ["costaana_101_9001_a.ipynb"]
    assert tiny.rows(term.out / "marks.csv")[0]["student"] == "Ana Costa (101)"
    assert tiny.rows(term.out / "changes.csv") == changes


def test_a_moodle_number_alone_is_no_change_of_name(tiny, term):
    term.moodle()
    term.download({"Ana Silva_7_assignsubmission_file/a.ipynb": tiny.notebook()})
    term.grade()
    term.moodle("Bo Berg", "b@example.org")  # another assignment's worksheet
    assert "but another name" in term.refusal()
    term.moodle("Ana Costa")
    assert term.grade() == {"Ana Costa (7)": "7"}


def test_new_groups_do_not_share_out_old_grades(tiny, term):
    term.rules('groups = "groups.csv"')
    term.save("list.csv", "id,name", "1,Ana", "2,Bo", "3,Cy", "4,Di")
    term.save("groups.csv", "id,group", "1,Oaks", "2,Oaks", "3,Elms")
    term.download({"Ana/a.ipynb": tiny.notebook(), "Cy/a.ipynb": tiny.notebook(guess="")})
    first = term.grade()
    term.save("groups.csv", "id,group", "1,Ashes", "2,Ashes", "3,Elms", "4,Elms")
    second = term.grade()  # a new name for a group, and a member who had none
    assert second == first | {"Di (4)": "3"}
    term.save("groups.csv", "id,group", "1,Ashes", "2,Elms", "3,Elms", "4,Elms")
    assert "Ana (1) and Bo (2) are no longer together" in term.refusal()
    assert term.grade("--regroup") == second | {"Bo (2)": "3"}
    assert term.grade() == second | {"Bo (2)": "3"}


def test_a_group_keeps_the_work_of_a_member_who_leaves(tiny, term):
    term.rules('groups = "groups.csv"', "missing = 0")
    term.save("groups.csv", "canvas_user_id,group_name", "101,Oaks", "102,Oaks")
    term.canvas("Ana,101", "Bo,102")
    term.download({"oaks_101_9001_a.ipynb": tiny.notebook()})
    term.grade()
    term.canvas("Bo,102")
    for _ in range(2):
        assert term.grade() == {"Bo (102)": "7"}


def test_a_second_download_over_the_first(tiny, term):
    term.canvas("Ana,101", "Bo,102")
    work = tiny.notebook()
    left = {"cy_103_9003_a.ipynb": work}
    term.download(left | {"ana_101_9001_a.ipynb": work, "bo_102_9002_a.ipynb": work[:50]})
    term.grade()
    again = {"ana_101_9004_a.ipynb": tiny.notebook(guess=""), "bo_102_9005_a.ipynb.json": work}
    term.download(left | again)
    assert term.grade() == {"Ana (101)": "7", "Bo (102)": "7", "cy (103)": "7"}
    assert term.feedback() == list(again)
    summary = (term.out / "summary.html").read_text("utf-8")
    assert "--afresh" not in summary and "cut short" not in summary


def test_results_are_not_started_again_one_folder_up_or_down(tiny, term):
    term.canvas("Ana,101")
    term.download({"ana_101_9001_a.ipynb": tiny.notebook()})
    term.grade()
    assert f"--out {term.out}" in term.refusal(source="in.zip")
    assert "one assignment's folder" in term.refusal(out="out/tiny")
    assert [path.name for path in term.out.parent.iterdir()] == ["tiny"]


def test_canvas_changes_its_mind_about_lateness(tiny, term):
    term.rules("late_penalty = 50")
    term.canvas("Ana,101")
    for flag, score in [("", "7"), ("_LATE", "3.5"), ("", "7")]:
        term.download({f"ana{flag}_101_9001_a.ipynb": tiny.notebook()})
        assert term.grade() == {"Ana (101)": score}
        assert len(term.details()) == 1


def test_points_are_corrected_after_marking(editable, tmp_path, capsys):
    editable.ask_why()
    term = Term(editable, tmp_path, capsys)
    term.canvas("Ana,101", "Bo,102")
    term.download({"ana_101_9001_a.ipynb": editable.answered("They partly cancel.")})
    term.grade()
    entries = {"Ana (101)": {"mark: Why": "3"}, "Bo (102)": {"override": "10"}}
    editable.fill_in(term.out / "marks.csv", entries)
    term.grade()
    editable.edit(".ipynb", "Why (3 points)", "Why (6 points)")
    assert term.grade() == {"Ana (101)": "10", "Bo (102)": "10"}
    assert ["other points" in detail for detail in term.details()] == [True, True]
    assert "They partly cancel." in (term.out / "answers.html").read_text("utf-8")


def test_a_time_without_seconds_is_explained(term):
    term.rules("due = 2027-02-01 23:59")
    assert "with their seconds" in term.refusal()
