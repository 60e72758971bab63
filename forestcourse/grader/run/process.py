"""Talk to one worker process, and stop it if it takes too much CPU time, memory or room."""

import json
import queue
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache

import psutil

from forestcourse.grader.run.attempt import Message
from forestcourse.grader.run.sandbox import Launch
from forestcourse.grader.run.worker import OUT_OF_MEMORY

LONGEST_MESSAGE = 16 * 2**20
MOST_PROCESSES = 32
POLL_SECONDS = 0.1
MOST_LOADING_SECONDS = 180
AWAKE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
YARDSTICK_SECONDS = 0.008  # what `_yardstick` takes on a machine that is given no extra time


def _yardstick() -> float:
    start = time.thread_time()
    sum(number * number % 7 for number in range(100_000))
    return time.thread_time() - start


@cache
def slowness() -> float:
    """By how much time limits are stretched, so that a slow processor costs no points."""
    return max(1.0, min(_yardstick() for _ in range(5)) / YARDSTICK_SECONDS)


def _is_awake(process: psutil.Process) -> bool:
    """Whether a thread is waiting for a processor or a disk. Only Linux tells."""
    with suppress(psutil.Error):
        threads = process.threads() if psutil.LINUX else []
        return any(psutil.Process(thread.id).status() in AWAKE for thread in threads)
    return False


@dataclass
class Conditions:
    """How notebooks are run."""

    launch: Launch
    seconds: float  # of CPU, for one top-level statement; each task has a limit of its own
    memory: int  # bytes
    slowness: float = field(default_factory=slowness)
    cancelled: threading.Event = field(default_factory=threading.Event)


class Stopped(Exception):
    """The worker is gone. The message completes the sentence 'Your code ...'."""


class Cancelled(BaseException):
    """The whole run was interrupted."""


class Process:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._tidying = ExitStack()
        self._child = subprocess.Popen(
            [*conditions.launch.python, "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            **self._tidying.enter_context(conditions.launch.place()),
        )
        self.spent = 0.0  # seconds on a processor or asleep, but not those spent waiting for one
        self._processor = 0.0
        self._excused = 0.0
        self._inspected = time.monotonic()
        # Either pipe can block for ever, so each has a thread.
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=2)
        self._closed = False
        for pump in (self._write, self._read):
            threading.Thread(target=pump, daemon=True).start()

    def _write(self) -> None:
        assert self._child.stdin
        with suppress(OSError), self._child.stdin as pipe:
            while line := self._outgoing.get():
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe:
            while not self._closed:
                self._incoming.put(pipe.readline(LONGEST_MESSAGE))

    def send(self, message: Message) -> None:
        self._outgoing.put(json.dumps(message).encode() + b"\n")

    def receive(self, seconds: float) -> Message:
        deadline = self.spent + seconds
        while True:
            self._inspect()
            with suppress(queue.Empty):
                match self._parse(self._incoming.get(timeout=POLL_SECONDS)):
                    case {"loading": float(excused)} if excused >= 0:
                        self._excused += excused
                        if self._excused < MOST_LOADING_SECONDS:
                            deadline += excused
                    case message:
                        return message
            if self.spent > deadline:
                raise Stopped("ran out of time. Does every loop end?")

    def _parse(self, line: bytes) -> Message:
        if len(line) == LONGEST_MESSAGE:
            raise Stopped("returned far more data than the task asks for.")
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                return message
        with suppress(subprocess.TimeoutExpired):
            if self._child.wait(timeout=1) == OUT_OF_MEMORY:
                raise Stopped("ran out of memory.")
        raise Stopped("crashed Python, or made it exit.")

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._child.poll() is None:
                parent = psutil.Process(self._child.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def _inspect(self) -> None:
        """The worker's own limit covers one process on Linux. This covers them all, anywhere."""
        if self._conditions.cancelled.is_set():
            raise Cancelled
        if time.monotonic() < self._inspected + POLL_SECONDS:
            return
        family = self._family()
        if len(family) > MOST_PROCESSES:
            raise Stopped("started too many processes.")
        memory = 0
        processor = 0.0
        for member in family:
            with suppress(psutil.Error), member.oneshot():
                memory += member.memory_info().rss
                processor += sum(member.cpu_times()[:4])  # its own, and its finished children's
        if memory > self._conditions.memory:
            raise Stopped("ran out of memory.")
        if processor > self._processor:
            self.spent += processor - self._processor
        elif not any(map(_is_awake, family)):
            self.spent += POLL_SECONDS
        self._processor = processor
        self._inspected = time.monotonic()

    def close(self) -> None:
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()
        self._child.wait()
        self._closed = True
        self._outgoing.put(b"")
        with suppress(queue.Empty):
            self._incoming.get_nowait()  # makes room, so that the reader wakes and ends
        self._tidying.close()
