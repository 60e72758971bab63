"""A Sphinx extension that marks call-outs, optional sections and the core route for the styles."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

# The bold words that open a paragraph -> the class that it, or its block quote, gets.
CALL_OUTS = {
    "Predict, then run": "course-predict",
    "Try it": "course-try",
    "Algorithm": "course-algorithm",
    "You may have read": "course-myth",
}
ROUTES = {"Core route": "course-core", "Side trip": "course-side-trip"}
OPTIONAL = "(optional)"


def mark_call_outs(app: Sphinx, doctree: nodes.document) -> None:
    for quote in doctree.findall(nodes.block_quote):
        quote["classes"] += _classes_for(quote.next_node(), CALL_OUTS)


def mark_optional_sections(app: Sphinx, doctree: nodes.document) -> None:
    for title in doctree.findall(nodes.title):
        ending = title.children[-1] if title.children else None
        if isinstance(ending, nodes.Text) and ending.endswith(OPTIONAL):
            title.replace(ending, nodes.Text(ending.removesuffix(OPTIONAL)))
            title += nodes.inline("", OPTIONAL, classes=["course-optional-mark"])
            title.parent["classes"].append("course-optional")


def mark_route(app: Sphinx, doctree: nodes.document) -> None:
    """Mark the paragraph that gives a lesson's route, and the lesson's entry in the sidebar."""
    for paragraph in doctree.findall(nodes.paragraph):
        classes = _classes_for(paragraph, ROUTES)
        if classes and isinstance(paragraph.parent, nodes.block_quote):
            paragraph["classes"] += classes
            app.env.tocs[app.env.docname].next_node(nodes.list_item)["classes"] += classes


def _classes_for(paragraph: nodes.Node | None, openings: dict[str, str]) -> list[str]:
    parts = [part for part in paragraph.children if part.astext()] if paragraph else []
    if not parts or not isinstance(parts[0], nodes.strong):
        return []
    return [name for words, name in openings.items() if parts[0].astext().startswith(words)]


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", mark_call_outs)
    app.connect("doctree-read", mark_optional_sections, priority=400)
    app.connect("doctree-read", mark_route, priority=600)  # Sphinx collects contents at 500
    return {"parallel_read_safe": True}
