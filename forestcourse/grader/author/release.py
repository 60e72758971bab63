"""`course release`: a folder for students, with no private solution or seed in it."""

import shutil
import tempfile
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.author.audit import faults, require_fair
from forestcourse.grader.author.handout import hand_out
from forestcourse.grader.author.recording import record
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.key import BUNDLED, PRACTICE_SEED

README = """\
# Assignments

You need Python 3.11 or later and the course's package, `forestlib[course]`, installed as your
instructor describes. Open a notebook in JupyterLab or VS Code, and keep it beside the folder
`checks`; in Colab, upload that folder too. The `check` under each task tells you how you are doing.

Before you hand a notebook in, save it and run

    course check NOTEBOOK.ipynb

This runs it from the top, as the grader will, and prints your score. The grader uses other inputs
of the same kinds. Hand in the `.ipynb` file only.
"""


def release(solutions: dict[str, Path], folder: Path, with_solutions: bool = False) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(
            f"{folder} is not empty. A pack needs a new folder, to hold nothing else."
        )
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name, "pack")
        for path in solutions.values():
            assignment = load_assignment(path)
            key = record(assignment, PRACTICE_SEED, with_solutions=with_solutions)
            if not assignment.path.is_relative_to(BUNDLED):  # the test suite covers those
                require_fair(assignment, faults(assignment, key))
            hand_out(assignment, key, draft, beside_book=False)
            print(f"{key.assignment}: {key.size}", flush=True)
        (draft / "README.md").write_text(README, encoding="utf-8")
        shutil.copytree(draft, folder, dirs_exist_ok=True)
