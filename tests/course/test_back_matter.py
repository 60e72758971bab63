"""The glossary, references and cheat sheet keep up with the lessons."""

import re

import pytest

from forestcourse.notebooks import read
from forestcourse.website.glossary import key, names_in
from forestcourse.workspace import BOOK

CHAPTERS = BOOK / "chapters"
NAME = r"[A-Z][\w-]+"
# "Ho (1998)", "Ke and others (2017)" or "(Liu, Ting and Zhou, 2008)": first author and year.
CITATION = re.compile(rf"({NAME})(?:(?:, {NAME})* and [\w-]+)?(?: \(|, )(\d{{4}})[)\]]")
# Bold text that is no term, such as "You will", "Predict, then run." or a statement with a formula.
SIGNPOST = re.compile(r"You .+|.+[.:$]")


@pytest.fixture(scope="module")
def lessons():
    """Each lesson's prose on one line."""
    prose = {}
    for path in CHAPTERS.glob("*.ipynb"):
        text = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
        prose[path.name] = " ".join(text.split())
    return prose


def page(name):
    return (CHAPTERS / name).read_text(encoding="utf-8")


def linked_lessons(name):
    """A pair of heading and lesson for each link in a page's definition list."""
    for heading, body in re.findall(r"(?m)^(.+)\n: (.+(?:\n  .+)*)", page(name)):
        for lesson in re.findall(r"[\w-]+\.ipynb", body):
            yield heading, lesson


def test_references_list_the_cited_works_with_the_lessons_that_cite_them(lessons):
    cited = {
        (author, year, lesson)
        for lesson, prose in lessons.items()
        for author, year in CITATION.findall(prose)
    }
    listed = {
        (heading.split(",")[0], heading[-5:-1], lesson)
        for heading, lesson in linked_lessons("references.md")
    }
    assert cited
    assert cited == listed


def test_the_glossary_has_the_terms_that_the_lessons_set_in_bold_and_no_others(lessons):
    bold = {
        key(term): term
        for prose in lessons.values()
        for term in re.findall(r"\*\*(.+?)\*\*", prose)
        if not SIGNPOST.fullmatch(term)
    }
    entries = [names_in(heading) for heading in re.findall(r"(?m)^(.+)\n: ", page("glossary.md"))]
    listed = {key(name) for names in entries for name in names}
    assert [term for spelling, term in bold.items() if spelling not in listed] == []
    assert [names for names in entries if not bold.keys() & map(key, names)] == []
    assert len({key(names[0]) for names in entries}) == len(entries)


def test_cheat_sheet_recipe_prints_a_good_test_score(capsys):
    (recipe,) = re.findall(r"(?s)```python\n(.+?)```", page("cheat-sheet.md"))
    exec(recipe, {})
    assert 0.93 < float(capsys.readouterr().out.split()[-1]) < 0.98
