"""Find a student's answers to the written questions."""

import re
from typing import Any

from forestcourse.grader.author.outline import HEADING_LINE, as_handed_out, written_questions
from forestcourse.grader.author.solution import blanked
from forestcourse.grader.classroom.claims import squashed

LONGEST_ANSWER = 20_000
NOT_FOUND = "(The question's heading is not in this notebook. Look for the answer in the file.)"


def written_answers(shared_cells: list[Any], text: list[str]) -> dict[str, str]:
    """Whatever was added between a question's heading and the handout's next, in any cell."""
    handout = [
        line.strip()
        for cell in as_handed_out(shared_cells)
        for line in (blanked(cell.source) if cell.cell_type == "code" else cell.source).splitlines()
    ]
    given = set(filter(None, handout))
    headings = {_key(line) for line in given if HEADING_LINE.match(line)}
    lines = "\n\n".join(text).splitlines()
    keys = [_key(line) if line.lstrip().startswith("#") else "" for line in lines]
    answers = {}
    for question in written_questions(shared_cells):
        if _key(question.line) not in keys:
            answers[question.title] = NOT_FOUND
            continue
        start = keys.index(_key(question.line)) + 1
        own = {_key(line) for line in question.text.splitlines()}
        ends = (at for at in range(start, len(lines)) if keys[at] and keys[at] in headings - own)
        added = [line for line in lines[start : next(ends, None)] if line.strip() not in given]
        answers[question.title] = "\n".join(added).strip()[:LONGEST_ANSWER]
    return answers


def _key(heading: str) -> str:
    """Without its points, which may have been corrected since the notebook was handed out."""
    return squashed(re.sub(r"\([\d.]+ points?\)\s*$", "", heading))
