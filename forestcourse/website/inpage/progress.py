"""What the front page's progress panel counts: the book's lessons, quizzes and tasks."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from forestcourse.website.doctrees import is_lesson
from forestcourse.website.inpage.assignments import Assignment

PANEL = '<div class="course-widget course-panel course-progress" hidden></div>'
QUIZ = re.compile(r'<details [^>]*name="(quiz-\w+)"')


def note_quizzes(app: Sphinx, doctree: nodes.document) -> None:
    """Keep the names of the page's quizzes, for builds in which it is not read again."""
    html = "".join(raw.astext() for raw in doctree.findall(nodes.raw))
    app.env.metadata[app.env.docname]["quizzes"] = sorted(set(QUIZ.findall(html)))


def add_panel(doctree: nodes.document) -> None:
    """Put the panel before the front page's first section."""
    page = doctree.next_node(nodes.section) or doctree
    first = page.first_child_matching_class(nodes.section)
    page.insert(len(page) if first is None else first, nodes.raw("", PANEL, format="html"))


def catalogue(app: Sphinx, assignments: dict[str, Assignment]) -> dict[str, Any]:
    """The lessons and the assignments that earn points in the page, in reading order."""

    def entry(page: str) -> dict[str, str]:
        address = app.builder.get_relative_uri(app.config.root_doc, page)
        return {"page": page, "title": app.env.titles[page].astext(), "address": address}

    def tasks(page: str) -> dict[str, Any]:
        key = assignments[page].key
        return {"name": key.assignment, "tasks": {task.name: task.points for task in key.tasks}}

    pages = list(app.env.collect_relations())
    lessons = [page for page in pages if is_lesson(app.env, page)]
    return {
        "lessons": [
            entry(page) | {"quizzes": app.env.metadata[page]["quizzes"]} for page in lessons
        ],
        "assignments": [entry(page) | tasks(page) for page in pages if page in assignments],
    }
