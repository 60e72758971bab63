"""`course build` and `course serve`, on small books."""

import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from forestcourse.cli import main
from forestcourse.lab.learner_notebook import for_learner
from forestcourse.notebooks import read
from forestcourse.website import building, outputs, printing, serving

OPENING = """\
# 1. Tiny

> **You will** see.
>
> **Core route.** On to [](02-left-out.ipynb), or [the next](02-left-out.ipynb).

The share is $p_k$.

> **Predict, then run.** Will it work?

## Bags (optional)

Rows are **out-of-bag**, as [Ho and others (1998)](references.md) and [Ho (1998)](references.md)
say. Use `plot_tree`, not scikit-learn's `plot_tree` and not `export_text`.
"""
LESSON = [
    OPENING,
    ("from forestcourse import quiz, show\nfrom forestlib import plot_tree", "imports"),
    ("print(6 * 7)", "answer"),
    ("import matplotlib.pyplot as plt\nshow(plt.figure(), alt='An empty figure')", "hide-input"),
    ("assert 6 * 7 == 42", "claim"),
    ("quiz('Which?', right={'This': 'Yes.'}, wrong={'That': 'No.'})", "quiz"),
]
BACK_MATTER = {
    "glossary": "# Glossary\n\nout of bag (OOB)\n: Missed by all $n$ draws.\\\n  <i>fora</i>\n",
    "references": "# References\n\nHo, T. (1998)\n: One.\n\n"
    "Ho, T., Li, A. and Ng, B. (1998)\n: Two.",
    "install": "# Installing\n",
    "api": "# API\n\nSee `plot_tree`.\n\n```{eval-rst}\n.. autofunction:: forestlib.plot_tree\n"
    ".. autofunction:: forestlib.export_text\n```\n",
}
COUNT_THE_RUN = "with open('../runs', 'a') as file:\n    file.write('.')"


def page(book, name="01-tiny"):
    return BeautifulSoup((book / f"_build/html/chapters/{name}.html").read_bytes(), "html.parser")


def links(tag, selector="a"):
    return {link.text: link["href"] for link in tag.select(selector)}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_pages(book, **pages):
    with (book / "_toc.yml").open("a") as contents:
        for name, text in pages.items():
            (book / f"chapters/{name}.md").write_text(text)
            contents.write(f"  - file: chapters/{name}\n")


@pytest.fixture(autouse=True)
def no_address(monkeypatch):
    monkeypatch.delenv("COURSE_REPOSITORY", raising=False)


@pytest.fixture(scope="module")
def book(make_book, write_notebook):
    book = make_book(*LESSON)
    write_notebook(book / "chapters/02-left-out.ipynb", "# 2. Left out", "raise ValueError")
    add_pages(book, **BACK_MATTER)
    sources = files(book)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_REPOSITORY", "https://github.com/OWNER/NAME.git")
        building.build(book)
    assert {path: path.read_bytes() for path in sources} == sources
    return book


def test_the_lesson_is_run_and_its_cells_are_folded(book):
    lesson = page(book)
    assert "Show the imports" in lesson.select_one(".tag_imports summary").text
    assert lesson.select_one(".course-answer .cell_output").text.strip() == "42"
    assert lesson.select_one(".tag_answer").text.strip() == "print(6 * 7)"
    assert lesson.select_one(".tag_hide-input details .cell_input")
    assert lesson.select_one(".tag_hide-input > .cell_output img")["alt"] == "An empty figure"
    assert "Tested" in lesson.select_one(".tag_claim details summary").text
    assert lesson.select(".tag_quiz .course-quiz")
    assert not lesson.select(".tag_quiz .cell_input")


def test_call_outs_optional_sections_and_the_route_are_marked(book):
    lesson = page(book)
    assert "Will it work?" in lesson.select_one("blockquote.course-predict").text
    assert lesson.select_one("section.course-optional h2").text.startswith("Bags (optional)")
    assert lesson.select_one("p.course-core").text.startswith("Core route.")
    assert list(links(page(book, "index"), "nav .course-core > a")) == ["1. Tiny"]


def test_a_link_to_a_lesson_that_the_contents_leave_out_becomes_its_words(book):
    route = page(book).select_one("p.course-core")
    assert route.text == "Core route. On to 2. Left out, or the next."
    assert not links(route)


def test_a_term_and_its_entry_link_to_each_other(book):
    assert links(page(book), ".course-term") == {"out-of-bag": "glossary.html#term-out-of-bag"}
    assert (
        page(book).select_one(".course-definition").text == r"Missed by all \(n\) draws. Glossary"
    )
    entry = page(book, "glossary").select_one("#term-out-of-bag + dd")
    assert links(entry) == {"1. Tiny › Bags (optional)": "01-tiny.html#bags-optional"}


def test_a_citation_lands_on_its_work(book):
    def work(citation):
        anchor = links(page(book))[citation].removeprefix("references.html")
        return page(book, "references").select_one(f"{anchor} + dd").text.strip()

    assert work("Ho (1998)") == "One."
    assert work("Ho and others (1998)") == "Two."


def test_names_link_to_the_api_where_they_mean_ours(book):
    sentence = page(book).select_one("#bags-optional > p")
    assert [name.parent.get("href") for name in sentence.select("code")] == [
        "api.html#forestlib.plot_tree",
        None,
        None,
    ]
    assert links(page(book), ".course-api a") == {"plot_tree": "api.html#forestlib.plot_tree"}
    assert links(page(book, "api"), "h1 + p a") == {"plot_tree": "#forestlib.plot_tree"}


def test_an_address_gives_buttons_and_notebooks_that_install_the_course(book):
    assert {
        "install.html",
        "../_sources/chapters/01-tiny.ipynb",
        "https://colab.research.google.com/github/OWNER/NAME/blob/colab/chapters/01-tiny.ipynb",
        "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/my-course/chapters/01-tiny.ipynb",
    } <= set(links(page(book), ".course-launch a").values())
    assert page(book).select("a[href='https://github.com/OWNER/NAME']")
    install, *cells = read(book / "_build/colab/chapters/01-tiny.ipynb").cells
    assert '"forestlib @ git+https://github.com/OWNER/NAME.git@main"' in install.source
    assert cells == for_learner(read(book / "chapters/01-tiny.ipynb")).cells


def test_a_downloaded_notebook_says_what_to_install_only_where_it_is_missing(book, monkeypatch):
    check = read(book / "_build/html/_sources/chapters/01-tiny.ipynb").cells[0].source
    exec(check, {})
    monkeypatch.setitem(sys.modules, "forestcourse", None)
    with pytest.raises(ModuleNotFoundError, match="not installed.*\n%pip install.*OWNER/NAME"):
        exec(check, {})


def test_the_pdf_has_every_page_the_figure_and_typeset_maths(book, browser_path):
    pdf = printing.print_book(book, browser_path).read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) >= 2 + len(BACK_MATTER)
    assert b"/Alt (An empty figure)" in pdf
    assert re.search(rb"/FontName /\w+\+MathJax", pdf)


@pytest.mark.parametrize("folder", ["chapters", "exercises", "library"])
def test_a_built_site_is_reused_only_while_its_sources_are_unchanged(book, monkeypatch, folder):
    monkeypatch.setattr(outputs, "PACKAGES", [book / "library"])
    (book / building.STAMP).write_text(building.fingerprint(book))
    assert building.is_current(book)
    (book / folder).mkdir(exist_ok=True)
    (book / folder / "new.txt").write_text("new")
    assert not building.is_current(book)
    (book / folder / "new.txt").unlink()


def test_outputs_are_kept_until_the_code_or_what_it_may_read_changes(make_book, monkeypatch):
    book = make_book("# 1. Tiny", "print(1)")
    monkeypatch.setattr(outputs, "PACKAGES", [book / "library"])
    (script,) = outputs.scripts_of(book / "chapters/01-tiny.ipynb", book)
    outputs.Outputs(book).fill(script)
    script.notebook.cells[0].source += "\n\nMore prose."
    assert outputs.Outputs(book).has(script)
    for name in ("library/deep/down.py", "chapters/table.csv"):
        (book / name).parent.mkdir(parents=True, exist_ok=True)
        (book / name).touch()
        assert not outputs.Outputs(book).has(script)
        (book / name).unlink()
    script.cells[0].source = "print(2)"
    assert not outputs.Outputs(book).has(script)


@pytest.mark.slow
def test_an_edit_reaches_every_page_and_a_failure_leaves_the_old_site(
    make_book, monkeypatch, capfd
):
    book = make_book("# 1. Tiny", COUNT_THE_RUN)
    add_pages(book, glossary=BACK_MATTER["glossary"])
    monkeypatch.chdir(book)

    def build_with(cell):
        notebook = read(book / "chapters/01-tiny.ipynb")
        notebook.cells[2:] = [cell]
        nbformat.write(notebook, book / "chapters/01-tiny.ipynb")
        return main(["build"])

    assert main(["build"]) == 0
    assert not page(book).select("a[href*='colab'], a[href*='binder']")
    assert build_with(nbformat.v4.new_markdown_cell("## Bags\n\nRows are **OOB**.")) == 0
    assert links(page(book, "glossary"), "dd a") == {"1. Tiny › Bags": "01-tiny.html#bags"}
    assert (book / "runs").read_text() == "."

    site = files(book / building.HTML)
    assert build_with(nbformat.v4.new_markdown_cell("See [this](missing.md).")) == 1
    assert "missing.md" in capfd.readouterr().err
    assert build_with(nbformat.v4.new_code_cell("assert 6 * 7 == 43")) == 1
    assert re.search(r"(?s)01-tiny.ipynb failed.*assert 6 \* 7 == 43", capfd.readouterr().err)
    assert files(book / building.HTML) == site
    assert not building.is_current(book)


@pytest.mark.slow
def test_a_warning_from_parsing_fails_every_build_until_it_is_fixed(make_book, monkeypatch):
    monkeypatch.chdir(make_book("# 1. Tiny\n\n#### Too deep"))
    assert main(["build"]) == 1
    assert main(["build"]) == 1


def test_without_openmp_there_is_a_book_whose_lesson_says_what_to_install(
    make_book, monkeypatch, tmp_path
):
    (tmp_path / "xgboost.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    book = make_book("# 1. Tiny\n\nThe prose.", "import xgboost")
    building.build(book)
    assert "brew install libomp" in page(book).select_one(".course-notice").text
    assert "The prose." in page(book).text
    assert not building.is_current(book)


@contextmanager
def course_serve(book):
    """Run the command, and give its lines of output and the address of the lesson."""
    script = "from forestcourse.cli import main; main(['serve', '--port', '0'])"
    command = [sys.executable, "-u", "-c", script]
    with subprocess.Popen(command, cwd=book, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            yield server.stdout, f"{address}chapters/01-tiny.html"
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_lesson_can_be_read_while_it_runs_and_then_gets_its_outputs(make_book, browser_path):
    wait = "import os, time\nwhile not os.path.exists('../go'):\n    time.sleep(0.1)\nprint(6 * 7)"
    book = make_book("# 1. Tiny\n\nThe prose.", wait)
    with course_serve(book) as (_, lesson), sync_playwright() as playwright:
        reader = playwright.chromium.launch(executable_path=browser_path).new_page()
        reader.set_default_timeout(300_000)
        try:
            reader.goto(lesson)
            reader.wait_for_selector(".course-waiting")
            assert "The prose." in reader.inner_text("article")
        finally:
            (book / "go").touch()
        assert reader.inner_text(".cell_output").strip() == "42"
        assert not reader.locator(".course-waiting").count()


@pytest.mark.slow
def test_a_lesson_that_fails_in_the_first_build_does_not_take_the_book_away(make_book):
    with course_serve(make_book("# 1. Tiny\n\nThe prose.", "1 / 0")) as (output, lesson):
        assert "A draft with the lessons that ran is still being served.\n" in output
        assert "The prose." in fetch(lesson)


def fetch(address):
    try:
        return urlopen(address).read().decode()
    except HTTPError as reply:
        return reply.read().decode()


def test_the_server_gives_a_notice_then_the_draft_then_the_site(tmp_path):
    with serving.served(tmp_path / "site", draft=tmp_path / "draft") as address:
        assert "on its way" in fetch(address)
        for name in ("draft", "site"):
            (tmp_path / name).mkdir()
            (tmp_path / name / "index.html").write_text(name)
            assert fetch(address) == name


def test_the_server_is_on_loopback_and_a_busy_port_is_explained(book, monkeypatch, capsys):
    monkeypatch.chdir(book / "chapters")
    with serving.served(book) as address:
        port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", address)[1]
        assert main(["serve", "--port", port]) == 1
    assert "--port" in capsys.readouterr().err


def test_outside_a_book_the_command_says_how_to_get_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 1
    assert "course init" in capsys.readouterr().err


def test_a_missing_browser_is_reported_before_the_build(make_book, monkeypatch, capsys):
    book = make_book("# 1. Tiny")
    monkeypatch.chdir(book)
    monkeypatch.setenv("COURSE_BROWSER", str(book / "absent"))
    assert main(["build", "--pdf"]) == 1
    assert "COURSE_BROWSER" in capsys.readouterr().err
    assert not (book / "_build").exists()
