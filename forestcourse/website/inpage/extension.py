"""The Sphinx extension that brings editors, checks and progress to the book's pages."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from forestcourse.errors import CourseError
from forestcourse.website.doctrees import is_lesson
from forestcourse.website.inpage import additions, progress
from forestcourse.website.inpage.assignments import Assignment, key_path, read_assignment
from forestcourse.website.inpage.files import folder_name, page_files
from forestcourse.website.inpage.runtime import cached_runtime, fetch_runtime, import_map
from forestcourse.website.launching import installation_check


class InPage:
    def __init__(self) -> None:
        self.assignments: dict[str, Assignment] = {}  # by page
        self.runtime: Path | None = None
        self.files: dict[str, bytes] = {}

    @property
    def runnable(self) -> dict[str, Assignment]:
        """The assignments that can be done in the page."""
        return {
            page: one for page, one in self.assignments.items() if self.runtime and not one.needs
        }

    def prepare(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        for page in sorted(env.found_docs):
            if assignment := read_assignment(Path(env.doc2path(page))):
                self.assignments[page] = assignment
        try:
            if cached_runtime().is_dir() or not app.tags.has("draft"):  # a reader is waiting
                self.runtime = fetch_runtime()
        except CourseError as error:
            print(
                f"{error}\nPython for the browser could not be fetched. The book is built whole, "
                "but code will not run in its pages. The next build tries again.",
                file=sys.stderr,
            )
        self.files = page_files([key_path(one.path) for one in self.runnable.values()])

    def add_to_source(self, app: Sphinx, page: str, source: list[str]) -> None:
        if assignment := self.assignments.get(page):
            app.env.note_dependency(str(key_path(assignment.path)))
            notebook = nbformat.reads(source[0], as_version=4)
            additions.add_to_assignment(notebook, assignment)
            source[0] = nbformat.writes(notebook)

    def pages_to_rewrite(self, app: Sphinx, env: BuildEnvironment) -> set[str]:
        """Every page names the folders of the scripts, and the front page counts all the others."""
        folders = self._folders()
        changed = vars(env).get("inpage_folders") != folders
        vars(env)["inpage_folders"] = folders
        return env.found_docs if changed else {app.config.root_doc}

    def _folders(self) -> list[str]:
        return [folder_name(self.files), *([self.runtime.name] if self.runtime else [])]

    def add_notes(self, app: Sphinx, doctree: nodes.document, page: str) -> None:
        """Done as the page is written, since these depend on this build's runtime."""
        if page == app.config.root_doc:
            progress.add_panel(doctree)
        cells = [node for node in doctree.findall(nodes.container) if "cell" in node["classes"]]
        if page in self.assignments and cells:
            _insert_before(cells[0], self._opening_note(app, self.assignments[page]))
        elif not self.runtime:
            for cell in cells:
                if "tag_try-it" in cell["classes"]:
                    _insert_before(cell, _no_runtime_note(app))

    def _opening_note(self, app: Sphinx, assignment: Assignment) -> str:
        if assignment.needs:
            return additions.needs_note("This assignment", assignment.needs)
        return additions.STANDBY if self.runtime else _no_runtime_note(app)

    def add_scripts(
        self, app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        if doctree is None:  # the search page and the index
            return
        folder = folder_name(self.files)
        settings = self.page_settings(app, page)
        if self.runtime:
            address = f"./{context['pathto'](f'_static/{self.runtime.name}', True)}"
            settings["runtime"] = {"address": address, "bytes": self._bytes_to_load(self.runtime)}
            app.add_js_file(
                None, body=_as_script(import_map(address)), type="importmap", priority=1
            )
        app.add_js_file(
            None, body=_as_script(settings), type="application/json", id="course-settings"
        )
        app.add_js_file(f"{folder}/main.js", type="module")
        app.add_css_file(f"{folder}/inpage.css", priority=950)

    def page_settings(self, app: Sphinx, page: str) -> dict[str, Any]:
        settings: dict[str, Any] = {"page": page, "lesson": is_lesson(app.env, page)}
        if page in self.runnable:
            settings["assignment"] = self.runnable[page].for_page(installation_check(app.config))
        if page == app.config.root_doc:
            settings["course"] = progress.catalogue(app, self.runnable)
        return settings

    def _bytes_to_load(self, runtime: Path) -> int:
        fetched = [path for path in (runtime / "python").iterdir() if path.suffix != ".mjs"]
        return sum(path.stat().st_size for path in fetched) + len(self.files["course.zip"])

    def write_files(self, app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        static = Path(app.outdir) / "_static"
        for earlier in [*static.glob("inpage-*"), *static.glob("runtime-*")]:
            if earlier.name not in self._folders():
                shutil.rmtree(earlier)
        folder = static / folder_name(self.files)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        if self.runtime:
            shutil.copytree(self.runtime, static / self.runtime.name, dirs_exist_ok=True)


def _no_runtime_note(app: Sphinx) -> str:
    return additions.NOT_YET_FETCHED if app.tags.has("draft") else additions.NOT_FETCHED


def _insert_before(node: nodes.Element, html: str) -> None:
    node.parent.insert(node.parent.index(node), nodes.raw("", html, format="html"))


def _as_script(data: Any) -> str:
    """JSON in which no text can close the script element."""
    return json.dumps(data).replace("<", "\\u003c")


def setup(app: Sphinx) -> dict[str, Any]:
    in_page = InPage()
    app.connect("env-before-read-docs", in_page.prepare)
    app.connect("source-read", in_page.add_to_source, priority=900)
    app.connect("doctree-read", progress.note_quizzes)
    app.connect("env-updated", in_page.pages_to_rewrite)
    app.connect("doctree-resolved", in_page.add_notes)
    app.connect("html-page-context", in_page.add_scripts, priority=100)
    app.connect("build-finished", in_page.write_files)
    return {"parallel_read_safe": False}
