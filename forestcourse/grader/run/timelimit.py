"""A time limit for Python code that needs no signals, so it works in any thread and system."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
TICK = 0.1
LOADERS = ("importlib._bootstrap", "numba.core.dispatcher")


class OutOfTime(BaseException):
    """Not an Exception, so that a learner's `except Exception` does not swallow it."""


def _is_loading(thread: int) -> bool:
    """Importing or compiling a library is not the learner's time, and is unsafe to cut short."""
    frame = sys._current_frames().get(thread)
    while frame and frame.f_globals.get("__name__") not in LOADERS:
        frame = frame.f_back
    return frame is not None


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Return `work()`, or raise OutOfTime inside it once `seconds` have passed."""
    thread = ctypes.c_ulong(threading.get_ident())
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    running, finished = True, threading.Event()

    def watch() -> None:
        deadline = (now := time.monotonic()) + seconds
        while not finished.wait(TICK):
            before, now = now, time.monotonic()
            if _is_loading(thread.value):
                deadline += now - before
            elif now > deadline and running:
                raise_in(thread, ctypes.py_object(OutOfTime))
                deadline = now + 0.5  # and again, in case a bare `except:` caught it

    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    finally:
        running = False  # first, because OutOfTime may still arrive during a call
        finished.set()
