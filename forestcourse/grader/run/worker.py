"""The process in which a learner's notebook runs. It holds inputs, but no answers and no scores.

It reads a notebook's code, runs it while reporting its progress, and then answers requests: one
JSON message to a line in each direction.
"""

import ast
import ctypes
import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from forestcourse.grader.run.attempt import Message, attempt, describe_error
from forestcourse.grader.run.cells import new_namespace, parse_cell, run_statement, silence
from forestcourse.grader.run.chance import repeatable
from forestcourse.grader.run.companions import unpack
from forestcourse.grader.run.sandbox import SCRATCH_BYTES, SHARED_CACHE
from forestcourse.grader.run.timelimit import loading_listeners

OUT_OF_MEMORY = 77  # exit status
SIGNAL_WHEN_PARENT_DIES = 1  # Linux's PR_SET_PDEATHSIG
RECURSION_LIMIT = 3000  # as in Jupyter


def only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def run_notebook(job: Message, notebook: dict[str, Any], send: Callable[[Message], None]) -> None:
    """Run the statements in order. One that fails does not take the rest of its cell with it."""
    waiting = []
    for cell, source in enumerate(job["cells"]):
        try:
            statements = parse_cell(source, f"cell {cell}")
        except Exception as error:
            send({"cell": cell, "failed": describe_error(error, notebook)})
            continue
        for position, statement in enumerate(statements):
            if [cell, position] not in job["skip"] and (job["whole"] or only_defines(statement)):
                waiting.append((cell, position, statement))
    while waiting:
        too_early = []  # they need a name from further down: the cells were run in another order
        for cell, position, statement in waiting:
            send({"at": [cell, position]})
            try:
                run_statement(statement, f"cell {cell}", notebook)
            except MemoryError:
                raise
            except BaseException as error:
                send({"cell": cell, "failed": describe_error(error, notebook)})
                if isinstance(error, NameError):
                    too_early.append((cell, position, statement))
        waiting = too_early if len(too_early) < len(waiting) else []


def main() -> None:
    # Keep the pipes for messages, and leave the notebook with nothing to read and nowhere to print.
    inbox = os.fdopen(os.dup(0), "rb")
    outbox = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    worker = os.getpid()

    def send(message: Message) -> None:
        if os.getpid() != worker:  # a copy that the notebook forked must not answer too
            os._exit(0)
        outbox.write(json.dumps(message).encode() + b"\n")
        outbox.flush()

    job = json.loads(inbox.readline())
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(SIGNAL_WHEN_PARENT_DIES, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_DATA, (job["memory"], job["memory"]))
        resource.setrlimit(resource.RLIMIT_FSIZE, (SCRATCH_BYTES, SCRATCH_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.setrecursionlimit(RECURSION_LIMIT)
    if shared := os.environ.get(SHARED_CACHE):  # Numba reads a cache only where it could write
        shutil.copytree(shared, os.environ["NUMBA_CACHE_DIR"], copy_function=os.symlink)
    unpack(job["files"], Path.cwd())
    loading_listeners.append(lambda seconds: send({"loading": seconds}))
    notebook = new_namespace()
    try:
        with silence(), repeatable("notebook"):
            run_notebook(job, notebook, send)
        send({"ready": True})
        for line in inbox:
            request = json.loads(line)
            with repeatable(request["name"]):
                reply = attempt(notebook, request)
            send(reply)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(0)  # without waiting for any threads that the notebook started


if __name__ == "__main__":
    main()
