"""Talk to one worker process, and stop it if it takes too much time, memory or room."""

import json
import queue
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from forestcourse.grader.run.attempt import Message
from forestcourse.grader.run.sandbox import Launch
from forestcourse.grader.run.worker import OUT_OF_MEMORY

LONGEST_MESSAGE = 16 * 2**20
MOST_PROCESSES = 32
POLL_SECONDS = 0.1


@dataclass
class Conditions:
    """How notebooks are run."""

    launch: Launch
    seconds: float  # for one top-level statement; each task has a limit of its own
    memory: int  # bytes
    cancelled: threading.Event = field(default_factory=threading.Event)


class Stopped(Exception):
    """The worker is gone. The message completes the sentence 'Your code ...'."""


class Cancelled(BaseException):
    """The whole run was interrupted."""


class Process:
    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._child = subprocess.Popen(
            [*conditions.launch.python, "-m", f"{__package__}.worker"],
            env=conditions.launch.environment,
            cwd=self._folder.name,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._next_inspection = time.monotonic() + POLL_SECONDS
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
        deadline = time.monotonic() + seconds
        while True:
            self._inspect()
            with suppress(queue.Empty):
                return self._parse(self._incoming.get(timeout=POLL_SECONDS))
            if time.monotonic() > deadline:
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
        if time.monotonic() < self._next_inspection:
            return
        family, used = self._family(), 0
        if len(family) > MOST_PROCESSES:
            raise Stopped("started too many processes.")
        for member in family:
            with suppress(psutil.Error):
                used += member.memory_info().rss
        if used > self._conditions.memory:
            raise Stopped("ran out of memory.")
        self._next_inspection = time.monotonic() + POLL_SECONDS

    def close(self) -> None:
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()
        self._child.wait()
        self._closed = True
        self._outgoing.put(b"")
        with suppress(queue.Empty):
            self._incoming.get_nowait()  # makes room, so that the reader wakes and ends
        self._folder.cleanup()
