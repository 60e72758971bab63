"""`course lab` in a real browser. One server runs in a clone in which a learner has worked."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from forestcourse.cli import main
from forestcourse.notebooks import read
from forestcourse.website.launching import installation_check, write_copy
from forestcourse.workspace import BOOK

LESSON = "chapters/03-growing-a-tree.ipynb"
ASSIGNMENT = "exercises/01-impurity.ipynb"
OPTIONS = ["--no-browser", "--allow-root", "--port=0", "--LabApp.extension_manager=readonly"]
PATIENCE = 180  # seconds, in case forestlib has yet to compile

expect.set_options(timeout=30_000)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def course_lab(folder, home, **variables):
    """Run the command with settings of its own, and yield the address that it prints."""
    for kind in ("CONFIG", "DATA", "RUNTIME"):
        variables[f"JUPYTER_{kind}_DIR"] = str(home / kind.lower())
    variables["JUPYTER_PATH"] = variables["JUPYTER_DATA_DIR"]  # whose kernels then come first
    script = "from forestcourse.cli import main; raise SystemExit(main())"
    log = home / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-c", script, "lab", *OPTIONS],
            cwd=folder,
            env=os.environ | variables,
            stdout=output,
            stderr=output,
        )

    def address():
        assert server.poll() is None, log.read_text()
        return re.search(r"http://127\.0\.0\.1\S+(?=\n)", log.read_text())

    try:
        wait_until(address)
        yield address()[0]
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def clone(make_clone, first_edition):
    clone = make_clone(LESSON, ASSIGNMENT, "chapters/index.md", "chapters/references.md")
    (clone.folder / ASSIGNMENT).write_bytes(first_edition("solved/ana.ipynb"))
    clone.git("stash")
    return clone


@pytest.fixture(scope="module")
def copy(clone):
    return clone.folder / "my-course"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def lab(browser_path, clone, home):
    with course_lab(clone.folder, home) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 680}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE * 1000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        yield Lab(page, address)
        browser.close()


class Lab:
    """What a learner does in JupyterLab."""

    def __init__(self, page, address):
        self.page = page
        self.server = f"http://{urlsplit(address).netloc}"
        self.document = page.locator(".jp-Document:not(.lm-mod-hidden, [style*='opacity: 0'])")
        self.cells = self.document.locator(".jp-Cell")
        self.files = page.locator(".jp-DirListing-itemText")

    def tab(self, name):
        return self.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text=name)

    def follow(self, link):
        self.tab("Welcome.md").click()
        self.document.get_by_role("link", name=link).last.click()
        self.wait_for_kernel()

    def open(self, name):
        """Open a file at the top of the learner's folder."""
        self.page.locator(".jp-BreadCrumbs-home").click()
        self.page.locator("[data-command='filebrowser:refresh']").click()
        self.files.filter(has_text=name).dblclick()
        expect(self.tab(name)).to_have_attribute("aria-selected", "true")
        if name.endswith(".ipynb"):
            self.wait_for_kernel()

    def reload(self, name):
        self.page.goto(f"{self.server}/lab/tree/{quote(name)}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.document.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()

    def select(self, number):
        self.cells.nth(number).focus()
        expect(self.cells.nth(number)).to_have_class(re.compile("jp-mod-active"))

    def menu(self, name, item):
        self.page.get_by_role("menuitem", name=name, exact=True).click()
        self.page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    def save(self, path, text):
        self.page.keyboard.press("ControlOrMeta+s")
        wait_until(lambda: text in (now := path.read_text("utf-8")) and now.endswith("}\n"))


def first_cell(path, is_wanted):
    return next(number for number, cell in enumerate(read(path).cells) if is_wanted(cell))


def tagged(tag, kind="code"):
    return lambda cell: cell.cell_type == kind and tag in cell.metadata.get("tags", [])


def test_it_opens_on_a_welcome_page_among_the_learners_files_alone(lab):
    lab.document.get_by_role("heading", name="Welcome").wait_for()
    expect(lab.files).to_have_text(["chapters", "exercises", "Welcome.md"])
    lab.files.filter(has_text="chapters").dblclick()
    expect(lab.files).to_have_text(["03-growing-a-tree.ipynb", "references.md"])
    lab.document.get_by_role("link", name="References").click()
    expect(lab.document.get_by_role("heading", name="References")).to_be_visible()


def test_a_fresh_lesson_says_how_to_run_it_and_gives_nothing_away(lab, copy):
    lab.follow("3. Growing a tree")
    expect(lab.cells.first.get_by_text("waiting for you to run it").last).to_be_in_viewport()
    expect(lab.document.locator(".jp-OutputArea-output")).to_have_count(0)
    claim = lab.cells.nth(first_cell(copy / LESSON, tagged("claim")))
    claim.scroll_into_view_if_needed()
    expect(claim.locator(".jp-InputPlaceholder")).to_contain_text("# Tests of what the text says")

    answer = lab.cells.nth(first_cell(copy / LESSON, tagged("answer", "markdown")))
    answer.scroll_into_view_if_needed()
    expect(answer.locator(".jp-MarkdownOutput")).to_have_text(
        "Show the answer", use_inner_text=True
    )
    answer.locator("summary").click()
    expect(answer.locator("details p").first).to_be_visible()


def test_a_quiz_runs_before_any_other_cell(lab, copy):
    lab.follow("3. Growing a tree")
    lab.select(first_cell(copy / LESSON, tagged("quiz")))
    lab.page.keyboard.press("Shift+Enter")
    lab.document.locator(".course-quiz .right summary").click()
    expect(lab.document.get_by_text("Right.", exact=True)).to_be_visible()


@pytest.fixture(scope="module")
def half_run(lab, copy):
    """Run a quiz and the lesson as far as its first slider, and save. Give the slider's cell."""
    lab.follow("3. Growing a tree")
    lab.select(first_cell(copy / LESSON, tagged("quiz")))
    lab.page.keyboard.press("Shift+Enter")
    number = first_cell(copy / LESSON, lambda cell: "explore(" in cell.source)
    lab.select(number + 1)
    lab.menu("Run", "Run All Above Selected Cell")
    lab.document.locator(".course-explorable").wait_for(state="attached")
    lab.wait_for_kernel()
    lab.save(copy / LESSON, "course-explorable")
    return number


def test_after_a_reload_arrow_keys_move_the_slider_and_shift_enter_moves_on(lab, half_run):
    lab.reload(LESSON)
    cell = lab.cells.nth(half_run)
    cell.scroll_into_view_if_needed()
    slider = cell.get_by_role("slider")
    slider.click()
    for key, frame in [("Home", 0), ("ArrowRight", 1), ("ArrowUp", 2), ("ArrowLeft", 1)]:
        lab.page.keyboard.press(key)
        expect(cell.locator(".frames img").nth(frame)).to_be_visible()
        expect(cell.locator(".frames img:visible")).to_have_count(1)
        expect(slider).to_be_focused()
    expect(cell.get_by_text("Run this cell again")).to_be_hidden()
    lab.page.keyboard.press("Shift+Enter")
    expect(lab.cells.nth(half_run + 1)).to_have_class(re.compile("jp-mod-active"))
    lab.wait_for_kernel()


def test_an_untrusted_notebook_shows_one_frame_and_no_key(lab, half_run, copy):
    notebook = read(copy / LESSON)
    notebook.cells = [cell for cell in notebook.cells if "course-" in str(cell.get("outputs"))]
    nbformat.write(notebook, copy / "from a friend.ipynb")
    lab.open("from a friend.ipynb")
    # The trusted lesson in the next tab would lend this one its style sheets.
    lab.page.locator(".jp-OutputArea style").evaluate_all("all => all.forEach(s => s.remove())")
    explorable = lab.document.locator(".course-explorable")
    explorable.scroll_into_view_if_needed()
    expect(explorable.get_by_role("slider")).to_be_disabled()
    expect(explorable.locator(".frames img:visible")).to_have_count(1)
    expect(explorable.locator(".captions > :visible")).to_have_count(1)
    expect(explorable.get_by_text("Run this cell again")).to_be_visible()

    quiz = lab.document.locator(".course-quiz")
    quiz.scroll_into_view_if_needed()
    expect(quiz.locator(".question")).to_be_visible()
    assert not re.search(r"is right|is wrong|Right\.|Not quite", quiz.inner_text())
    quiz.locator(".wrong summary").first.click()
    expect(quiz.get_by_text("Not quite.").first).to_be_visible()


def test_work_from_the_clone_is_there_and_can_be_checked(lab, copy, first_edition):
    assert (copy / ASSIGNMENT).read_bytes() == first_edition("solved/ana.ipynb")
    lab.follow("Assignment 1")
    lab.menu("Edit", "Clear Outputs of All Cells")
    expect(lab.document.locator(".jp-OutputArea-output")).to_have_count(0)
    lab.menu("Run", "Run All Cells")
    total = lab.cells.nth(first_cell(copy / ASSIGNMENT, lambda cell: cell.source == "check()"))
    total.scroll_into_view_if_needed()
    expect(total).to_contain_text("15 of 15", timeout=PATIENCE * 1000)


def test_the_clone_stays_clean_and_an_update_leaves_work_alone(
    lab, half_run, clone, copy, write_notebook, monkeypatch
):
    assert clone.git("status", "--porcelain") == ""
    lesson = read(clone.folder / LESSON)
    lesson.cells[0].source += "\n\nA correction."
    nbformat.write(lesson, clone.folder / LESSON)
    write_notebook(clone.folder / "chapters/99-new.ipynb", "# 99. Brand new", "1")
    clone.publish()
    monkeypatch.chdir(clone.folder)
    assert main(["update"]) == 0
    assert "course-explorable" in (copy / LESSON).read_text("utf-8")
    assert "A correction." not in (copy / LESSON).read_text("utf-8")

    lab.tab("Welcome.md").locator(".lm-TabBar-tabCloseIcon").click()
    lab.open("Welcome.md")
    expect(lab.document.get_by_role("link", name="99. Brand new")).to_be_visible()
    line = lab.document.get_by_role("listitem").filter(has_text="3. Growing a tree")
    line.get_by_role("link", name="new version").click()
    expect(lab.document.get_by_text("A correction.").last).to_be_visible()


def test_an_edit_saved_while_refresh_runs_is_kept(lab, copy, write_notebook):
    waits = "import os, time\nopen('started', 'w').close()\nwhile not os.path.exists('go'):\n"
    path = write_notebook(copy / "draft.ipynb", "# Draft", f"{waits}    time.sleep(0.1)\nprint(7)")
    lab.open("draft.ipynb")
    with ThreadPoolExecutor() as pool:
        refreshing = pool.submit(main, ["refresh", str(path)])
        try:
            wait_until((copy / "started").exists)
            lab.cells.first.dblclick()
            lab.cells.first.get_by_role("textbox").fill("# Second thoughts")
            lab.save(path, "Second thoughts")
        finally:
            (copy / "go").touch()
    assert refreshing.result() == 0
    prose, code = read(path).cells
    assert (prose.source, code.outputs[0].text) == ("# Second thoughts", "7\n")


def test_a_download_says_what_to_install_and_goes_no_further(lab, copy, home):
    # With -S this Python does not see the course, which is installed through a .pth file.
    kernel = {
        "argv": [sys.executable, "-S", "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "env": {"PYTHONPATH": sysconfig.get_path("purelib")},
        "display_name": "Another Python",
        "language": "python",
    }
    (home / "data/kernels/python3").mkdir(parents=True)
    (home / "data/kernels/python3/kernel.json").write_text(json.dumps(kernel))
    config = SimpleNamespace(html_theme_options={"repository_url": ""})
    write_copy(BOOK / LESSON, copy / "download.ipynb", installation_check(config))
    lab.open("download.ipynb")
    lab.menu("Run", "Run All Cells")
    outputs = lab.document.locator(".jp-OutputArea-output")
    expect(outputs.first).to_contain_text("not installed in this Python")
    expect(outputs.first).to_contain_text("%pip install")
    lab.wait_for_kernel()
    expect(outputs).to_have_count(1)


@pytest.mark.slow
def test_forestlib_is_compiled_while_jupyterlab_starts(make_clone, tmp_path):
    cache = tmp_path / "compiled"
    with course_lab(make_clone(LESSON).folder, tmp_path, NUMBA_CACHE_DIR=str(cache)):
        wait_until(lambda: any(cache.rglob("*.nbc")))
