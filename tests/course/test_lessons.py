"""What every stored notebook, and every lesson, must have. nbval keeps the outputs honest."""

import ast
import re

import pytest
import yaml

import forestlib
from forestcourse.notebooks import find_notebooks, read
from forestcourse.workspace import BOOK

NOTEBOOKS = find_notebooks(BOOK)
LESSONS = [path for path in NOTEBOOKS if path.parent.name == "chapters"]


def name(path):
    return path.relative_to(BOOK).with_suffix("").as_posix()


def code_cells(path):
    return [cell for cell in read(path).cells if cell.cell_type == "code" and cell.source.strip()]


def displayed(path):
    return [out.data for cell in code_cells(path) for out in cell.outputs if "data" in out]


def test_the_contents_list_every_page_once_and_no_solution():
    contents = yaml.safe_load((BOOK / "_toc.yml").read_bytes())
    listed = [page["file"] for part in contents["parts"] for page in part["chapters"]]
    pages = [*NOTEBOOKS, *BOOK.glob("chapters/*.md")]
    public = [name(path) for path in pages if path.parent.name != "solutions"]
    assert sorted([contents["root"], *listed]) == sorted(public)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_notebook_was_run_and_stores_only_text(path):
    counts = [cell.execution_count for cell in code_cells(path)]
    advice = f"run `course refresh {name(path)}.ipynb`"
    assert counts, "a notebook without code tests nothing"
    assert counts == list(range(1, len(counts) + 1)), f"nbval skips cells never run: {advice}"
    assert all(set(data) == {"text/plain"} for data in displayed(path)), advice


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_every_figure_has_alt_text(path):
    bare = [data for data in displayed(path) if data["text/plain"].startswith("<Figure size")]
    assert not bare, "display figures with show(fig, alt=...)"


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_claims_assert_and_quizzes_hide_their_answers(path):
    def tagged(tag):
        return [cell for cell in code_cells(path) if tag in cell.metadata.get("tags", [])]

    assertions = [
        sum(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source)))
        for cell in tagged("claim")
    ]
    assert all(assertions), "a claim cell asserts nothing"

    quizzes = [cell for cell in code_cells(path) if re.search(r"^quiz\(", cell.source, re.M)]
    assert quizzes == tagged("quiz"), "an untagged quiz shows its answers"
    assert all(cell.metadata.jupyter.source_hidden for cell in quizzes)


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_lesson_reads_in_plain_jupyterlab(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    number = f"{int(path.name[:2])}. " if path.name[0].isdigit() else ""  # a primer has none
    assert prose.startswith(f"# {number}")
    assert not re.findall(r"^(?:```|:::)\{\w+|\{[a-z:]+\}`", prose, re.M), "MyST shows as raw text"


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r":: forestlib\.(\w+)", (BOOK / "chapters/api.md").read_text("utf-8"))
    assert {name for name, value in vars(forestlib).items() if callable(value)} <= set(listed)
