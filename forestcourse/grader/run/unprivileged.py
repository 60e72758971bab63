"""In a container, where bubblewrap cannot start: run each notebook as a user who owns nothing."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from forestcourse.errors import CourseError
from forestcourse.grader.key import BUNDLED
from forestcourse.grader.run.sandbox import SETTINGS, SHARED_CACHE, Launch

USERS = range(40_000, 60_000)  # numbers that no account has, in a container of our making
SCRATCH = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"]
TRIAL = f"""import os, sys, {__package__}.worker
print(*[path for path in sys.argv[1:] if os.access(path, os.R_OK) or os.access(path, os.X_OK)])"""

_in_use: dict[int, object] = {}


@dataclass
class _AsNobody(Launch):
    @contextmanager
    def place(self) -> Iterator[dict[str, Any]]:
        """A user of its own, so that it can neither read nor signal another notebook's process."""
        user = _unused_user()
        folder = tempfile.mkdtemp()
        try:
            os.chown(folder, user, user)
            own = {"HOME": folder, "TMPDIR": folder, "NUMBA_CACHE_DIR": f"{folder}/.numba"}
            rights = {"user": user, "group": user, "extra_groups": [], "umask": 0o077}
            yield {"env": self.environment | own, "cwd": folder, **rights}
        finally:
            _clear_away(user)
            shutil.rmtree(folder, ignore_errors=True)
            del _in_use[user]


def _unused_user() -> int:
    while True:
        user = secrets.choice(USERS)
        claim = object()
        is_idle = not _processes_of(user) and not _scratch_files_of(user)
        if is_idle and _in_use.setdefault(user, claim) is claim:
            return user


def _processes_of(user: int) -> list[psutil.Process]:
    return [process for process in psutil.process_iter() if _is_running_as(process, user)]


def _is_running_as(process: psutil.Process, user: int) -> bool:
    with suppress(psutil.Error):
        return process.uids().real == user and process.status() != psutil.STATUS_ZOMBIE
    return False


def _scratch_files_of(user: int) -> list[Path]:
    found = []
    for path in (path for folder in SCRATCH for path in Path(folder).glob("*")):
        with suppress(FileNotFoundError):
            if path.lstat().st_uid == user:
                found.append(path)
    return found


def _clear_away(user: int) -> None:
    while left := _processes_of(user):
        for process in left:
            with suppress(psutil.Error):
                process.kill()
    for path in _scratch_files_of(user):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def unprivileged(private: Iterable[Path], cache: Path) -> Launch:
    """Refuses unless such a user can start Python, and can enter none of `private`."""
    if sys.platform != "linux" or os.geteuid() != 0:
        raise CourseError("--in-container needs root in a Linux container: see `course container`.")
    cache.chmod(0o755)
    cache.parent.chmod(cache.parent.stat().st_mode | 0o111)
    environment = {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}
    environment |= {"PATH": "/usr/bin:/bin", SHARED_CACHE: str(cache), **SETTINGS}
    launch = _AsNobody([sys.executable], environment, cache)
    hidden = [str(_nearest(path)) for path in private] + [str(BUNDLED / "solutions")]
    with launch.place() as place:
        command = [*launch.python, "-c", TRIAL, *hidden]
        trial = subprocess.run(command, capture_output=True, text=True, **place)
    if trial.returncode:
        raise CourseError(f"Another user cannot start Python here: {trial.stderr.strip()[-500:]}")
    if trial.stdout.strip():
        raise CourseError(
            f"Nothing was graded, because submissions could read {trial.stdout.strip()}. Keep your "
            "files below a folder that only root can enter, as `course container` does."
        )
    return launch


def _nearest(path: Path) -> Path:
    """A folder that is still to be made will be as open as the one above it."""
    return next(place for place in (path, *path.parents) if place.exists())
