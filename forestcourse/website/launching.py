"""A Sphinx extension for the ways to run a notebook, which go under its title."""

import os
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from docutils import nodes
from jinja2 import Template
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from forestcourse.grader.author.wheel import pinned
from forestcourse.lab.learner_notebook import for_learner
from forestcourse.notebooks import read
from forestcourse.website.building import COLAB
from forestcourse.website.doctrees import is_notebook
from forestcourse.workspace import OWN_COPY

COLAB_BRANCH = "colab"  # Colab opens notebooks only from GitHub: the Pages workflow pushes them
# Not the whole extra `course`, which would replace the Jupyter that Colab is running on.
COLAB_NEEDS = "markdown-it-py mdit-py-plugins nbformat"
INSTALL = "chapters/install"
LAUNCH = Template(Path(__file__).with_name("launch.html").read_text("utf-8"), autoescape=True)
FROM_A_FOLDER = [
    '%pip install "FOLDER[course]"\n',
    "For FOLDER, write the path of the course's repository on your computer. ",
    "The book's page 'Installing the course' says how to get it.",
]
IS_IT_INSTALLED = """\
# This notebook needs the course's package, forestlib, which also brings the data.
# This cell only checks that it is there.
try:
    import forestcourse.errors
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "The course is not installed in this Python. "
        "Run this in a new cell, then restart the kernel:\\n"
        {advice}
    ) from None"""


def repository(config: Config) -> tuple[str, str] | None:
    """The course's OWNER/NAME on GitHub and its branch, if an address is set."""
    options = config.html_theme_options
    address = os.environ.get("COURSE_REPOSITORY") or options["repository_url"]
    if not address:
        return None
    match = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", address)
    if not match:
        raise ConfigError(f"The repository must be https://github.com/OWNER/NAME, not {address!r}.")
    return match[1], options["repository_branch"]


def add_repository_button(app: Sphinx, config: Config) -> None:
    if found := repository(config):
        address = f"https://github.com/{found[0]}"
        config.html_theme_options.update(repository_url=address, use_repository_button=True)


def add_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    title = doctree.next_node(nodes.title)
    if page not in _notebooks(app) or title is None:
        return
    path = quote(f"{page}.ipynb")
    links = {}
    if found := repository(app.config):
        name, branch = found
        links["Open in Colab"] = (
            f"https://colab.research.google.com/github/{name}/blob/{COLAB_BRANCH}/{path}"
        )
        links["Open in Binder"] = (
            f"https://mybinder.org/v2/gh/{name}/{quote(branch, safe='')}"
            f"?urlpath=lab/tree/{OWN_COPY}/{path}"
        )
    app.emit("course-links", page, links)
    html = LAUNCH.render(
        file=f"{page}.ipynb",
        download=f"{'../' * page.count('/')}_sources/{path}",
        install=app.builder.get_relative_uri(page, INSTALL)
        if INSTALL in app.env.found_docs
        else "",
        links=links,
    )
    title.parent.insert(title.parent.index(title) + 1, nodes.raw("", html, format="html"))


def write_copies(app: Sphinx, error: Exception | None) -> None:
    """Write each notebook for download and for Colab, with a first cell that suits each."""
    if error:
        return
    colab = Path(app.srcdir) / COLAB
    shutil.rmtree(colab, ignore_errors=True)
    install = _install_command(app.config)
    for page in _notebooks(app):
        source = Path(app.env.doc2path(page))
        download = Path(app.outdir, "_sources", f"{page}.ipynb")
        write_copy(source, download, first_cell=installation_check(app.config))
        if install:
            write_copy(source, colab / f"{page}.ipynb", first_cell=install)


def installation_check(config: Config) -> str:
    """The first cell of a downloaded notebook."""
    install = _install_command(config)
    lines = [install] if install else FROM_A_FOLDER
    return IS_IT_INSTALLED.format(advice="\n        ".join(map(repr, lines)))


def _notebooks(app: Sphinx) -> list[str]:
    return [page for page in app.env.found_docs if is_notebook(app.env, page)]


def _install_command(config: Config) -> str:
    if not (found := repository(config)):
        return ""
    name, branch = found
    package = f"forestlib @ git+https://github.com/{name}.git@{branch}"
    (scikit_learn,) = pinned(["scikit-learn"])  # Colab's is too old, and pip would take the newest
    return f'%pip install --quiet "{package}" {scikit_learn} {COLAB_NEEDS}'


def write_copy(source: Path, target: Path, first_cell: str) -> None:
    notebook = for_learner(read(source))
    cell = nbformat.v4.new_code_cell(first_cell)
    cell.id = "install"
    notebook.cells.insert(0, cell)
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)


def setup(app: Sphinx) -> dict[str, Any]:
    # Called with (app, docname, links): add a label and its address to `links` to get a button.
    app.add_event("course-links")
    app.connect("config-inited", add_repository_button)
    app.connect("doctree-resolved", add_links)
    app.connect("build-finished", write_copies)
    return {"parallel_read_safe": True}
