"""A Sphinx extension that gives each page the outputs of its code."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.docutils import SphinxDirective

from forestcourse.errors import CourseError
from forestcourse.notebooks import read
from forestcourse.website.cells import arrange
from forestcourse.website.doctrees import is_lesson, is_notebook
from forestcourse.website.outputs import MissingLibrary, Outputs, Script, digest, scripts_of

# static/book.js reloads a page with this class when its figures are ready.
STILL_RUNNING = (
    '<p class="course-notice course-waiting" role="status">Your computer is still running the '
    "code of this page. Read on: its figures and quizzes will appear by themselves. "
    "If they do not, the terminal says why.</p>"
)


class BookError(SphinxError):
    """Sphinx reports this by its message, without a traceback of its own."""

    category = "A page's code failed"


def executed(app: Sphinx, docname: str) -> NotebookNode:
    """A page's notebook, with fresh outputs if it is a lesson, or a notice that it has none."""
    page = Path(app.env.doc2path(docname))
    scripts = scripts_of(page, Path(app.srcdir))
    if not scripts:
        return read(page)
    (script,) = scripts
    if notice := _fill(app, script):
        for cell in script.cells:  # keep what was printed, and not the figures' placeholders
            cell.outputs = [each for each in cell.outputs if each.output_type != "display_data"]
        opening = script.notebook.cells[0]
        title, _, rest = opening.source.partition("\n")
        opening.source = f"{title}\n\n{notice}\n\n{rest}"
    return script.notebook


def replace_source(app: Sphinx, docname: str, source: list[str]) -> None:
    if not is_notebook(app.env, docname):
        return
    notebook = executed(app, docname)
    if not is_lesson(app.env, docname):  # a learner's warnings are theirs to see
        notebook.metadata.mystnb = {"output_stderr": "show"}
    notebook.cells = arrange(notebook.cells)
    source[0] = nbformat.writes(notebook)


class CellOutput(SphinxDirective):
    """On a Markdown page, ```{cell-output} runs its code and shows the figures that it makes."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        script = Script.from_block(Path(self.get_source_info()[0]), "\n".join(self.content))
        notice = _fill(self.env.app, script)
        outputs = script.cells[0].outputs
        html = "".join(output.data["text/html"] for output in outputs if "data" in output)
        html = notice or f'<div class="cell"><div class="cell_output">{html}</div></div>'
        return [nodes.raw("", html, format="html")]


def changed_pages(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> Iterator[str]:
    """The pages to parse again. Sphinx goes by dates, and cannot know that outputs have come."""
    book = Path(app.srcdir)
    parsed = vars(env).setdefault("course_digests", {})
    for docname in env.found_docs:
        page = Path(env.doc2path(docname))
        ready = all(_outputs(book).has(script) for script in scripts_of(page, book))
        state = digest([page], "ready" if ready else f"draft: {app.tags.has('draft')}")
        if parsed.get(docname) != state:
            parsed[docname] = state
            yield docname


def _fill(app: Sphinx, script: Script) -> str:
    """Fill in the script's outputs, or return a notice in HTML of why it has none."""
    outputs = _outputs(Path(app.srcdir))
    if app.tags.has("draft") and not outputs.has(script):
        return STILL_RUNNING
    try:
        outputs.fill(script)
    except MissingLibrary as error:
        reason = MarkdownIt().renderInline(str(error))
        return f'<p class="course-notice">This lesson has no figures or quizzes here: {reason}</p>'
    except CourseError as error:
        raise BookError(error) from error
    return ""


@cache
def _outputs(book: Path) -> Outputs:
    return Outputs(book)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("env-get-outdated", changed_pages)
    app.connect("source-read", replace_source)
    app.add_directive("cell-output", CellOutput)
    return {"parallel_read_safe": False}
