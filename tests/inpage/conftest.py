"""A book of the assignments and one small lesson, and a reader of it in Chromium."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect, sync_playwright

from forestcourse.errors import CourseError
from forestcourse.notebooks import KERNEL, LANGUAGE
from forestcourse.website.building import build
from forestcourse.website.inpage.runtime import fetch_runtime
from forestcourse.website.printing import find_browser, served
from forestcourse.workspace import BOOK

TRY_IT = 'import numpy as np\n\nvotes = np.array([1, 0, 1, 1])\nprint("share", votes.mean())'
QUIZ = """from forestcourse import quiz
quiz("Two and two?", right={"Four": "It is."}, wrong={"Five": "Too many."})"""

expect.set_options(timeout=120_000)


def write_book(book, assignments):
    (book / "chapters").mkdir(parents=True)
    shutil.copytree(BOOK / "exercises/checks", book / "exercises/checks")
    for name in assignments:
        shutil.copy(BOOK / f"exercises/{name}.ipynb", book / "exercises")
    cells = [
        new_markdown_cell("# A tiny lesson"),
        new_code_cell(TRY_IT, metadata={"tags": ["try-it"]}),
        new_code_cell(QUIZ, metadata={"tags": ["quiz"]}),
        new_markdown_cell("More to read.\n\n" * 60),
    ]
    lesson = new_notebook(cells=cells, metadata={"kernelspec": KERNEL, "language_info": LANGUAGE})
    nbformat.write(lesson, book / "chapters/01-tiny.ipynb")
    (book / "chapters/index.md").write_text("# Front\n\nWelcome.\n\n## Lessons\n\nOne.\n")
    pages = ["chapters/01-tiny", *(f"exercises/{name}" for name in assignments)]
    contents = {"format": "jb-book", "root": "chapters/index"}
    contents["chapters"] = [{"file": page} for page in pages]
    (book / "_toc.yml").write_text(yaml.safe_dump(contents))
    config = yaml.safe_load((BOOK / "_config.yml").read_bytes())
    config["sphinx"]["config"]["suppress_warnings"] = ["myst.xref_missing"]  # the absent lessons
    (book / "_config.yml").write_text(yaml.safe_dump(config))


def build_apart(book):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(build, book).result()


def or_skip(find):
    try:
        return find()
    except CourseError as error:
        if os.environ.get("COURSE_REQUIRE_BROWSER"):
            raise
        pytest.skip(str(error))
