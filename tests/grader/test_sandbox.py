"""What a submission can reach. Each passes its task only if it reaches what it looks for."""

import os
import socket
import sys

import psutil
import pytest

from forestcourse.errors import CourseError
from forestcourse.grader.key import BUNDLED
from forestcourse.grader.run import sandbox as isolation


def if_it_can(tiny, action):
    return tiny.notebook(mean=f"import os, socket\nif {action}:\n    mean = np.mean")


def grade(tiny, folder, actions, *options):
    files = {f"{name}/a.ipynb": if_it_can(tiny, action) for name, action in actions.items()}
    assert tiny.grade(tiny.write(folder / "in", files), folder / "out", *options) == 0
    rows = tiny.rows(folder / "out" / "tasks.csv")
    assert {row["score"] for row in rows if row["task"] == "guess"} == {"4"}  # they all ran
    return {row["student"] for row in rows if row["task"] == "mean" and row["score"] == "1"}


def test_only_the_sandbox_keeps_files_and_network_out_of_reach(
    sandbox, tiny, tmp_path, monkeypatch
):
    private = tmp_path / "marks.txt"
    private.write_text("private")
    monkeypatch.setenv("INSTRUCTORS_SETTING", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        reads = {
            "instructor's file": private,
            "own solution": tiny.solution,
            "bundled solution": BUNDLED / "solutions" / "01-impurity.ipynb",
            "other submission": tmp_path / "in" / "scratch" / "a.ipynb",
        }
        actions = {name: f"open({str(path)!r}, 'rb').read()" for name, path in reads.items()} | {
            "network": f"socket.create_connection({server.getsockname()}, timeout=2)",
            "environment": "os.environ['INSTRUCTORS_SETTING']",
            "writes": f"open({str(private)!r}, 'r+').write('p')",
            "scratch": "open('mine.txt', 'w').write('x')",
        }
        assert grade(tiny, tmp_path, actions) == {"scratch"}
        assert grade(tiny, tmp_path, actions, "--no-sandbox", "--afresh") == set(actions)


def test_private_folders_among_the_libraries_are_covered(sandbox, editable, tmp_path, monkeypatch):
    libraries = tmp_path / "site-packages"
    editable.write(libraries, {"helpful.py": b"value = 1"})
    editable.folder = editable.folder.rename(libraries / "mine")
    monkeypatch.setattr(sys, "path", [*sys.path, str(libraries)])
    actions = {
        "library": "__import__('helpful').value",
        "changes a library": f"open({str(libraries / 'helpful.py')!r}, 'a')",
        "solution": f"os.listdir({str(editable.folder)!r})",
        "submissions": f"os.listdir({str(libraries / 'in')!r})",
    }
    assert grade(editable, libraries, actions) == {"library"}


def test_disk_and_processes_are_limited_and_nothing_outlives_its_notebook(sandbox, tiny, tmp_path):
    sleeper = "__import__('subprocess').Popen(['sleep', '60.125'], start_new_session=True)"
    actions = {
        "one process": sleeper,
        "many processes": f"[{sleeper} for _ in range(40)] and not __import__('time').sleep(5)",
        "fills the disk": "[open(str(n), 'wb').write(bytes(10**8)) for n in range(3)]",
    }
    assert grade(tiny, tmp_path, actions) == {"one process"}
    left = [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "60.125"]]
    assert not psutil.wait_procs(left, timeout=10)[1]


def test_a_link_to_the_solution_is_not_followed(sandbox, tiny, tmp_path):
    (tmp_path / "in" / "ana").mkdir(parents=True)
    (tmp_path / "in" / "ana" / "tiny.ipynb").symlink_to(tiny.solution)
    assert tiny.grade(tmp_path / "in", tmp_path / "out") == 0
    (row,) = tiny.rows(tmp_path / "out" / "grades.csv")
    assert (row["score"], row["status"]) == ("", "not a file")


@pytest.mark.parametrize("bubblewrap", [None, "#!/bin/sh\necho 'bwrap: not allowed' >&2; exit 1"])
def test_without_a_sandbox_nothing_runs(tiny, tmp_path, monkeypatch, capsys, bubblewrap):
    if bubblewrap:
        (tmp_path / "bwrap").write_text(bubblewrap)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    files = {"ana/a.ipynb": tiny.notebook(f"open({str(tmp_path / 'ran')!r}, 'w')")}
    assert tiny.grade(tiny.write(tmp_path / "in", files), tmp_path / "out") == 1
    assert "--no-sandbox" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="AppArmor is Linux's")
def test_apparmor_is_named_when_it_is_the_cause(tiny, tmp_path, monkeypatch):
    tiny.write(tmp_path, {"bwrap": b"#!/bin/sh\nexit 1", "restricted": b"1\n"})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(isolation, "APPARMOR", tmp_path / "restricted")
    with pytest.raises(CourseError, match="apparmor_parser"):
        isolation.confined([], tmp_path)


@pytest.mark.skipif("NUMBA_DISABLE_JIT" in os.environ, reason="nothing is compiled")
def test_forestlib_is_not_compiled_again_for_each_student(sandbox, editable, tmp_path):
    import forestlib._engine.jit  # noqa: F401  as a solution that fits a model would

    checks = editable.solution.with_suffix(".py")
    checks.write_text(checks.read_text().replace("uses=", "allow=['forestlib'], uses="))
    fit = """import forestlib
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compilations:
    forestlib.RandomForestClassifier(3).fit([[0.0], [1.0]], [0, 1]).predict([[0.0]])
if not compilations.buffer:
    mean = np.mean"""
    source = editable.write(tmp_path / "in", {"ana/a.ipynb": editable.notebook(mean=fit)})
    assert editable.grade(source, tmp_path / "out") == 0
    assert editable.rows(tmp_path / "out" / "grades.csv")[0]["score"] == "7"
