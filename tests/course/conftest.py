import os
import shutil
import subprocess
from zipfile import ZipFile

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from forestcourse.errors import CourseError
from forestcourse.notebooks import KERNEL, LANGUAGE
from forestcourse.website.printing import find_browser
from forestcourse.workspace import BOOK


@pytest.fixture(scope="session")
def browser_path():
    try:
        return find_browser()
    except CourseError as error:
        if os.environ.get("COURSE_REQUIRE_BROWSER"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def write_notebook():
    """Write a notebook of one Markdown cell and some code cells, each a source or (source, tag)."""

    def write(path, text, *code):
        cells = [new_markdown_cell(text)]
        for cell in code:
            source, *tags = [cell] if isinstance(cell, str) else cell
            cells.append(new_code_cell(source, metadata={"tags": tags}))
        path.parent.mkdir(parents=True, exist_ok=True)
        metadata = {"kernelspec": KERNEL, "language_info": LANGUAGE}
        nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
        return path

    return write


@pytest.fixture(scope="session")
def make_book(tmp_path_factory, write_notebook):
    """Make a book of one lesson with the course's own configuration, in an awkward folder."""

    def make(text, *code):
        book = tmp_path_factory.mktemp("book") / "lição de árvores"
        write_notebook(book / "chapters/01-tiny.ipynb", text, *code)
        shutil.copy(BOOK / "_config.yml", book)
        (book / "chapters/index.md").write_text("# Front\n\nSee [](01-tiny.ipynb).\n")
        (book / "_toc.yml").write_text(
            "format: jb-book\nroot: chapters/index\nchapters:\n  - file: chapters/01-tiny\n"
        )
        return book

    return make


@pytest.fixture(scope="session")
def first_edition():
    """Read a file of the first edition's `exercises`, or `solved/ana.ipynb`, by its name."""
    with ZipFile(BOOK / "tests/grader/format_1.zip") as archive:
        yield archive.read


class Clone:
    """A small repository of the course."""

    def __init__(self, folder):
        self.folder = folder

    def git(self, *command, check=True):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(
            ["git", *author, *command], cwd=self.folder, capture_output=True, text=True, check=check
        )
        return done.stdout

    def publish(self):
        """List the pages in the contents, and commit everything."""
        paths = sorted([*self.folder.glob("chapters/*.*"), *self.folder.glob("exercises/*.ipynb")])
        pages = [path.relative_to(self.folder).with_suffix("").as_posix() for path in paths]
        part = {"caption": "Everything", "chapters": [{"file": page} for page in pages]}
        (self.folder / "_toc.yml").write_text(yaml.safe_dump({"parts": [part]}))
        self.git("add", "--all")
        self.git("commit", "--message", "Publish")


@pytest.fixture(scope="session")
def make_clone(tmp_path_factory):
    """Make a `Clone` with these files of the course, in an awkward folder."""

    def make(*names):
        clone = Clone(tmp_path_factory.mktemp("clone") / "árvores [2]")
        always = [".gitignore", "_config.yml", "exercises/checks/01-impurity.json"]
        for name in [*always, "forestcourse/errors.py", *names]:
            (clone.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BOOK / name, clone.folder / name)
        clone.git("init", "--initial-branch=main")
        clone.publish()
        return clone

    return make
