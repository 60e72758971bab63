"""The Gradescope zip and the container's isolation, run from the files that they are given."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from forestcourse.cli import main
from forestcourse.grader.elsewhere import autograder
from forestcourse.grader.run.sandbox import unconfined


@pytest.fixture(scope="module")
def archive(tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    command = [
        "gradescope",
        "tiny",
        "--assignments",
        tiny.folder,
        "--out",
        path,
        "--seed",
        "sesame",
    ]
    assert main(list(map(str, command))) == 0
    return path


def test_the_zip_is_as_gradescope_wants_it_and_holds_no_solution(archive):
    with zipfile.ZipFile(archive) as content:
        for script in ("setup.sh", "run_autograder"):
            assert content.read(script).startswith(b"#!") and b"\r" not in content.read(script)
            assert content.getinfo(script).external_attr >> 16 & 0o100
        assert b"scikit-learn==" in content.read("requirements.txt")
        texts = [content.read(name) for name in content.namelist() if not name.endswith(".whl")]
    assert not any(b"reference_total" in text or b"sesame" in text for text in texts)


@pytest.fixture
def submit(tiny, archive, tmp_path):
    def submit(files):
        shutil.unpack_archive(archive, tmp_path / "source")
        tiny.write(tmp_path / "submission", files)
        autograder.main(tmp_path, lambda private, cache: unconfined())
        return json.loads((tmp_path / "results/results.json").read_bytes())

    return submit


def test_private_inputs_are_hidden_until_the_grades_are_published(tiny, submit, tmp_path):
    work = tiny.notebook(mean="from helpers import mean")
    results = submit({"a.ipynb": work, "helpers.py": b"def mean(x): return sum(x)"})
    shown, *hidden = results["tests"]
    assert results["score"] == 6 and [test["score"] for test in hidden] == [0, 2, 4]
    assert {test["visibility"] for test in hidden} == {"after_published"}
    assert "Divide by the length." in shown["output"] and "score" not in shown
    inputs = hidden[0]["output"].splitlines()[1].strip()
    assert inputs.startswith("Input") and inputs not in shown["output"] + results["output"]

    source = tmp_path / "submission"
    options = ["--no-sandbox", "--seed", "sesame", "--student", "ana"]
    assert tiny.grade(source, tmp_path / "out", *options) == 0
    at_home = json.loads((tmp_path / "out/gradescope/ana/tiny/results.json").read_bytes())
    assert at_home["tests"] == hidden


@pytest.mark.parametrize(
    ("names", "told"),
    [
        (["other"], "Hand in your notebook for tiny"),
        (["cut"], "cut short"),
        (["whole", "again"], "Hand in one notebook"),
    ],
)
def test_work_that_cannot_be_marked_is_told_what_to_do(tiny, submit, names, told):
    other = tiny.file(['check = Checker("01-impurity", format=1)'])
    kinds = {"other": other, "cut": tiny.notebook()[:99]}
    results = submit({f"{name}.ipynb": kinds.get(name, tiny.notebook()) for name in names})
    assert results["output"].startswith("NOT MARKED") and told in results["output"]


@pytest.fixture
def machine():
    """A folder that any user can enter, and a way to run the system's Python with a wheel there."""
    python = Path(f"/usr/bin/python{sys.version_info.major}.{sys.version_info.minor}")
    libraries = Path(sysconfig.get_path("purelib"))
    is_open = all(folder.stat().st_mode & 0o001 for folder in libraries.parents)
    if sys.platform != "linux" or os.geteuid() or not (python.exists() and is_open):
        pytest.skip("needs root, and a Python and libraries that other users can run")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)

        def run(*arguments):
            environment = {"PYTHONPATH": f"{folder / 'installed'}:{libraries}"}
            command = [python, *arguments]
            return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)

        yield folder, run


def install(recipe, folder):
    (wheel,) = recipe.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "installed")


@pytest.mark.slow
def test_on_gradescope_a_submission_can_reach_neither_keys_nor_results(tiny, archive, machine):
    folder, run = machine
    root = folder / "autograder"
    shutil.unpack_archive(archive, root / "source")
    install(root / "source", folder)
    looks = f"""import os
if os.getuid() and not os.access({str(root / "source/grading.json")!r}, os.R_OK):
    mean = np.mean"""
    tiny.write(root, {"submission/a.ipynb": tiny.notebook(mean=looks)})
    command = ["-m", "forestcourse.grader.elsewhere.autograder", root]
    assert "submissions could read" in run(*command).stderr
    root.chmod(0o700)  # as run_autograder does
    assert run(*command).returncode == 0
    assert json.loads((root / "results/results.json").read_bytes())["score"] == 7


@pytest.mark.slow
def test_in_a_container_submissions_are_kept_apart(tiny, machine):
    folder, run = machine
    assert main(["container", str(folder / "recipe")]) == 0
    install(folder / "recipe", folder)
    (folder / "installed/forestcourse/book/exercises/solutions").chmod(0o700)  # as setup.sh does
    course = folder / "course" / "files"
    shutil.copytree(tiny.folder, course / "mine")
    left = f"/tmp/{folder.name}-left"
    actions = {
        "solution": f"open({str(course / 'mine/solutions/tiny.ipynb')!r})",
        "neighbour": f"open({str(course / 'in/scratch/a.ipynb')!r})",
        "results": f"open({str(course / 'out/grades.csv')!r}, 'w')",
        "scratch": f"open('mine.txt', 'w') and open({left!r}, 'w')",
    }
    for name, action in actions.items():
        work = tiny.notebook(mean=f"if {action}:\n    mean = np.mean")
        tiny.write(course, {f"in/{name}/a.ipynb": work})
    script = "from forestcourse.cli import main; raise SystemExit(main())"
    command = ["-c", script, "grade", course / "in", "--out", course / "out", "--in-container"]
    command += ["--assignments", course / "mine"]
    assert "submissions could read" in run(*command).stderr
    course.parent.chmod(0o700)  # as the Dockerfile does
    assert run(*command).returncode == 0
    assert tiny.scores(course / "out") == dict.fromkeys(actions, "6") | {"scratch": "7"}
    assert not Path(left).exists()
