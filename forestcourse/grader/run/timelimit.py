"""A limit on CPU time for Python code. It needs no signals, so works in any thread and system."""

import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

Result = TypeVar("Result")
TICK = 0.1
LEAST_PER_TICK = TICK / 20  # so that code which only waits is stopped too, in the end
TICKS_BETWEEN_TRIES = 5
LOADERS = ("importlib._bootstrap", "numba.core.dispatcher")

loading_listeners: list[Callable[[float], None]] = []  # told of seconds that were not counted
_overdue: set[int] = set()  # threads


class OutOfTime(BaseException):
    """Not an Exception, so that a learner's `except Exception` does not swallow it."""

    def __del__(self) -> None:
        # Dropped while its thread is still overdue: a bare `except:` swallowed it. Raise it again
        # on the next line, which is outside that `try`.
        if threading.get_ident() in _overdue:
            frame = sys._getframe(1)
            if frame.f_globals is not globals():
                frame.f_trace = _raise_again
                sys.settrace(lambda *call: None)


def _raise_again(frame: FrameType, event: str, argument: Any) -> Any:
    raise OutOfTime


def _is_loading(thread: int) -> bool:
    """Importing or compiling a library is not the learner's time, and is unsafe to cut short."""
    frame = sys._current_frames().get(thread)
    while frame and frame.f_globals.get("__name__") not in LOADERS:
        frame = frame.f_back
    return frame is not None


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Return `work()`, or raise OutOfTime inside it once it has had `seconds` of a processor."""
    if sys.platform == "emscripten":  # a web page has no threads, and stops Python itself
        return work()
    import ctypes

    thread = threading.get_ident()
    tracer = sys.gettrace()
    running = True
    finished = threading.Event()

    def watch() -> None:
        left = seconds
        least = 0 if loading_listeners else LEAST_PER_TICK  # a listener watches for sleep itself
        while left > 0:
            clock = time.monotonic()
            processor = time.process_time()
            if finished.wait(TICK):
                return
            # The lesser of the two: neither a busy machine nor a library's threads cost extra.
            used = min(time.process_time() - processor, time.monotonic() - clock)
            if _is_loading(thread):
                for listener in loading_listeners:
                    listener(used)
            else:
                left -= max(used, least)
        while not finished.is_set():
            if not _is_loading(thread) and running:
                _overdue.add(thread)
                raise_in(target, error)
            finished.wait(TICK * TICKS_BETWEEN_TRIES)

    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    target = ctypes.c_ulong(thread)
    error = ctypes.py_object(OutOfTime)
    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    finally:
        running = False  # first, because OutOfTime may still arrive during a call
        try:
            _overdue.discard(thread)
        finally:
            finished.set()
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)
