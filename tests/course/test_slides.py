"""A small lesson's deck, opened as a file with the network off. test_site opens the real ones."""

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from forestcourse.website.building import build
from forestcourse.website.slides.deck import deck_page
from forestcourse.website.slides.prose import Excerpts, excerpts, sentences_of

TEXT = r"""# 1. Tiny \<b\> & co

> **You will** see.

## Shares

The share is

$$
p_k = \frac{n_k}{n}.
$$

<details><summary>Why?</summary>

Only the speaker sees this.

</details>

## Guessing

> **Predict, then run.** What is six times seven?
"""
CODE = [
    ("from forestcourse import explore, quiz", "imports"),
    ("print(6 * 7)", "answer"),
    ("assert 6 * 7 == 42", "claim"),
    ("explore(lambda ax, n: f'Depth is {n}.', {'Depth': [1, 2, 3]}, alt='Axes')", "hide-input"),
    ("quiz('Which?', right={'This': 'Since $x$.'}, wrong={'That': 'No.'})", "quiz"),
    ("print('wide ' * 30)", "hide-input"),
]
MATHS, PREDICTION, FIGURE, QUIZ, WIDE = range(2, 7)


@pytest.fixture(scope="module")
def lesson(make_book):
    return build(make_book(TEXT, *CODE)) / "chapters/01-tiny.html"


@pytest.fixture(scope="module")
def browser(browser_path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser_path)


@pytest.fixture
def open_deck(browser, lesson):
    deck = lesson.with_suffix(".slides.html")
    faults = []
    with browser.new_context(offline=True) as context:
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("requestfailed", lambda request: faults.append(request.url))

        def open_at(slide, file=deck):
            page = context.new_page()
            page.goto(f"{file.as_uri()}#{slide}")
            page.evaluate("window.MathJax?.startup.promise")
            return page

        yield open_at
    assert not faults


def showing(page):
    return page.inner_text("main")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def paragraph(html):
    return BeautifulSoup(f"<p>{html}</p>", "html.parser").p


def test_the_lesson_and_its_deck_link_to_each_other(lesson, open_deck):
    link = BeautifulSoup(lesson.read_bytes(), "html.parser").find("a", string="Slides")
    page = open_deck(PREDICTION, lesson.parent / link["href"])
    assert page.title() == "1. Tiny <b> & co (slides)"
    assert page.eval_on_selector("#lesson", "a => a.href") == f"{lesson.as_uri()}#guessing"
    assert list(lesson.parent.glob("*.slides.html")) == [lesson.parent / link["href"]]


@pytest.mark.parametrize(("forward", "back"), [("ArrowRight", "ArrowLeft"), ("PageDown", "PageUp")])
def test_a_prediction_is_answered_at_the_next_step(open_deck, forward, back):
    page = open_deck(MATHS)
    expect(page.locator(".current mjx-container > svg")).to_be_visible()
    press(page, forward, forward)
    assert "print(6 * 7)" in showing(page)
    assert "42" not in showing(page)
    press(page, forward)
    assert "42" in showing(page)
    press(page, forward, back, back)
    assert "six times seven" in showing(page)
    assert "42" not in showing(page)
    assert "assert" not in page.text_content("main")


def test_a_slider_moves_and_then_gives_the_arrows_back(open_deck):
    page = open_deck(FIGURE)
    page.locator("input").click()
    assert "Depth is 2." in showing(page)
    press(page, "+")
    assert "Depth is 3." in showing(page)
    expect(page.locator("input")).not_to_be_focused()
    press(page, "ArrowRight")
    assert "Which?" in showing(page)


def test_a_quiz_answers_a_click_or_the_next_step(open_deck):
    page = open_deck(QUIZ)
    page.get_by_text("That").click()
    assert "Not quite." in showing(page)
    assert "Right." not in showing(page)
    press(page, "PageDown")
    assert "Right." in showing(page)


def test_what_is_too_wide_shrinks_to_fit(open_deck):
    output = open_deck(WIDE).locator(".current pre")
    assert output.evaluate("pre => pre.scrollWidth <= pre.clientWidth + 1")


def test_the_notes_follow_the_deck_in_a_window_that_takes_its_keys(open_deck):
    page = open_deck(1)
    with page.expect_popup() as popup:
        press(page, "n")
    press(popup.value, "PageDown")
    assert "Only the speaker" in popup.value.inner_text("body")
    assert "The share is" in showing(page)
    assert "Only the speaker" not in showing(page)


def test_a_saved_copy_works_alone(open_deck, tmp_path):
    with (page := open_deck(QUIZ)).expect_download() as download:
        page.get_by_text("Save a copy").click()
    download.value.save_as(tmp_path / "deck.html")
    copy = open_deck(MATHS, tmp_path / "deck.html")
    expect(copy.locator(".current mjx-container > svg")).to_be_visible()
    press(copy, "End", "PageUp", "PageUp", "PageUp", "+")
    assert "Depth is 2." in showing(copy)


def test_sentences_end_only_where_a_reader_would_stop():
    expected = [
        "It is 0.5, e.g. in <code>a. b</code>.",
        'forestlib says "no."',
        "<em>Is 1 &lt; 2</em> &amp; so on?",
        "Yes",
    ]
    assert [each.html for each in sentences_of(paragraph(" ".join(expected)))] == expected


def test_a_slide_keeps_the_opening_the_definition_and_the_lead_in():
    filler = f"Some {'very ' * 40}long words."
    definition = "Rows differ. This is <strong>noise</strong>."
    opening = "The opening sentence says what the paragraph is going to be about."
    closing = "The closing sentence says what there is to see in the figure below:"
    text = paragraph(f"{opening} {filler} {definition} {filler} {closing}")
    between = excerpts(text, after_exhibit=True, before_exhibit=True)
    assert between == Excerpts(remark=opening, point=definition, lead=closing)
    alone = excerpts(text, after_exhibit=False, before_exhibit=False)
    assert alone == Excerpts(remark="", point=f"{opening} … {definition}", lead="")
    plain = paragraph(f"{opening} {filler} {closing}")
    leading = excerpts(plain, after_exhibit=False, before_exhibit=True)
    assert leading == Excerpts(remark="", point="", lead=f"{opening} … {closing}")


@pytest.mark.parametrize("blank_every", [7, 100])
def test_long_output_is_cut_into_slides_and_loses_no_line(blank_every):
    lines = [f"line{number}" if number % blank_every else "" for number in range(1, 61)]
    text = "\n".join(lines)
    lesson = f'<section id="a"><h1>A</h1><div><pre>{text}</pre></div></section>'
    deck = deck_page(lesson, course="", lesson_address="", mathjax="")
    slides = BeautifulSoup(deck, "html.parser").select(".slide:has(pre) .body")
    assert len(slides) >= 3
    assert [word for slide in slides for word in slide.text.split()] == text.split()
