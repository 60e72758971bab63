"""Print the built site as one PDF, with a Chromium browser that is already on the computer."""

import os
import shutil
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.website.building import HTML
from forestcourse.website.serving import served

PDF = Path("_build/book.pdf")
BROWSERS = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
]
TEXT_WIDTH = 820  # in CSS pixels: A4, within the margins and at the scale used below
PAGE_NUMBER = '<p class="pageNumber" style="width:100%;text-align:center;font-size:9px"></p>'


def find_browser() -> str:
    """The path of Chromium, Chrome or Edge, or of the browser that COURSE_BROWSER names."""
    chosen = os.environ.get("COURSE_BROWSER")
    for name in [chosen] if chosen else BROWSERS:
        if path := shutil.which(name):
            return path
    raise CourseError(
        f"Cannot find {chosen or 'Chromium, Chrome or Edge'}. "
        "Install a browser, or set COURSE_BROWSER to its path."
    )


def print_book(book: Path, browser: str) -> Path:
    """Join the pages of the built site, print them and return the PDF's path."""
    from playwright.sync_api import sync_playwright

    with served(book / HTML) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.set_viewport_size({"width": TEXT_WIDTH, "height": 1000})
        page.emulate_media(media="print", color_scheme="light")
        page.set_default_timeout(0)
        page.goto(f"{address}chapters/index.html")
        page.evaluate(Path(__file__).with_name("join-pages.js").read_text(encoding="utf-8"))
        page.pdf(
            path=book / PDF,
            format="A4",
            scale=0.8,  # so that a line of 100 characters fits
            margin={"top": "18mm", "bottom": "20mm", "left": "18mm", "right": "18mm"},
            print_background=True,
            display_header_footer=True,
            header_template="<p></p>",
            footer_template=PAGE_NUMBER,
            outline=True,
            tagged=True,
        )
    return book / PDF
