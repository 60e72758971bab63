"""A book of the assignments and one small lesson, and somebody to read it in Chromium."""

import os
import shutil
from functools import cache

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect, sync_playwright

from forestcourse.errors import CourseError
from forestcourse.grader.author.solution import solved
from forestcourse.grader.authoring import load_assignment, solutions_in
from forestcourse.notebooks import KERNEL, LANGUAGE
from forestcourse.website.building import build
from forestcourse.website.inpage.runtime import fetch_runtime
from forestcourse.website.serving import served
from forestcourse.workspace import BOOK

SOLUTIONS = solutions_in(BOOK / "exercises")
NINE = sorted(SOLUTIONS)[:9]
TRY_IT = 'import numpy as np\n\nvotes = np.array([1, 0, 1, 1])\nprint("share", votes.mean())'
QUIZ = """from forestcourse import quiz
quiz("Two and two?", right={"Four": "It is."}, wrong={"Five": "Too many."})"""

expect.set_options(timeout=60_000)


def pytest_generate_tests(metafunc):
    if "each_of_nine" in metafunc.fixturenames:
        marks = [pytest.mark.slow] if "site" in metafunc.fixturenames else []
        others = [pytest.param(name, marks=marks) for name in NINE[1:]]
        metafunc.parametrize("each_of_nine", [NINE[0], *others])


@pytest.fixture(scope="session")
def write_book(tmp_path_factory):
    def write(assignments):
        book = tmp_path_factory.mktemp("book") / "lição de árvores"
        for folder in ("chapters", "exercises"):  # links need their targets, listed or not
            shutil.copytree(BOOK / folder, book / folder, ignore=lambda *_: ["solutions"])
        shutil.copy(BOOK / "_config.yml", book)
        cells = [
            new_markdown_cell("# A tiny lesson"),
            new_code_cell(TRY_IT, metadata={"tags": ["try-it"]}),
            new_code_cell(QUIZ, metadata={"tags": ["quiz"]}),
            new_markdown_cell("More to read.\n\n" * 60),
        ]
        metadata = {"kernelspec": KERNEL, "language_info": LANGUAGE}
        nbformat.write(
            new_notebook(cells=cells, metadata=metadata), book / "chapters/01-tiny.ipynb"
        )
        (book / "chapters/index.md").write_text("# Front\n\nWelcome.\n\n## Lessons\n\nOne.\n")
        pages = ["chapters/01-tiny", *(f"exercises/{name}" for name in assignments)]
        chapters = [{"file": page} for page in pages]
        contents = {"format": "jb-book", "root": "chapters/index", "chapters": chapters}
        (book / "_toc.yml").write_text(yaml.safe_dump(contents))
        return book

    return write


@pytest.fixture(scope="session")
def runtime():
    try:
        return fetch_runtime()
    except CourseError as error:
        if os.environ.get("COURSE_REQUIRE_BROWSER"):
            raise
        pytest.skip(f"Python for the browser could not be fetched: {error}")


@pytest.fixture(scope="session")
def site(runtime, write_book, request):
    """The book's address, under a sub-path. Only the slow tests need all nine assignments."""
    is_thorough = any(test.get_closest_marker("slow") for test in request.session.items)
    html = build(write_book([*(NINE if is_thorough else NINE[:2]), "10-capstone"]))
    with served(html.parent) as address:
        yield f"{address}{html.name}/"


@pytest.fixture(scope="session")
def reference():
    """`reference(name)` is an assignment's checks, and `.answers` its solved cells by task."""

    @cache
    def load(name):
        assignment = load_assignment(SOLUTIONS[name])
        cells = {task: assignment.solution.locate_(task)[0] for task in assignment.tasks}
        assignment.answers = {task: solved(cell) for task, cell in cells.items()}
        return assignment

    return load


@pytest.fixture(scope="module")
def browser(browser_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path)


@pytest.fixture
def reader(browser, site):
    """A new visitor. The test fails on any script error, and on any request outside the site."""
    with browser.new_context(reduced_motion="reduce") as context:
        visitor = Reader(context, site)
        yield visitor
    assert not visitor.errors
    assert [url for url in visitor.requests if not url.startswith((site, "blob:"))] == []


class Reader:
    def __init__(self, context, site):
        self.context = context
        self.site = site
        self.errors = []
        self.requests = []
        context.on("weberror", lambda report: self.errors.append(report.error.message))
        context.on("request", lambda request: self.requests.append(request.url))

    def open(self, name):
        page = self.context.new_page()
        page.goto(f"{self.site}{name}.html")
        page.wait_for_selector(".course-widget .course-row")
        return Tab(page)


class Tab:
    def __init__(self, page):
        self.page = page
        self.toolbar = Widget(page.locator("#course-toolbar"))
        self.total = Widget(page.locator("#course-total"))
        self.try_it = Widget(page.locator(".tag_try-it"))
        self.own_cells = page.locator(".course-own-cell:visible")

    def task(self, name):
        return Widget(self.page.locator(f"#task-{name}"))

    def add_cell(self, source):
        self.page.get_by_role("button", name="Add a cell").click()
        return Widget(self.own_cells.last).write(source)

    def upload(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.toolbar.button("Upload a notebook").click()
        chooser.value.set_files(path)
        expect(self.toolbar.results).to_contain_text(path.name)
        return self.toolbar.outcome()

    def download(self, folder):
        with self.page.expect_download() as started:
            self.toolbar.button("Download my notebook").click()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path


class Widget:
    def __init__(self, box):
        self.box = box
        self.editor = box.locator(".cm-content")
        self.results = box.locator(".course-results")

    def button(self, label):
        return self.box.get_by_role("button", name=label, exact=True)

    def write(self, source):
        """Replace the editor's text, as by pasting."""
        self.editor.focus()
        self.editor.press("ControlOrMeta+a")
        self.editor.evaluate(
            """(editor, text) => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text/plain", text);
              editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
            }""",
            source,
        )
        return self

    def press(self, label):
        self.button(label).click()
        return self.outcome()

    def outcome(self):
        expect(self.box.locator("[aria-busy]")).to_have_count(0)
        return self.results.inner_text()
