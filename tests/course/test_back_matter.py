"""The front page and the reference pages keep up with the lessons."""

import re
from itertools import pairwise

import matplotlib.pyplot as plt
import pytest
from sklearn.model_selection import train_test_split

import forestcourse
from forestcourse.notebooks import read
from forestcourse.website.glossary import key, names_in
from forestcourse.website.outputs import CELL_OUTPUT
from forestcourse.workspace import BOOK
from forestlib import DecisionTreeClassifier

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


def test_the_front_page_lists_every_lesson_with_its_title_and_time(lessons):
    link = r"\[([^]]+)\]\(([\w-]+\.ipynb)\)(?:, | \|.+\| )(\d+)"
    listed = re.findall(link, page("index.md"))
    assert sorted(lesson for _, lesson, _ in listed) == sorted(lessons)
    for title, lesson, minutes in listed:
        assert lessons[lesson].startswith(f"# {title} >")
        assert f"**Time:** {minutes} minutes" in lessons[lesson]


def test_the_front_page_has_the_core_route_that_the_lessons_follow(lessons):
    route = re.findall(r"(?m)^\| \[.+\]\((.+)\) \|.+\| (\d+) \|$", page("index.md"))
    stops = [lesson for lesson, _ in route]
    assert set(stops) == {name for name, prose in lessons.items() if "**Core route.**" in prose}
    for stop, following in pairwise(stops):
        assert re.search(r"The next stop is .*?\]\((.+?)\)", lessons[stop])[1] == following
    assert round(sum(int(minutes) for _, minutes in route) / 60) == 6


@pytest.fixture
def opening_figure(monkeypatch):
    """The names that the front page's code defines, with nothing drawn."""
    monkeypatch.setattr(forestcourse, "explore", lambda *args, **kwargs: None)
    (code,) = CELL_OUTPUT.findall(page("index.md"))
    names = {}
    with plt.rc_context():
        exec(code, names)
    return names


@pytest.mark.parametrize("seed", range(3))  # the page shows the first
def test_what_the_front_page_says_of_its_figure_holds_on_other_splits_too(opening_figure, seed):
    X_train, X_test, y_train, y_test = train_test_split(
        opening_figure["X"], opening_figure["y"], test_size=600, random_state=seed
    )

    def error(model):
        return 1 - model.fit(X_train, y_train).score(X_test, y_test)

    tree, *ensembles = map(error, opening_figure["models"](100).values())
    _, *beginnings = map(error, opening_figure["models"](1).values())
    smaller_trees = [
        DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
        for leaves in range(10, 130, 10)
    ]
    assert tree == pytest.approx(1 / 7, abs=0.02)
    assert min(map(error, smaller_trees)) > tree - 0.015
    assert max(ensembles) < tree / 2
    assert min(beginnings) > tree
