"""The whole book in a real browser, served under a sub-path, on a phone unless stated."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from urllib.parse import unquote, urldefrag

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from forestcourse.notebooks import read
from forestcourse.website.building import HTML, build_if_changed
from forestcourse.website.printing import served
from forestcourse.workspace import BOOK

CONTENTS = yaml.safe_load((BOOK / "_toc.yml").read_bytes())
PAGES = [CONTENTS["root"]] + [
    page["file"] for part in CONTENTS["parts"] for page in part["chapters"]
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
DESKTOP = {"viewport": {"width": 1400, "height": 900}}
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

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def site(browser_path):
    # In a process of its own, because Sphinx takes over logging and docutils for good.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(build_if_changed, BOOK).result()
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
            page.goto(f"{site}{name}.html")
            page.wait_for_function("window.MathJax?.startup?.promise?.then(() => true)")
            yield page
            page.close()
            assert not faults

        yield open_page


@cache
def ids_in(path):
    return {tag["id"] for tag in BeautifulSoup(path.read_bytes(), "html.parser").select("[id]")}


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

        page.eval_on_selector_all("article details", "all => all.forEach((d) => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        # The theme cuts off what is too wide for the article, where no scrolling can reach it.
        assert page.eval_on_selector("article", "a => a.scrollWidth - a.clientWidth") <= 1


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


def test_search_finds_a_lesson(visit):
    with visit(CONTENTS["root"], **DESKTOP) as page:
        page.locator(".search-button-field:visible").click()
        page.keyboard.type("entropy")
        page.keyboard.press("Enter")
        expect(page.locator("ul.search a[href*='02-choosing-a-split']").first).to_be_visible()


def test_a_lesson_downloads_as_its_notebook(visit):
    with visit(LESSON) as page:
        page.get_by_text("How to run this notebook").tap()
        with page.expect_download() as download:
            page.get_by_text("Download notebook").tap()
        assert read(download.value.path()).cells[1:] == read(BOOK / f"{LESSON}.ipynb").cells


def test_the_dark_theme_keeps_the_colours_of_figures(visit):
    with visit(LESSON, color_scheme="dark", **DESKTOP) as page:
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        expect(page.locator("img.course-figure").first).to_have_css("filter", "none")


def test_no_solution_is_published(site):
    assert not [path for path in (BOOK / HTML).rglob("*") if "solutions" in path.name]
