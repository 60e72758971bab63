"""What the book's Sphinx extensions share."""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.environment import BuildEnvironment


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    while node.parent is not None:
        node = node.parent
        yield node


def notes_of(env: BuildEnvironment, docname: str) -> dict[str, Any]:
    """A place for facts about a page, which Sphinx keeps until it parses that page again."""
    return env.metadata[docname].setdefault("course", {}) if docname in env.found_docs else {}


def is_notebook(env: BuildEnvironment, docname: str) -> bool:
    return str(env.doc2path(docname)).endswith(".ipynb")


def is_lesson(env: BuildEnvironment, docname: str) -> bool:
    return docname.startswith("chapters/") and is_notebook(env, docname)
