"""The Sphinx extension that `_config.yml` loads: it sets the book's look and loads the others."""

import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

STATIC = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"
EMPTY_HEADER = r"<th\b([^>]*)>(?:<p></p>)?</th>"
EXTENSIONS = [
    "forestcourse.website.lessons",
    "forestcourse.website.signposts",
    "forestcourse.website.glossary",
    "forestcourse.website.links",
    "forestcourse.website.api",
    "forestcourse.website.launching",
    "forestcourse.website.inpage.extension",
    "forestcourse.website.slides.extension",
]


def add_look(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    config.templates_path.insert(0, str(TEMPLATES))
    config.html_logo = config.html_favicon = str(STATIC / "tree.svg")


def unmark_empty_headers(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """A table's empty corner is no header, though pandas and docutils both call it one."""
    if "body" in context:
        context["body"] = re.sub(EMPTY_HEADER, r"<td\1></td>", context["body"])


def choose_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if page == "search":
        app.add_js_file("excerpts.js", loading_method="defer")
    # Jupyter Book adds Thebe's scripts even when it is off, and they throw an error.
    scripts = context["script_files"]
    scripts[:] = [js for js in scripts if "thebe" not in f"{js.filename}{js.attributes}".lower()]


def setup(app: Sphinx) -> dict[str, Any]:
    for name in EXTENSIONS:
        app.setup_extension(name)
    app.connect("config-inited", add_look)
    app.connect("html-page-context", choose_scripts, priority=900)
    app.connect("html-page-context", unmark_empty_headers)
    app.add_css_file("book.css", priority=900)
    app.add_js_file("book.js", loading_method="defer")
    app.set_html_assets_policy("always")  # Sphinx cannot see the maths in quizzes and captions
    return {"parallel_read_safe": False}
