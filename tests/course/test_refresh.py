"""`course refresh` and nbval agree on what is stored and what is compared."""

import shutil
import subprocess
import sys

import pytest

from forestcourse.cli import main
from forestcourse.notebooks import read
from forestcourse.workspace import BOOK

RICH = "display({'text/plain': 'seven', 'text/html': str(time.time())}, raw=True)"


def test_refresh_is_repeatable_and_nbval_notices_a_changed_result(tmp_path, write_notebook):
    cells = [
        "import time, library\nprint(library.VALUE)",
        RICH,
        ("print(time.time())", "nbval-ignore-output"),
    ]
    path = write_notebook(tmp_path / "lesson.ipynb", "# Árvores", *cells)
    (tmp_path / "library.py").write_text("VALUE = 7")
    assert main(["refresh", str(path)]) == 0
    first = path.read_bytes()
    assert main(["refresh", str(path)]) == 0
    assert path.read_bytes() == first
    printed, rich, timing = (cell.outputs for cell in read(path).cells[1:])
    assert (printed[0].text, rich[0].data, timing) == ("7\n", {"text/plain": "seven"}, [])

    (tmp_path / "library.py").write_text("VALUE = 700")
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(BOOK / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "-n0", path.name]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "FAILED lesson.ipynb::Cell 0" in report
    assert "1 failed, 2 passed" in report


def test_a_notebook_that_fails_is_reported_and_left_alone(tmp_path, write_notebook, capsys):
    path = write_notebook(tmp_path / "lesson.ipynb", "# Broken", "1 / 0")
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [None, b"", b"[]", b"{}", b'{"nbformat": 4}', b"\xff\xfe"])
def test_a_file_that_is_no_notebook_is_named(tmp_path, capsys, content):
    path = tmp_path / "lesson.ipynb"
    if content is not None:
        path.write_bytes(content)
    assert main(["refresh", str(path)]) == 1
    assert f"Cannot read {path}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("meanwhile", "left"),
    [
        ("path.write_text(path.read_text().replace('1 + ' + '1', '2 + 2'))", "2 + 2"),
        ("path.write_text('half sav')", "half sav"),
        ("path.rename('moved.ipynb')", None),
    ],
)
def test_code_changed_during_a_refresh_is_left_as_saved(
    tmp_path, write_notebook, capsys, meanwhile, left
):
    edits = f"import pathlib\npath = pathlib.Path('lesson.ipynb')\n{meanwhile}"
    path = write_notebook(tmp_path / "lesson.ipynb", "# Draft", "1 + 1", edits)
    assert main(["refresh", str(path)]) == 1
    assert f"left as saved: {path}" in capsys.readouterr().err
    if left is None:
        assert not path.exists()
    else:
        assert left in path.read_text()
        assert "execute_result" not in path.read_text()
