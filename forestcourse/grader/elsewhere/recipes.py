"""What to give to Gradescope or Docker, so that they grade with this very code."""

import json
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from forestcourse.errors import CourseError
from forestcourse.grader.author.data_files import (
    beside_its_files,
    data_files,
    load_beside_its_files,
)
from forestcourse.grader.author.handout import practice_key
from forestcourse.grader.author.recording import record
from forestcourse.grader.author.wheel import pinned, requirements, write_wheel
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.classroom.batch import grading_key
from forestcourse.grader.classroom.feedback import zipped
from forestcourse.grader.editions import earlier_editions
from forestcourse.grader.key import PRACTICE_SEED
from forestcourse.grader.run.process import Conditions


def _script(name: str) -> bytes:
    """With Linux's line ends, whatever a checkout on Windows has made of them."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8").encode()


def _installation(with_bundled_assignments: bool) -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        wheel = write_wheel(Path(folder), with_bundled_assignments)
        return {
            wheel.name: wheel.read_bytes(),
            "requirements.txt": "".join(f"{pin}\n" for pin in pinned(requirements())).encode(),
            "python-version.txt": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
            "setup.sh": _script("setup.sh"),
        }


def _keys(assignment: Assignment, seed: str, conditions: Conditions) -> dict[str, bytes]:
    key = grading_key(assignment, seed, conditions)
    with beside_its_files(assignment.path):
        practice = practice_key(assignment, record(assignment, PRACTICE_SEED))
    return {"grading.json": key.to_json().encode(), "practice.json": practice.to_json().encode()}


def write_autograder(assignment: Assignment, seed: str, conditions: Conditions, path: Path) -> None:
    """The zip holds inputs and the results expected for them, but neither solution nor seed."""
    if path.exists():
        raise CourseError(f"{path} is there already, and is left alone.")
    keys = _keys(assignment, seed, conditions)
    for earlier in earlier_editions(assignment.path):
        frozen = _keys(load_beside_its_files(earlier), seed, conditions)
        keys |= {f"{earlier.parent.name}/{name}": key for name, key in frozen.items()}
    settings = {
        "seconds": conditions.seconds,
        "memory": conditions.memory,
        "files": data_files(assignment),
    }
    content = _installation(with_bundled_assignments=False) | {
        "run_autograder": _script("run_autograder"),
        **keys,
        "settings.json": json.dumps(settings).encode(),
    }
    path.write_bytes(zipped(content))


def write_container(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} is not empty. The recipe needs a new folder.")
    content = _installation(with_bundled_assignments=True) | {"Dockerfile": _script("Dockerfile")}
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in content.items():
        (folder / name).write_bytes(data)
