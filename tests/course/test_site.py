"""The whole book in a real browser, served under a sub-path, on a phone unless stated."""

import re
from contextlib import contextmanager
from functools import cache
from urllib.parse import unquote, urldefrag

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from forestcourse.lab.learner_notebook import for_learner
from forestcourse.notebooks import read
from forestcourse.website.building import HTML, build_if_changed
from forestcourse.website.glossary import names_in
from forestcourse.website.serving import served
from forestcourse.workspace import BOOK

CONTENTS = yaml.safe_load((BOOK / "_toc.yml").read_bytes())
PAGES = [CONTENTS["root"]] + [
    page["file"] for part in CONTENTS["parts"] for page in part["chapters"]
]
LESSONS = [name for name in PAGES if re.match(r"chapters/(\d|primer)", name)]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
DESKTOP = {"viewport": {"width": 1400, "height": 900}}
LAPTOP = {"viewport": {"width": 1366, "height": 680}}
LESSON = "chapters/02-choosing-a-split"
MAX_PAGE_BYTES = 2_200_000

# Text outside code that still holds TeX's delimiters or commands.
RAW_MATHS = r"""() => {
  const article = document.querySelector("article").cloneNode(true);
  article.querySelectorAll("pre, code, script, style, mjx-container").forEach((e) => e.remove());
  return article.textContent.match(/.{0,30}(\$(?!\d)|\\[([a-zA-Z]).{0,30}/g) ?? [];
}"""
# MathJax draws a command that it does not know in red.
BAD_MATHS = "mjx-merror, mjx-mtext[style*='color: red']"
# Stands in for a computer whose fonts are wider than any of this one's.
WIDE_FONTS = """
  article { letter-spacing: 0.08em; }
  mjx-assistive-mml math { font-size: 400% !important; }
"""
CUT_WITHOUT_A_SIGN = """() => [...document.querySelectorAll("article *")]
  .filter((box) => getComputedStyle(box).overflowX === "auto")
  .filter((box) => box.scrollWidth > box.clientWidth + 2 && !box.matches(".course-scrolls"))
  .map((box) => box.outerHTML.slice(0, 200))"""
TOO_WIDE = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent)"
OVERFULL_SLIDES = """() => slides.filter((slide) => {
  const body = slide.querySelector(".body");
  const spills = body.scrollHeight > body.clientHeight + 1
    || body.scrollWidth > body.clientWidth + 1;
  return spills || parseFloat(getComputedStyle(body).fontSize) < 16;
}).map((slide) => slides.indexOf(slide) + 1)"""
TWO_FRAMES = "() => new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def site(browser_path):
    build_if_changed(BOOK)
    with served((BOOK / HTML).parent) as address:
        yield f"{address}{HTML.name}/"


@pytest.fixture(scope="module")
def visit(browser_path, site):
    """Open a page, and fail afterwards on any script error, failed request or outside request."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)

        @contextmanager
        def open_page(name, **device):
            faults = []
            page = browser.new_page(reduced_motion="reduce", **(device or PHONE))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("response", lambda reply: reply.ok or faults.append(reply.url))
            page.route(
                lambda url: not url.startswith(site),
                lambda route: (faults.append(route.request.url), route.abort()),
            )
            with page:
                page.goto(f"{site}{name}.html")
                page.wait_for_function("window.MathJax?.startup?.promise?.then(() => true)")
                yield page
            assert not faults

        yield open_page


@cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@cache
def ids_in(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


def unfold(page, selector="article details"):
    page.eval_on_selector_all(selector, "all => all.forEach((d) => d.open = true)")
    page.evaluate(TWO_FRAMES)


def broken_links(page, site):
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map((a) => a.href)")):
        address, fragment = urldefrag(link)
        path = BOOK / HTML / unquote(address.removeprefix(site))
        if link.startswith("http://127.0.0.1") and not (
            path.is_file() and (not fragment or unquote(fragment) in ids_in(path))
        ):
            yield link


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, site, name):
    assert (BOOK / HTML / f"{name}.html").stat().st_size < MAX_PAGE_BYTES
    with visit(name) as page:
        assert not list(broken_links(page, site))
        assert not page.evaluate(RAW_MATHS)
        assert not page.locator(BAD_MATHS).all_text_contents()
        assert not page.locator("article img:not([alt]), article img[alt='']").count()
        assert "when the cell runs" not in page.inner_text("article")

        assert not page.locator(".course-notice").all_text_contents()
        citations = page.locator("article a[href='references.html']").all_text_contents()
        assert not [words for words in citations if re.search(r"\d{4}", words)]
        assert not page.locator(".course-answer > :not(summary):visible").count()

        unfold(page, ".course-answer")
        for explorable in page.locator(".course-explorable").all():
            for slider in explorable.locator("input").all():
                slider.press("Home")
                before = explorable.locator("img:visible").get_attribute("src")
                slider.press("End")
                assert explorable.locator("img:visible").get_attribute("src") != before
        for quiz in page.locator(".course-quiz").all():
            assert not quiz.locator("details > div:visible").count()
            quiz.locator(".right summary").press("Enter")
            assert quiz.locator("details > div:visible").inner_text().startswith("Right.")

        unfold(page)
        assert_fits_a_phone(page)
        assert not page.evaluate(CUT_WITHOUT_A_SIGN)
        wide_fonts = page.add_style_tag(content=WIDE_FONTS)
        assert_fits_a_phone(page)
        wide_fonts.evaluate("style => style.remove()")

        page.set_viewport_size(LAPTOP["viewport"])
        assert_fits_a_laptop(page)


def axe_violations(page):
    # A cell that has just been unfolded fades in, and meanwhile its text is too faint.
    page.add_style_tag(content="* { animation: none !important; transition: none !important; }")
    # To preload, axe would itself ask for the theme's imported style sheet at a wrong address.
    options = {"resultTypes": ["violations"], "preload": False}
    violations = Axe().run(page, options=options).response["violations"]
    return [(each["id"], node["html"]) for each in violations for node in each["nodes"]]


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    # The theme cuts off what is too wide for the article, where no scrolling can reach it.
    assert page.eval_on_selector("article", "a => a.scrollWidth - a.clientWidth") <= 1


def assert_fits_a_laptop(page):
    header = page.locator(".bd-header-article").bounding_box()["height"]
    for explorable in page.locator(".course-explorable").all():
        assert explorable.bounding_box()["height"] <= LAPTOP["viewport"]["height"] - header
    assert not page.eval_on_selector_all(".cell_input pre", TOO_WIDE)
    page.add_style_tag(content="pre { white-space: pre !important; }")  # no listing needs wrapping
    assert not page.eval_on_selector_all(".cell_output .highlight-python pre", TOO_WIDE)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*PAGES, "search"])
@pytest.mark.parametrize(("theme", "device"), [("light", LAPTOP), ("dark", PHONE)])
def test_axe_finds_nothing(visit, name, theme, device):
    with visit(name, color_scheme=theme, **device) as page:
        unfold(page)
        assert not axe_violations(page)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name == LESSON else pytest.mark.slow) for name in LESSONS],
)
def test_deck(visit, site, name):
    article = parsed(BOOK / HTML / f"{name}.html").article
    with visit(f"{name}.slides") as page:
        for exhibit in ["img", ".course-quiz", "div.math", "table", ".course-algorithm"]:
            on_slides = page.locator(f".body {exhibit}").count()
            in_notes = page.locator(f".notes {exhibit}").count()
            assert on_slides + in_notes == len(article.select(exhibit)), exhibit
        assert not list(broken_links(page, site))
        assert not page.locator(f"{BAD_MATHS}, .math:not(:has(svg))").all_text_contents()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        unfold(page, ".course-quiz .right")
        assert not page.evaluate(OVERFULL_SLIDES)


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_axe_finds_nothing_in_a_deck(visit, name):
    with visit(f"{name}.slides", **LAPTOP) as page:
        page.emulate_media(media="print")  # which shows every slide
        unfold(page, ".course-quiz .right")
        assert not axe_violations(page)


@pytest.mark.parametrize(("device", "press"), [(PHONE, "tap"), (DESKTOP, "click")])
def test_sliders_and_quizzes_answer_to_touch_and_mouse(visit, device, press):
    with visit(LESSON, **device) as page:
        explorable = page.locator(".course-explorable").first
        slider = explorable.locator("input").first
        seen = set()
        for x in (3, slider.bounding_box()["width"] - 3):
            getattr(slider, press)(position={"x": x, "y": 15})
            seen.add(explorable.locator(".captions").inner_text())
        assert len(seen) == 2

        quiz = page.locator(".course-quiz").first
        getattr(quiz.locator(".wrong summary").first, press)()
        expect(quiz.locator("details > div:visible")).to_contain_text("Not quite.")
        getattr(quiz.locator(".right summary"), press)()
        expect(quiz.locator("details > div:visible")).to_contain_text("Right.")


def test_the_site_opens_on_the_front_page_and_the_phone_menu_leads_to_a_lesson(visit, site):
    with visit("index") as page:
        expect(page).to_have_url(f"{site}chapters/index.html")
        page.locator(".primary-toggle:visible").tap()
        page.locator("dialog[open] a[href='02-choosing-a-split.html']").tap()
        expect(page).to_have_url(f"{site}{LESSON}.html")


def test_the_drawer_of_sections_shuts_after_a_tap(visit):
    with visit(LESSON) as page:
        page.locator(".secondary-toggle:visible").tap()
        page.locator("dialog[open] a.nav-link").last.tap()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator("article h2").last).to_be_in_viewport()


def test_the_sidebar_shows_the_current_page_wherever_the_reader_came_from(visit, site):
    with visit(LESSON, **LAPTOP) as page:
        page.goto(f"{site}{PAGES[-1]}.html")
        expect(page.locator(".bd-docs-nav li.current > a")).to_be_in_viewport()


def test_a_figure_enlarges_at_a_tap_or_a_key(visit):
    with visit("chapters/07-post-pruning") as page:
        figure = page.locator("img.course-figure:visible").first
        enlarged = page.locator("dialog[open] img")
        figure.tap()
        assert enlarged.bounding_box()["width"] > int(figure.get_attribute("width"))
        page.get_by_role("button", name="Close").tap()
        expect(enlarged).to_have_count(0)
        figure.press("Enter")
        expect(enlarged).to_have_attribute("alt", figure.get_attribute("alt"))
        page.keyboard.press("Escape")
        expect(enlarged).to_have_count(0)


@pytest.mark.parametrize(
    ("device", "ask"), [(PHONE, "tap"), (DESKTOP, "hover"), (DESKTOP, "focus")]
)
def test_a_term_shows_its_definition_in_place_and_leads_to_its_entry(visit, device, ask):
    with visit(LESSON, **device) as page:
        getattr(page.locator(".course-term[href$='#term-entropy']").first, ask)()
        definition = page.locator(".course-definition:visible")
        expect(definition).to_be_in_viewport(ratio=1)
        opening_words = definition.inner_text()[:15]
        definition.get_by_role("link", name="Glossary").click()
        expect(page.locator("dt:target")).to_be_in_viewport()
        expect(page.locator("dt:target + dd")).to_contain_text(opening_words)


@pytest.mark.parametrize(
    ("query", "lesson"),
    [("gain ratio", "02"), ("ExtraTrees", "11"), ("learning rate", "12"), ("OOB", "0[89]")],
)
def test_search_leads_to_the_lesson_and_quotes_only_prose(visit, query, lesson):
    with visit(CONTENTS["root"], **DESKTOP) as page:
        page.locator(".search-button-field:visible").click()
        page.keyboard.type(query)
        page.keyboard.press("Enter")
        expect(page.locator(".search-summary")).to_contain_text("finished")
        page.wait_for_load_state("networkidle")
        results = page.eval_on_selector_all("ul.search a", "all => all.map((a) => a.href)")
        assert re.search(rf"chapters/{lesson}-\S+#", " ".join(results[:3]))
        excerpts = " ".join(page.locator("ul.search .context").all_text_contents())
        assert excerpts
        assert not re.findall(r"assert |\\|Not quite\.", excerpts)


def test_the_section_that_teaches_a_term_is_among_the_first_three_results(visit):
    first_three = """(query) => Search._performSearch(...Search._parseQuery(query))
      .slice(-3).map(([page, , anchor]) => `${page}.html${anchor}`)"""
    headings = parsed(BOOK / HTML / "chapters/glossary.html").select("dt[id^=term-]")
    assert headings
    with visit("search") as page:
        page.wait_for_function("Search.hasIndex()")
        for heading in headings:
            links = heading.find_next("dd").select(".course-taught a")
            sections = {f"chapters/{link['href']}" for link in links}
            for name in names_in(heading.text):
                assert sections & set(page.evaluate(first_three, name)), name


def test_a_lesson_downloads_as_its_notebook(visit):
    with visit(LESSON) as page:
        page.get_by_text("How to run this notebook").tap()
        with page.expect_download() as download:
            page.get_by_text("Download notebook").tap()
        expected = for_learner(read(BOOK / f"{LESSON}.ipynb"))
        assert read(download.value.path()).cells[1:] == expected.cells


def test_the_dark_theme_keeps_the_colours_of_figures(visit):
    with visit(LESSON, color_scheme="dark", **DESKTOP) as page:
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        expect(page.locator("img.course-figure").first).to_have_css("filter", "none")


def test_no_solution_is_published(site):
    assert not [path for path in (BOOK / HTML).rglob("*") if "solutions" in path.name]
