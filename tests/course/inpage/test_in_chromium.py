"""What a reader does in the page, in one module so that its book is built once."""

import json
import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from forestcourse.cli import main
from forestcourse.grader.key import read_key
from forestcourse.notebooks import read
from forestcourse.workspace import BOOK

FIRST = "01-impurity"
PAGE = f"exercises/{FIRST}"
LESSON = "chapters/01-tiny"
WRONG = "def entropy(labels, weights):\n    return '<img src=x onerror=alert(1)>'"


def key_of(name):
    return read_key(BOOK / f"exercises/checks/{name}.json")


def notebook_with(answers, folder, name=FIRST, extras=()):
    """A handed-out notebook, with these tasks' cells filled in."""
    notebook = read(BOOK / f"exercises/{name}.ipynb")
    for cell in notebook.cells:
        for task, answer in answers.items():
            if cell.cell_type == "code" and re.search(rf"(?m)^(def |class )?{task}\b", cell.source):
                cell.source = answer
    notebook.cells += map(nbformat.v4.new_code_cell, extras)
    nbformat.write(notebook, folder / "mine.ipynb")
    return folder / "mine.ipynb"


def answer_dialogs(page, accept):
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        dialog.accept() if accept else dialog.dismiss()

    page.once("dialog", answer)
    return asked


def test_blank_scores_nothing_and_solved_everything(reader, reference, each_of_nine):
    key = key_of(each_of_nine)
    tab = reader.open(f"exercises/{each_of_nine}")
    blank = tab.total.press("Check all tasks")
    assert blank.count("not attempted") == len(key.tasks)
    assert f"Total: 0 of {key.points:g} points" in blank
    for task, answer in reference(each_of_nine).answers.items():
        tab.task(task).write(answer)
    assert f"Total: {key.points:g} of {key.points:g} points" in tab.total.press("Check all tasks")


def test_running_and_checking_a_task(reader, reference):
    tab = reader.open(PAGE)
    task = tab.task("entropy")
    assert not [url for url in reader.requests if "pyodide" in url]
    task.button("Check").click()
    expect(task.box.get_by_role("progressbar")).to_be_visible()
    assert "not attempted" in task.outcome()
    assert [url for url in reader.requests if url.endswith(".wasm")]

    assert "<img src=x" in task.write(WRONG).press("Check")
    assert "SyntaxError" in task.write("def entropy(labels, weights)\n  return 1").press("Check")

    checks = reference(FIRST)
    mistake = checks.tasks["entropy"].mistakes[0]
    task.write(mistake.cell("entropy", checks.answers["entropy"])).press("Check")
    assert mistake.note.replace("`", "") in task.outcome()

    tab.task("gain_and_ratio").write(checks.answers["gain_and_ratio"])
    task.write("def entropy(labels, weights):\n    return -1")
    assert "passed" in tab.task("gain_and_ratio").press("Check")  # with a stand-in

    task.write('print("a" < "b")\nsorted(check.inputs("entropy")[0])')
    assert task.press("Run").split("\n")[:2] == ["True", "['labels', 'weights']"]
    error = task.write("def share(n):\n    return 1 / n\nshare(0)").press("Run")
    assert "Line 2 of this cell:\n    return 1 / n\nZeroDivisionError" in error
    assert "The page has no pandas" in task.write("import pandas").press("Run")
    assert "NameError" in task.write("share(1)").press("Run")  # deleted code is gone

    task.write(checks.answers["entropy"])
    tab.add_cell(WRONG)
    assert "What counts is the last, your own cell 1" in task.press("Check")


@pytest.mark.slow
def test_runaway_code_is_stopped_and_the_work_is_kept(reader, reference):
    tab = reader.open(PAGE)
    tab.task("by_hand").write(reference(FIRST).answers["by_hand"])
    task = tab.task("entropy")
    task.write("def entropy(*given):\n    return sum(entropy() for _ in [1])")
    assert "RecursionError" in task.press("Check")
    task.write("def entropy(*given):\n    return [np.empty(10**7) for _ in range(10**6)]")
    assert "out of memory" in task.press("Check")

    task.write("while True:\n    print('again and again')").button("Run").click()
    expect(task.results).to_contain_text("The output is cut off")
    assert task.press("Stop").endswith("Stopped.")
    expect(task.editor).to_contain_text("again and again")
    task.write("pass")
    assert "passed" in tab.task("by_hand").press("Check")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def entropy(*given):\n    while True:\n        pass", "line [23] of the cell"),
        ("def entropy(*given):\n    return sum(range(10**9, 10**18))", "ran for too long"),
        ("while True:\n  try:\n    sum(range(10**9, 10**18))\n  except: pass", "cell of entropy"),
        ("rows = [np.empty(10**7) for _ in range(10**6)]\nentropy = 1 / 0", "out of memory"),
    ],
)
def test_limits_stop_code_by_themselves(reader, reference, source, said):
    task = reader.open(PAGE).task("entropy")
    assert re.search(said, task.write(source).press("Check"))
    assert "passed" in task.write(reference(FIRST).answers["entropy"]).press("Check")


def test_typing_is_saved_across_reloads_and_tabs(reader):
    one = reader.open(PAGE)
    two = reader.open(PAGE)
    one.task("entropy").write("# first").editor.press_sequentially(" tab 1/2")
    two.task("lucky_gain").write("# second tab")
    two.add_cell("helper = 3")
    expect(two.task("entropy").editor).to_have_text("# first tab 1/2")
    expect(one.task("lucky_gain").editor).to_have_text("# second tab")
    expect(one.own_cells).to_contain_text("helper = 3")
    two.page.close()
    one.page.reload()
    expect(one.task("entropy").editor).to_have_text("# first tab 1/2")
    expect(one.task("lucky_gain").editor).to_have_text("# second tab")

    answer_dialogs(one.page, accept=False)
    one.task("entropy").button("Reset").click()
    expect(one.task("entropy").editor).to_have_text("# first tab 1/2")
    answer_dialogs(one.page, accept=True)
    one.task("entropy").button("Reset").click()
    expect(one.task("entropy").editor).to_contain_text("NotImplementedError")


def test_work_from_another_edition_is_kept(reader, tmp_path):
    stored = {
        f"forestcourse/code/{FIRST}/entropy": {"source": "# mine", "starter": "# an older start"},
        f"forestcourse/code/{FIRST}/retired": {"source": "# also mine", "starter": "pass"},
    }
    tab = reader.open(PAGE)
    for name, value in stored.items():
        tab.page.evaluate(f"localStorage[{name!r}] = JSON.stringify({value})")
    tab.page.reload()
    expect(tab.task("entropy").editor).to_have_text("# mine")
    expect(tab.task("entropy").box.get_by_text("starting code has changed")).to_be_visible()
    expect(tab.own_cells).to_contain_text("Your answer to retired")
    assert {"# mine", "# also mine"} <= {cell.source for cell in read(tab.download(tmp_path)).cells}


def test_a_browser_that_refuses_to_store_says_so(reader, tmp_path):
    reader.context.add_init_script(
        """const setItem = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
          if (key.startsWith("forestcourse")) throw new DOMException("", "QuotaExceededError");
          setItem.call(this, key, value);
        };"""
    )
    tab = reader.open(PAGE)
    expect(tab.toolbar.box).to_contain_text("refuses to save")
    tab.task("entropy").write("# precious")
    expect(tab.page.get_by_role("alert")).to_contain_text("refuses to save")
    assert "# precious" in [cell.source for cell in read(tab.download(tmp_path)).cells]


@pytest.mark.slow
def test_a_download_scores_the_same_and_uploads_again(reader, reference, tmp_path, capsys):
    answers = reference(FIRST).answers
    tab = reader.open(PAGE)
    tab.task("by_hand").write(answers["by_hand"])
    tab.add_cell(answers["entropy"].replace("def entropy", "def helper"))
    tab.task("entropy").write("def entropy(*given):  # ação\n    return helper(*given)")
    tab.task("lucky_gain").write("def lucky_gain(:")
    in_page = tab.total.press("Check all tasks")
    assert in_page.count("passed") == 2

    path = tab.download(tmp_path)
    nbformat.validate(json.loads(path.read_bytes()))
    main(["check", str(path)])
    natively = capsys.readouterr().out.splitlines()
    assert set(in_page.splitlines()) - {""} <= set(natively)

    tab.page.evaluate("localStorage.clear()")
    tab.page.reload()
    tab.upload(path)
    assert tab.total.press("Check all tasks") == in_page
    assert "no work that is not here already" in tab.upload(path)
    expect(tab.own_cells).to_have_count(1)


@pytest.mark.slow
def test_uploads_ask_before_replacing_and_refuse_the_wrong_file(reader, reference, tmp_path):
    tab = reader.open(PAGE)
    tab.task("entropy").write("# typed here")
    tab.task("lucky_gain").write("# only here")
    path = notebook_with({"entropy": WRONG}, tmp_path, extras=["%matplotlib inline"])
    asked = answer_dialogs(tab.page, accept=False)
    assert "Nothing was changed" in tab.upload(path)
    assert "entropy" in asked[0] and "lucky_gain" not in asked[0]
    expect(tab.task("entropy").editor).to_have_text("# typed here")
    expect(tab.own_cells).to_have_count(0)

    answer_dialogs(tab.page, accept=True)
    tab.upload(path.rename(tmp_path / "again.ipynb"))
    expect(tab.task("entropy").editor).to_contain_text("onerror")
    expect(tab.task("lucky_gain").editor).to_have_text("# only here")

    assert "notebook of 04-pruning" in tab.upload(BOOK / "exercises/04-pruning.ipynb")
    for name, content, said in [("a.ipynb", b"", "empty"), ("b.ipynb", b'{"c', "not a whole")]:
        (tmp_path / name).write_bytes(content)
        assert said in tab.upload(tmp_path / name)


@pytest.mark.slow
def test_python_that_does_not_arrive_is_reported_and_tried_again(reader):
    tab = reader.open(LESSON)
    reader.context.route("**/*.wasm", lambda route: route.fulfill(status=404))
    assert "could not be loaded" in tab.try_it.press("Run")
    reader.context.unroute("**/*.wasm")
    assert tab.try_it.press("Run").strip() == "share 0.75"


def test_try_it_cells_are_edited_in_place(reader):
    tab = reader.open(LESSON)
    books_output = tab.try_it.box.locator(".cell_output")
    expect(books_output).to_be_visible()
    expect(tab.try_it.editor).to_contain_text("votes = np.array([1, 0, 1, 1])")
    tab.try_it.write("import numpy as np\nprint(np.arange(3))").editor.press("Shift+Enter")
    assert tab.try_it.outcome().strip() == "[0 1 2]"
    expect(books_output).to_be_hidden()
    tab.page.reload()
    expect(tab.try_it.editor).to_contain_text("np.arange(3)")


@pytest.mark.slow
def test_the_front_page_shows_progress(reader, reference):
    front = reader.open("chapters/index").page
    panel = front.locator(".course-progress")
    expect(panel).to_contain_text("Lessons read 0 of 1")
    lesson = reader.open(LESSON).page
    lesson.locator(".course-quiz .wrong summary").click()
    expect(panel).to_contain_text("Quizzes solved 0 of 1")
    lesson.locator(".course-quiz .right summary").click()
    expect(panel).to_contain_text("quizzes 1 of 1 (0 at the first try)")
    expect(panel).to_contain_text("Lessons read 0 of 1")
    lesson.get_by_label("I have read this lesson").scroll_into_view_if_needed()
    expect(panel).to_contain_text("Lessons read 1 of 1")

    task = reader.open(PAGE).task("entropy")
    task.write(reference(FIRST).answers["entropy"]).press("Check")
    expect(panel).to_contain_text("Points 3 of ")
    answer_dialogs(front, accept=True)
    panel.get_by_role("button", name="Clear my progress").click()
    expect(panel).to_contain_text("Points 0 of ")
    expect(task.editor).not_to_contain_text("NotImplementedError")


def test_the_ladder_opens_one_step_at_a_time(reader):
    page = reader.open(PAGE).page
    assert page.locator(".course-ladder").count() == len(key_of(FIRST).tasks)
    ladder = page.locator("#task-entropy + .course-ladder")
    for shown in range(1, 5):
        expect(ladder.locator("summary:visible")).to_have_count(shown)
        ladder.locator("summary:visible").last.click()
    expect(ladder.locator("pre:visible").last).to_contain_text("def entropy")


def test_what_needs_other_packages_points_to_the_notebook(reader):
    page = reader.open("exercises/02-grow-a-tree").page
    expect(page.get_by_text("This cell needs forestlib and matplotlib")).to_be_visible()
    page.goto(f"{reader.site}exercises/10-capstone.html")
    expect(page.get_by_text(re.compile("This assignment needs .*pandas"))).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_feedback_is_accessible_and_fits_a_phone(reader, theme):
    tab = reader.open(PAGE)
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
    tab.task("entropy").write(WRONG).press("Check")
    tab.add_cell("print('wide ' * 50)  # a comment\n1 / 0").press("Run")
    violations = Axe().run(tab.page, context=".course-widget").response["violations"]
    assert not [(each["id"], node["html"]) for each in violations for node in each["nodes"]]
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
