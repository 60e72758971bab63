"""The headings of a solution notebook: which task or written question each gives points to."""

import copy
import re
import sys
from dataclasses import dataclass
from typing import Any

from nbformat.v4 import new_markdown_cell

from forestcourse.errors import CourseError

HEADING_LINE = re.compile(r"(?P<level>#+) +(?!(?:BEGIN|END) SOLUTION)(?P<text>.+?) *$")
SCORED = re.compile(r"(?P<title>.+) \((?P<points>\d+(\.\d+)?) points?\)")
NEARLY_SCORED = re.compile(r"[(\[] *\d+([.,]\d+)? *(marks?|pts?|p[oints]{3,6})\.? *[)\]]", re.I)
BEGINS_A_TASK = re.compile(r"^ *### BEGIN SOLUTION *$", re.M)
MODEL_ANSWER = re.compile(r"^ *### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.M | re.S)
FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
PRIVATE = r"(HIDDEN +TESTS?|MARK +SCHEME)"  # nbgrader's
PRIVATE_PART = re.compile(
    rf"^[#= ]*BEGIN +{PRIVATE}[#= ]*\n.*?^[#= ]*END +{PRIVATE}[#= ]*$\n?", re.M | re.S | re.I
)
PRIVATE_MARKER = re.compile(rf"^[#= ]*(BEGIN|END)[ _]*{PRIVATE}", re.M | re.I)
YOUR_ANSWER = "*Write your answer here.*"


@dataclass
class Section:
    line: str  # the heading
    level: int
    title: str
    points: float
    cell: int
    code: str = ""  # of its task, unless it is a written question
    text: str = ""  # the Markdown that belongs to it
    model_answer: str = ""
    is_open: bool = True


def without_private_parts(notebook: Any, name: str) -> Any:
    for cell in notebook.cells:
        cell.source, count = PRIVATE_PART.subn("", cell.source)
        if PRIVATE_MARKER.search(cell.source):
            raise CourseError(f"In {name}, nbgrader's markers do not pair up:\n{cell.source}")
        if count:
            print(
                f"{name}: nbgrader's hidden tests and mark schemes are left out. They earn no "
                "points: only the file of checks does.",
                file=sys.stderr,
            )
    return notebook


def sections(cells: list[Any]) -> list[Section]:
    """Every heading with points, but for totals such as 'Part A (10 points)' over others."""
    found: list[Section] = []
    last = ""  # heading of any kind
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            last = _read_markdown(cell.source, index, found) or last
        elif BEGINS_A_TASK.search(cell.source):
            if not found or found[-1].code or _is_sibling(last, found[-1]):
                raise CourseError(
                    f"This cell needs a heading of its own that ends in '(N points)', and the one "
                    f"above it is {last!r}:\n{cell.source}"
                )
            found[-1].code = cell.source
            found[-1].is_open = False
    deeper = [after.level > own.level for own, after in zip(found, found[1:], strict=False)]
    return [
        section
        for section, is_total in zip(found, [*deeper, False], strict=False)
        if section.code or not is_total
    ]


def _is_sibling(line: str, section: Section) -> bool:
    """Whether a later heading starts as this section's does, as 'Task 3' after 'Task 2'."""
    return line != section.line and line.split()[:2] == section.line.split()[:2]


def _read_markdown(source: str, index: int, found: list[Section]) -> str:
    last = ""
    answers = iter(MODEL_ANSWER.findall(source))
    for line in FENCED.sub("", MODEL_ANSWER.sub(YOUR_ANSWER, source)).splitlines():
        if heading := HEADING_LINE.match(line):
            last = line.strip()
            level = len(heading["level"])
            if scored := SCORED.fullmatch(heading["text"]):
                found.append(Section(last, level, scored["title"], float(scored["points"]), index))
            elif NEARLY_SCORED.search(line):
                raise CourseError(f"The heading {last!r} must end in exactly '(N points)'.")
            elif found and level <= found[-1].level:
                found[-1].is_open = False
        if found and found[-1].is_open:
            found[-1].text += line + "\n"
            if line == YOUR_ANSWER:
                found[-1].model_answer += next(answers, "")
    return last


def written_questions(cells: list[Any]) -> list[Section]:
    questions = [section for section in sections(cells) if not section.code]
    titles = [question.title for question in questions]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise CourseError(f"Two written questions are called {repeated[0]!r}.")
    return questions


def as_handed_out(cells: list[Any]) -> list[Any]:
    """The cells with no model answers, and with a place to answer each written question."""
    unplaced = [q for q in written_questions(cells) if YOUR_ANSWER not in q.text]
    handout = []
    for index, original in enumerate(cells):
        cell = copy.deepcopy(original)
        handout.append(cell)
        if cell.cell_type == "markdown":
            cell.source = MODEL_ANSWER.sub(YOUR_ANSWER, cell.source)
        for question in (question for question in unplaced if question.cell == index):
            after = cell.source.partition(question.line)[2]
            text = question.text.strip()
            if text in cell.source and after.strip() != text.removeprefix(question.line).strip():
                cell.source = cell.source.replace(text, f"{text}\n\n{YOUR_ANSWER}", 1)
            else:
                handout.append(new_markdown_cell(YOUR_ANSWER, id=f"answer-{len(handout)}"))
    return handout
