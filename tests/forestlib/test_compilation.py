"""The kernels as plain Python, after an edit, and with nowhere to keep them."""

import shutil
from pathlib import Path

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


def test_plain_python_grows_the_same_trees(capsys):
    exec(PRINT_TREES, {})
    compiled = capsys.readouterr().out
    assert python("-c", PRINT_TREES, cwd=HERE.parents[1], NUMBA_DISABLE_JIT="1") == compiled


ASK = "from forestlib.caller import ask; print(ask(), len(ask.stats.cache_hits))"
CALLEE = "from forestlib._engine.jit import step\n@step\ndef answer():\n    return {}\n"
CALLER = """
from forestlib._engine.jit import kernel
from forestlib.growth.callee import answer
@kernel
def ask():
    return answer()
"""


def small_package(folder):
    """A copy of forestlib that imports no more than one kernel and its step."""
    package = folder / "forestlib"
    ignored = shutil.ignore_patterns("__pycache__", "*.gz")
    shutil.copytree(Path(forestlib.__file__).parent, package, ignore=ignored)
    (package / "__init__.py").write_text("")
    (package / "caller.py").write_text(CALLER)
    (package / "growth" / "callee.py").write_text(CALLEE.format(1))
    return package


def test_an_edit_in_any_folder_takes_effect_and_compiling_is_announced(tmp_path):
    package = small_package(tmp_path)
    script = "import sys; sys.stderr = sys.stdout; " + ASK
    printed = []
    for number in (1, 1, 22):
        (package / "growth" / "callee.py").write_text(CALLEE.format(number))
        output = python("-c", script, cwd=tmp_path, NUMBA_DISABLE_JIT="0", FORESTLIB_QUIET="")
        printed.append(["is compiling" in output, *output.split()[-2:]])
    assert printed == [[True, "1", "0"], [False, "1", "1"], [True, "22", "0"]]


def test_compiling_leaves_the_garbage_collector_as_it_was(tmp_path):
    small_package(tmp_path)
    script = f"import gc; gc.set_threshold(123, 4, 5); {ASK}; print(*gc.get_threshold())"
    output = python("-c", script, cwd=tmp_path, NUMBA_DISABLE_JIT="0")
    assert output.split() == ["1", "0", "123", "4", "5"]


def test_it_runs_with_no_folder_to_write_to(tmp_path):
    # A file in a folder's place stops even the superuser.
    (small_package(tmp_path) / "__pycache__").write_text("")
    blocked = tmp_path / "home"
    blocked.write_text("")
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "cache"))
    script = ASK + "; print(ask.stats.cache_path)"
    output = python("-c", script, cwd=tmp_path, NUMBA_DISABLE_JIT="0", **homes)
    assert output.split() == ["1", "0", "None"]
