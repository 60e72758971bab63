"""The kernels as plain Python, with bounds checking, and after an edit."""

import shutil
from pathlib import Path

import pytest

import forestlib

from .kit import python

HERE = Path(__file__).parent
PRINT_TREES = """
from tests.forestlib.kit import BINARY, build, mixed_table, trees_of

for kind in BINARY:
    model = build(kind, n_estimators=2, max_iter=2, min_samples_leaf=3).fit(*mixed_table(kind))
    for tree in trees_of(model):
        print(*tree.feature, *tree.threshold, *tree.listed, *tree.value.round(9).flat)
"""


@pytest.mark.parametrize("switch", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def test_the_kernels_tests_pass_with(switch):
    files = [
        path for path in HERE.glob("test_*.py") if "mark." + "kernel" in path.read_text("utf-8")
    ]
    options = ["-q", "-m", "kernel", "-p", "no:cacheprovider", "-W", "error::RuntimeWarning"]
    assert " passed" in python("-m", "pytest", *options, *files, **{switch: "1"})


def test_plain_python_grows_the_same_trees(capsys):
    exec(PRINT_TREES, {})
    compiled = capsys.readouterr().out
    assert python("-c", PRINT_TREES, cwd=HERE.parents[1], NUMBA_DISABLE_JIT="1") == compiled


def test_editing_a_callee_in_another_file_takes_effect_on_the_next_run(tmp_path):
    package = tmp_path / "forestlib"
    ignored = shutil.ignore_patterns("__pycache__", "*.gz")
    shutil.copytree(Path(forestlib.__file__).parent, package, ignore=ignored)
    (package / "__init__.py").write_text("")  # import no more than the two files below need
    callee = "def answer():\n    return {}\n"
    (package / "caller.py").write_text(
        "from forestlib.callee import answer\nfrom forestlib._engine.jit import kernel\n"
        "@kernel\ndef ask():\n    return answer()\n"
    )
    script = "from forestlib.caller import ask; print(ask(), len(ask.stats.cache_hits))"
    printed = []
    for number in (1, 1, 22):
        (package / "callee.py").write_text(callee.format(number))
        printed.append(python("-c", script, cwd=tmp_path, NUMBA_DISABLE_JIT="0").split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]
