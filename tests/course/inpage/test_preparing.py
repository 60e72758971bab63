"""What the build works out for the page, and what it does when the runtime cannot be fetched."""

import shutil
import sys
import zipfile
from io import BytesIO

import pytest

from forestcourse.errors import CourseError
from forestcourse.notebooks import read
from forestcourse.website.building import build, is_current
from forestcourse.website.inpage import runtime as fetching
from forestcourse.website.inpage.assignments import key_path, read_assignment
from forestcourse.website.inpage.files import page_files
from forestcourse.website.inpage.needs import missing_packages, needs_of_cells
from forestcourse.website.inpage.python.uploads import sort_cells
from forestcourse.website.inpage.roles import role_of
from forestcourse.workspace import BOOK


def test_the_nine_need_only_numpy_and_every_task_has_a_cell(each_of_nine):
    assignment = read_assignment(BOOK / f"exercises/{each_of_nine}.ipynb")
    assert assignment.needs == []
    tasks = [cell.task for cell in assignment.cells if cell.task]
    assert sorted(tasks) == sorted(task.name for task in assignment.key.tasks)


@pytest.mark.parametrize(
    ("source", "role"),
    [
        ("check()", "total"),
        ("check('gini')  # marks it", "check"),
        ("check('gini')\ncheck.hint('gini', 2)", "check"),
        ("if check.passed('gini'):\n    print(1)", "experiment"),
        ("needed = ['gini']\nif check.passed(*needed):\n    print(1)", "experiment"),
        ("x = 1\ncheck('gini')", "given"),
        ("def gini(:", "given"),
        ("# only a comment", "given"),
    ],
)
def test_roles(source, role):
    assert role_of(source) == role


def test_needs_pass_through_names_from_cells_above():
    cells = [
        "import json, numpy as np\nfrom forestcourse.grader import Checker",
        "if True:\n    import matplotlib.pyplot as plt\n    from sklearn import tree",
        "def draw():\n    plt.plot([1])",
        "tree = np.ones(3)\nprint(tree)",
    ]
    both = {"matplotlib", "scikit-learn"}
    assert needs_of_cells(cells) == [set(), both, both, set()]


def test_uploaded_cells_are_sorted_without_losing_any_work():
    book = [
        {"source": "import numpy as np", "task": None},
        {"source": "def gini(y):\n    raise NotImplementedError", "task": "gini"},
        {"source": "def gain(y):\n    raise NotImplementedError", "task": "gain"},
    ]
    both = "def gini(y): return 0\ndef gain(y): return 1"
    uploaded = [book[0]["source"], "import math", both, "check('gini')", " ", "gain = abs"]
    assert sort_cells(uploaded, book) == {
        "tasks": {"gini": "# See the cell of gain.", "gain": f"{both}\n\n\ngain = abs"},
        "extras": ["import math"],
    }
    assert sort_cells([cell["source"] for cell in book], book) == {"tasks": {}, "extras": []}


def test_the_page_gets_practice_keys_and_no_file_of_solutions():
    files = page_files([key_path(BOOK / "exercises/01-impurity.ipynb")])
    names = zipfile.ZipFile(BytesIO(files["course.zip"])).namelist()
    assert [name for name in names if not name.endswith(".py")] == ["checks/01-impurity.json"]
    assert not [name for name in names if "solution" in name]


def use_empty_cache(monkeypatch, folder):
    if sys.platform != "linux":
        pytest.skip("The cache folder is moved in Linux's way.")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))


def go_offline(monkeypatch, folder):
    use_empty_cache(monkeypatch, folder)
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(folder / "npm"))


@pytest.mark.slow
def test_without_a_network_the_book_is_whole_and_says_so(write_book, tmp_path, monkeypatch):
    go_offline(monkeypatch, tmp_path)
    book = write_book(["01-impurity"])
    html = build(book)
    for page in ("exercises/01-impurity.html", "chapters/01-tiny.html"):
        assert "could not be fetched" in (html / page).read_text("utf-8")
    assert "share 0.75" in (html / "chapters/01-tiny.html").read_text("utf-8")
    assert not list(tmp_path.glob("forestcourse/*"))


@pytest.mark.slow
def test_the_next_build_fetches_what_the_last_could_not(runtime, write_book, tmp_path, monkeypatch):
    book = write_book(["01-impurity"])
    with monkeypatch.context() as offline:
        go_offline(offline, tmp_path)
        build(book)
        assert not is_current(book)
    page = (build(book) / "exercises/01-impurity.html").read_text("utf-8")
    assert runtime.name in page
    assert "could not be fetched" not in page


@pytest.mark.slow
def test_a_package_with_another_hash_is_refused(runtime, tmp_path, monkeypatch):
    use_empty_cache(monkeypatch, tmp_path)
    packages = shutil.copytree(fetching.PACKAGES, tmp_path / "packages")
    pin = (packages / "numpy.txt").read_text().strip()
    (packages / "numpy.txt").write_text(pin[:-64] + "0" * 64)
    monkeypatch.setattr(fetching, "PACKAGES", packages)
    with pytest.raises(CourseError, match="(?i)hash"):
        fetching.fetch_runtime()
    assert not fetching.cached_runtime().exists()


def test_the_lessons_try_it_cells_can_run_in_the_page():
    for path in sorted(BOOK.glob("chapters/*.ipynb")):
        for cell in read(path).cells:
            if "try-it" in cell.metadata.get("tags", []):
                assert missing_packages(cell.source) == set(), path.name
                exec(cell.source, {})  # with no name from the cells above
