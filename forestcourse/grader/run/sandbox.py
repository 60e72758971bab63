"""How to start the Python that runs a notebook: inside bubblewrap, or as an ordinary process."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.key import BUNDLED

SCRATCH_BYTES = 256 * 2**20
SHARED_CACHE = "COURSE_SHARED_CACHE"  # the variable that tells a worker where compiled code is
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_PROFILE = "abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }"
SETTINGS = {
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",  # the order of a set of strings must not change a grade
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # jobs run in turn, and so draw random numbers in turn
    "LOKY_MAX_CPU_COUNT": "1",  # n_jobs=-1 means one core: the others have notebooks of their own
}


@dataclass
class Launch:
    python: list[str]
    environment: dict[str, str]
    cache: Path | None = None  # what is put in this folder, the sandbox can read

    @contextmanager
    def place(self) -> Iterator[dict[str, Any]]:
        """Options for `subprocess` that start one process in an empty folder of its own."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield {"env": self.environment, "cwd": folder}


def unconfined() -> Launch:
    return Launch([sys.executable], os.environ | SETTINGS)


def confined(private: Iterable[Path], cache: Path) -> Launch:
    """A Python with no network, which sees its own libraries and an empty /tmp, and no more.

    Anything in `private` is covered up if it happens to lie among those libraries.
    """
    bubblewrap = shutil.which("bwrap")
    if bubblewrap is None:
        raise _no_sandbox("bubblewrap is not installed; it runs on Linux and in WSL 2")
    home = Path(sys.base_prefix).resolve()
    python = Path(sys.executable).resolve()
    packages = [_package(name) for name in ("forestlib", "forestcourse")]
    libraries = [
        path
        for path in (Path(entry).resolve() for entry in sys.path if entry)
        if path.name.endswith("-packages") or path.is_relative_to(home / sys.platlibdir)
    ]
    shown = [*map(Path, SYSTEM), home / "lib", home / sys.platlibdir, python, *libraries, *packages]

    command = [bubblewrap, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent"]
    command += ["--new-session", "--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        command += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    for path in sorted(set(shown)):
        command += ["--ro-bind-try", str(path), str(path)]
    command += ["--ro-bind", str(cache), "/cache"]
    command += _covers([BUNDLED, Path.cwd(), Path.home(), *private], shown)
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
    search = dict.fromkeys(map(str, [*libraries, *(package.parent for package in packages)]))
    environment = {"HOME": "/tmp", "PATH": "/usr/bin:/bin", "PYTHONHOME": str(home)}
    environment["PYTHONPATH"] = os.pathsep.join(search)
    environment |= {SHARED_CACHE: "/cache", "NUMBA_CACHE_DIR": "/tmp/.numba"}
    launch = Launch([*command, "--", str(python), "-S"], environment | SETTINGS, cache)

    trial = [*launch.python, "-c", f"import {__package__}.worker"]
    result = subprocess.run(trial, env=launch.environment, capture_output=True, text=True)
    if result.returncode:
        raise _no_sandbox(f"bubblewrap could not start Python: {result.stderr.strip()[-500:]}")
    return launch


def _package(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent


def _covers(private: list[Path], shown: list[Path]) -> list[str]:
    options: list[str] = []
    covered: list[Path] = []
    for path in sorted({path.resolve() for path in private if path.exists()}):
        in_view = any(path.is_relative_to(folder) for folder in shown)
        needed = any(folder.is_relative_to(path) for folder in shown)
        if in_view and not needed and not any(map(path.is_relative_to, covered)):
            covered.append(path)
            if path.is_dir():
                options += ["--tmpfs", str(path), "--remount-ro", str(path)]
            else:
                options += ["--ro-bind", os.devnull, str(path)]
    return options


def _no_sandbox(reason: str) -> CourseError:
    if sys.platform != "linux":
        remedy = "Grade in WSL 2 on Windows, or in Docker: `course container DIR` writes a recipe."
    elif not shutil.which("bwrap"):
        remedy = "Install bubblewrap (`apt install bubblewrap`)."
    elif APPARMOR.exists() and APPARMOR.read_text().strip() == "1":
        remedy = (
            "AppArmor blocks it, as on Ubuntu 24.04. To allow bubblewrap alone, run:\n"
            f"  echo '{APPARMOR_PROFILE}' | sudo tee /etc/apparmor.d/bwrap\n"
            "  sudo apparmor_parser -r /etc/apparmor.d/bwrap\n"
        )
    else:
        remedy = "It needs user namespaces. In a container, use the recipe of `course container`."
    return CourseError(
        f"There is no sandbox to run submissions in ({reason}). Without one, their code can read, "
        f"change and send anything that you can, the solutions included. {remedy} "
        "Or, on a machine with nothing to lose, add --no-sandbox."
    )
