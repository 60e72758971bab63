"""The same work gets the same marks, whatever else the machine is doing."""

import json
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from forestcourse.errors import CourseError
from forestcourse.grader.author.recording import record
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.classroom.batch import what_is_absent
from forestcourse.grader.mark.text_report import in_full
from forestcourse.grader.run import companions
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.sandbox import Launch, unconfined
from forestcourse.grader.run.session import mark_notebook
from forestcourse.grader.run.timelimit import OutOfTime, within

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


@pytest.fixture(scope="module")
def mark(tiny):
    key = record(load_assignment(tiny.solution), "seed")

    def mark(*extra, files=(), launch=None, seconds=5, **changed):
        cells = tiny.cells(*extra, **changed)
        nearby = {name: text.encode for name, text in dict(files).items()}
        conditions = Conditions(launch or unconfined(), seconds, 2**31)
        return mark_notebook(cells, key, conditions, companions.gather(cells, nearby))

    return mark


def scores(marks):
    return [mark.score for mark in marks]


SWALLOWERS = {
    "pass": "while True:\n try:\n  while True: pass\n except: pass",
    "continue": "while True:\n try: sum(range(10**5))\n except BaseException as e: continue",
    "nested": "while True:\n try:\n  while True:\n   try:\n    while True: pass\n"
    "   except: pass\n except: pass",
    "called": "def f():\n try:\n  while True: pass\n except: return\n"
    "while True:\n try: f()\n except: pass",
    "asleep": "import time\nwhile True:\n try: time.sleep(0.05)\n except: pass",
}


@pytest.mark.parametrize("name", SWALLOWERS)
def test_a_loop_that_swallows_errors_is_stopped(name):
    outcome = []

    def run():
        with pytest.raises(OutOfTime):
            within(0.02, lambda: exec(SWALLOWERS[name], {}))
        outcome.append((within(5, lambda: "next"), sys.gettrace()))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(60)
    assert outcome == [("next", None)]


def test_time_without_a_processor_is_not_counted():
    assert within(0.3, lambda: [time.sleep(0.1) for _ in range(6)]) == [None] * 6


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to one core")
def test_right_work_passes_on_a_busy_machine(mark):
    slow = """import time
def mean(x):
    start = time.process_time()
    while len(x) == 9 and time.process_time() < start + 0.5: pass
    return sum(x) / len(x)"""
    me = psutil.Process()
    cores = me.cpu_affinity()
    me.cpu_affinity(cores[:1])
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(10)]
    try:
        assert mark(mean=slow, spread="")[0].score == 1
    finally:
        me.cpu_affinity(cores)
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_statement_that_only_sleeps_is_left_out(mark):
    assert scores(mark("import time; time.sleep(10**6)", seconds=1)) == [1, 2, 4]


def test_code_with_no_seed_gives_the_same_result_each_time(mark):
    unseeded = """import os, random, uuid
from joblib import Parallel, delayed
early = np.random.default_rng()
def mean(x):
    random.seed()
    draws = [early.random(), np.random.rand(), np.random.default_rng().random(), random.random()]
    draws += [np.random.RandomState().rand(), random.Random().random(), os.urandom(1)[0]]
    draws += [hash("text") % 97, uuid.uuid4().int % 97]
    draws += Parallel(3)(delayed(lambda: np.random.rand())() for _ in range(3))
    assert np.random.default_rng().random() != np.random.default_rng().random()
    return draws"""
    first, second = (mark(mean=unseeded, spread="")[0] for _ in range(2))
    assert first.status == "wrong" and first.details == second.details


@posix
def test_a_fork_costs_nothing(mark):
    assert scores(mark("import os; os.fork()")) == [1, 2, 4]


def test_helper_modules_and_their_data_are_there(mark):
    files = {
        "helpers.py": "from tools.sums import total\ndef mean(x): return total(x) / len(x)",
        "tools/sums.py": "def total(x): return sum(x) * int(open('data/one.txt').read())",
        "data/one.txt": "1",
    }
    assert scores(mark(mean="from helpers import mean", files=files)) == [1, 2, 4]


@pytest.mark.parametrize(
    "cell", ["from helpers import mean", "import helpers\ndef mean(x): return helpers.mean(x)"]
)
def test_a_failed_import_is_named(mark, cell):
    assert "No module named 'helpers'" in in_full(mark(mean=cell)[0])


def test_a_helper_may_be_written_in_parts_and_run(mark):
    first = "%%writefile helpers.py\ndef total(x): return sum(x)"
    second = "%%writefile -a helpers.py\ndef mean(x): return total(x) / len(x)"
    assert scores(mark(second, "%run -i helpers", mean=first)) == [1, 2, 4]


def test_a_script_that_is_run_but_was_not_handed_in_is_named(mark):
    assert "helpers.py" in what_is_absent(mark(mean="%run helpers.py"))


def test_a_helper_module_cannot_borrow_either(mark):
    helper = "%%writefile helpers.py\nimport statistics\ndef mean(x): return statistics.fmean(x)"
    marks = mark("import helpers\ndef mean(x): return helpers.mean(x)", mean=helper)
    assert (marks[0].score, marks[0].status) == (0, "uses a library")


def test_a_worker_that_cannot_start_gives_no_marks(mark):
    with pytest.raises(CourseError, match="did not start"):
        mark(launch=Launch([sys.executable, "-c", "pass"], {}))


@posix
@pytest.mark.parametrize("how", ["SIGHUP", "SIGKILL"] if sys.platform == "linux" else ["SIGHUP"])
def test_no_worker_outlives_the_command(tiny, tmp_path, how):
    key = record(load_assignment(tiny.solution), "practice")
    started = tmp_path / "started"
    endless = f"open({json.dumps(str(started))}, 'w').close() or sum(range(10**15))"
    tiny.write(tmp_path, {"a.ipynb": tiny.notebook(endless)})
    tiny.write(tmp_path, {"checks/tiny.json": key.to_json().encode()})
    script = "from forestcourse.cli import main; main()"
    with psutil.Popen([sys.executable, "-c", script, "check", tmp_path / "a.ipynb"]) as command:
        while not started.exists():
            assert command.poll() is None
            time.sleep(0.05)
        (worker,) = command.children()
        command.send_signal(getattr(signal, how))
    try:
        for _ in range(300):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.1)
    except psutil.NoSuchProcess:
        return
    worker.kill()
    pytest.fail("The worker is still running.")
