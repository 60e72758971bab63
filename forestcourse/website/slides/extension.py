"""The Sphinx extension that writes a deck beside each lesson, and links to it."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx

from forestcourse.website.doctrees import is_lesson
from forestcourse.website.slides.deck import deck_page

SUFFIX = ".slides.html"
MATHJAX = "_static/mathjax/tex-svg.js"  # drawn maths needs no font, so a saved deck is one file


def add_link(app: Sphinx, page: str, links: dict[str, str]) -> None:
    if is_lesson(app.env, page):
        links["Slides"] = quote(Path(page).name) + SUFFIX


def write_deck(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Done as the lesson's page is written, so a build that keeps the page keeps its deck."""
    if tree is None or not is_lesson(app.env, page):
        return
    html = deck_page(
        context["body"],
        course=app.config.html_title,
        lesson_address=f"{quote(Path(page).name)}.html",
        mathjax=context["pathto"](MATHJAX, True),
    )
    deck = Path(app.outdir, page + SUFFIX)
    deck.parent.mkdir(parents=True, exist_ok=True)
    deck.write_text(html, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("course-links", add_link)
    app.connect("html-page-context", write_deck, priority=950)  # after others have edited the body
    return {"parallel_read_safe": True}
