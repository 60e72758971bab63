"""A learner's copy: what an update brings, what it leaves alone, and work done in a clone."""

import json
import random
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_output

from forestcourse.cli import main
from forestcourse.lab.own_copy import OwnCopy
from forestcourse.notebooks import read
from forestcourse.workspace import BOOK

LESSON = "chapters/01-tiny.ipynb"
ASSIGNMENT = "exercises/01-impurity.ipynb"
KEY = "exercises/checks/01-impurity.json"


@pytest.fixture
def clone(make_clone, write_notebook, monkeypatch):
    clone = make_clone(ASSIGNMENT)
    write_notebook(clone.folder / LESSON, "# 1. Tiny", "print(1)")
    clone.publish()
    monkeypatch.chdir(clone.folder)
    return clone


@pytest.fixture
def copy(clone):
    return clone.folder / "my-course"


def update(*options):
    assert main(["update", *map(str, options)]) == 0


def add_note(path, text):
    notebook = read(path)
    notebook.cells.append(new_markdown_cell(text))
    nbformat.write(notebook, path)
    return path.read_bytes()


def correct(clone, name, text):
    add_note(clone.folder / name, text)
    clone.publish()


def last_cells(folder):
    return {path.name: read(path).cells[-1].source for path in folder.glob("*.ipynb")}


def test_an_untouched_notebook_is_renewed_even_if_jupyter_saved_it_again(clone, copy):
    update()
    notebook = json.loads((copy / LESSON).read_bytes())
    notebook["metadata"]["language_info"]["version"] = "3.99"
    (copy / LESSON).write_text(json.dumps(notebook, indent=4), newline="\r\n")
    correct(clone, LESSON, "second")
    update()
    assert last_cells(copy / "chapters") == {"01-tiny.ipynb": "second"}


def run(path):
    notebook = read(path)
    notebook.cells[-1].outputs = [new_output("stream", text="1\n")]
    nbformat.write(notebook, path)


@pytest.mark.parametrize(
    "work", [lambda path: add_note(path, "mine"), run, lambda path: path.write_bytes(b"\xff{")]
)
def test_work_stays_and_only_the_newest_version_goes_beside_it(clone, copy, work):
    update()
    work(copy / LESSON)
    before = (copy / LESSON).read_bytes()
    update()
    assert [path.name for path in copy.glob("chapters/*")] == ["01-tiny.ipynb"]
    for text in ("second", "third"):
        correct(clone, LESSON, text)
        update()
    assert (copy / LESSON).read_bytes() == before
    (newer,) = copy.glob("chapters/*.new*")
    assert read(newer).cells[-1].source == "third"


def test_a_lesson_that_leaves_the_course_goes_unless_it_holds_work(clone, copy, write_notebook):
    write_notebook(clone.folder / "chapters/02-also.ipynb", "# 2. Also")
    write_notebook(clone.folder / "chapters/03-stays.ipynb", "# 3. Stays")
    clone.publish()
    update()
    add_note(copy / LESSON, "mine")
    clone.git("rm", LESSON, "chapters/02-also.ipynb", KEY)
    clone.publish()
    update()
    assert last_cells(copy / "chapters") == {
        "01-tiny.ipynb": "mine",
        "03-stays.ipynb": "# 3. Stays",
    }
    assert (copy / KEY).exists()


def test_a_save_at_the_moment_of_renewal_is_kept(tmp_path, monkeypatch):
    replace = Path.replace

    def save_and_then_move(path, target):
        if path.name == "notes.md":
            path.write_bytes(b"mine")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", save_and_then_move)
    with OwnCopy.opened(tmp_path) as copy:
        copy.give("notes.md", b"first")
        copy.give("notes.md", b"second")
    assert (tmp_path / "notes.md").read_bytes() == b"mine"
    assert (tmp_path / "notes.new.md").read_bytes() == b"second"


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happens_work_stays_put_and_the_newest_version_is_there(tmp_path, seed):
    chance = random.Random(seed)
    work = {}
    edition = b"edition 0"
    for step in range(25):
        event = chance.choice(["publish", "edit", "carry", "forget", "nothing"])
        present = sorted(tmp_path.glob("*.md"))
        if event == "publish":
            edition = b"edition %d" % step
        if event == "edit" and present:
            path = chance.choice(present)
            work[path] = b"work %d" % step
            path.write_bytes(work[path])
        if event == "forget":
            shutil.rmtree(tmp_path / ".course", ignore_errors=True)
        with OwnCopy.opened(tmp_path) as copy:
            if event == "carry":
                work[copy.carry("page.md", b"work %d" % step)] = b"work %d" % step
            copy.give("page.md", edition)
        assert {path: path.read_bytes() for path in work} == work
        if event == "publish":
            assert edition in [path.read_bytes() for path in tmp_path.glob("*.md")]


@pytest.mark.parametrize(
    "commands",
    [[], ["add --all"], ["stash -u"], ["stash -u -- chapters exercises"], ["add --all", "stash"]],
    ids=str,
)
def test_work_in_a_clone_is_carried_over_once(clone, copy, commands, write_notebook):
    own = write_notebook(clone.folder / "Sem título.ipynb", "my own")
    (clone.folder / "exercises/data.csv").write_bytes(b"a,b\r\n")
    work = {name: add_note(clone.folder / name, "mine") for name in (LESSON, ASSIGNMENT)}
    work |= {own.name: own.read_bytes(), "exercises/data.csv": b"a,b\r\n"}
    for command in commands:
        clone.git(*command.split())
    status = clone.git("status", "--porcelain")
    update()
    assert {name: (copy / name).read_bytes() for name in work} == work
    assert clone.git("status", "--porcelain") == status

    add_note(copy / LESSON, "more")
    update()
    assert last_cells(copy / "chapters") == {
        "01-tiny.ipynb": "more",
        "01-tiny.new.ipynb": "print(1)",
    }


def test_work_in_both_places_is_kept_side_by_side(clone, copy):
    update()
    add_note(copy / LESSON, "here")
    add_note(clone.folder / LESSON, "there")
    update()
    expected = {"01-tiny.ipynb": "here", "01-tiny.carried-over.ipynb": "there"}
    assert last_cells(copy / "chapters") == expected


def test_work_is_carried_whole_out_of_a_conflict(clone, copy):
    clone.git("switch", "--create", "upstream")
    correct(clone, LESSON, "second")
    clone.git("switch", "main")
    add_note(clone.folder / LESSON, "mine")
    clone.git("pull", "--autostash", "--ff-only", ".", "upstream", check=False)
    assert "<<<<<<<" in (clone.folder / LESSON).read_text()
    update()
    assert last_cells(copy / "chapters") == {"01-tiny.ipynb": "mine", "01-tiny.new.ipynb": "second"}


@pytest.mark.parametrize("has_git", [True, False])
def test_an_attempted_assignment_is_work_though_committed_or_without_git(clone, copy, has_git):
    work = add_note(clone.folder / ASSIGNMENT, "mine")
    clone.publish()
    if not has_git:
        (clone.folder / ".git").rename(clone.folder.parent / "git")
    update()
    assert (copy / ASSIGNMENT).read_bytes() == work
    assert last_cells(copy / "chapters") == {"01-tiny.ipynb": "print(1)"}


def test_init_gives_a_clean_copy_of_a_clone_with_work_in_it(clone, tmp_path, monkeypatch):
    add_note(clone.folder / ASSIGNMENT, "mine")
    clone.publish()
    add_note(clone.folder / LESSON, "mine")
    monkeypatch.setattr("forestcourse.lab.commands.BOOK", clone.folder)
    assert main(["init", str(tmp_path)]) == 0
    assert all(read(tmp_path / name).cells[-1].source != "mine" for name in (LESSON, ASSIGNMENT))


@pytest.fixture
def old_copy(tmp_path, first_edition):
    """Part of what the first edition's `course init` made, with assignment 1 solved."""
    (tmp_path / "chapters").mkdir()
    (tmp_path / "exercises/checks").mkdir(parents=True)
    for name in ("02-grow-a-tree.ipynb", "checks/01-impurity.json"):
        (tmp_path / "exercises" / name).write_bytes(first_edition(name).replace(b"\n", b"\r\n"))
    (tmp_path / ASSIGNMENT).write_bytes(first_edition("solved/ana.ipynb"))
    return tmp_path


def test_a_first_edition_copy_is_renewed_around_its_work(old_copy, first_edition):
    assert main(["init", str(old_copy)]) == 0
    assert (old_copy / ASSIGNMENT).read_bytes() == first_edition("solved/ana.ipynb")
    assert [path.name for path in old_copy.rglob("*.new.*")] == ["01-impurity.new.ipynb"]
    assert (old_copy / KEY).read_text() == (BOOK / KEY).read_text()


def test_work_comes_over_from_an_older_folder(copy, old_copy, first_edition):
    update("--from", old_copy)
    assert (copy / ASSIGNMENT).read_bytes() == first_edition("solved/ana.ipynb")
    assert set(last_cells(copy / "exercises")) == {"01-impurity.ipynb", "01-impurity.new.ipynb"}


def test_checking_the_clones_notebook_points_to_the_learners(clone, copy, capsys):
    update()
    capsys.readouterr()
    assert main(["check", ASSIGNMENT]) == 0
    assert str(copy / ASSIGNMENT) in capsys.readouterr().out


def test_mistakes_are_named(clone, copy, capsys):
    assert main(["init", "."]) == 1
    assert "is the course itself" in capsys.readouterr().err
    assert main(["update", "--from", "nowhere"]) == 1
    assert "nowhere is not a folder of the course" in capsys.readouterr().err
    update()
    (copy / ".course/record.json").write_text("{")
    assert main(["update"]) == 1
    assert "record.json is damaged" in capsys.readouterr().err
