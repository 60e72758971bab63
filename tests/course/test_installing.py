"""`course init`, from the checkout and from a wheel."""

import os
import re
import subprocess
import sys
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from forestcourse.cli import main
from forestcourse.lab.learner_notebook import for_learner
from forestcourse.notebooks import parse
from forestcourse.workspace import BOOK


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_wheel_copies_out_all_that_the_book_needs_and_no_solution(tmp_path):
    (wheel,) = WheelBuilder(str(BOOK)).build(directory=str(tmp_path), versions=["standard"])
    ZipFile(wheel).extractall(tmp_path / "installed")
    script = (
        "from forestcourse import cli, workspace;"
        "assert 'installed' in workspace.BOOK.parts;"
        "raise SystemExit(cli.main(['init', 'meu curso é aqui']))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)

    expected = {name: (BOOK / name).read_bytes() for name in ("_config.yml", "_toc.yml")}
    for folder in ("chapters", "exercises"):
        expected |= {
            f"{folder}/{name}": content
            for name, content in files(BOOK / folder).items()
            if not name.startswith(("solutions/", ".", "__pycache__"))
        }
    copied = files(tmp_path / "meu curso é aqui")
    assert {name for name in copied if not name.startswith(".course/")} == {*expected, "Welcome.md"}
    for name, content in expected.items():
        if name.endswith(".ipynb"):
            assert parse(copied[name], name) == for_learner(parse(content, name))
        else:
            assert copied[name] == content

    links = re.findall(r"\]\((.+?)\)", copied["Welcome.md"].decode())
    assert {name for name in expected if name.endswith(".ipynb")} <= set(links) <= set(expected)


def test_init_again_restores_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "exercises/01-impurity.ipynb").write_text("my work")
    before = files(tmp_path)
    (tmp_path / "_toc.yml").unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert files(tmp_path) == before
    assert "Copied 1 " in capsys.readouterr().out


def test_init_onto_a_file_is_an_error(tmp_path, capsys):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    assert main(["init", str(notes)]) == 1
    assert "notes" in capsys.readouterr().err
    assert notes.read_text() == "mine"
