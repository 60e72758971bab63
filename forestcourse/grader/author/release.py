"""`course release`: a folder for students, with no private solution or seed in it."""

import shutil
import tempfile
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.author.audit import faults, require_fair
from forestcourse.grader.author.data_files import beside_its_files, load_beside_its_files
from forestcourse.grader.author.handout import hand_out, practice_key
from forestcourse.grader.author.proving import require_full_marks
from forestcourse.grader.author.recording import record
from forestcourse.grader.author.wheel import pinned, write_wheel
from forestcourse.grader.editions import earlier_editions
from forestcourse.grader.key import BUNDLED, PRACTICE_SEED
from forestcourse.grader.run.process import Conditions

README = """\
# Assignments

Keep the notebooks together with everything else in this folder. The `check` under each task tells
you how you are doing.

## On your own computer

You need Python 3.11 or later. Open a terminal in this folder, and run:

    python -m venv .venv
    source .venv/bin/activate
    python -m pip install {wheel} {pins} jupyterlab
    jupyter lab

On Windows, the second line is `.venv\\Scripts\\activate`. On macOS and Linux, the first may need
`python3`. Next time, run only the second line and the last.

## In Colab

1. Upload a notebook (File > Upload notebook).
2. Zip this folder, and drag the zip into the Files panel on the left.
3. Put this in a new first cell, and run it:

       !unzip -qo *.zip -d pack
       !cp -r "$(dirname "$(find pack -name 'forestlib-*.whl' | head -1)")"/* .
       %pip install --quiet {wheel} {pins}

Colab forgets uploaded files when a session ends, so do steps 2 and 3 each time. To hand in, use
File > Download > Download .ipynb.

## Before you hand in

Save the notebook, and run this in the terminal:

    course check NOTEBOOK.ipynb

It runs the notebook from the top, as the grader will, and prints your score. The grader uses other
inputs of the same kinds. Hand in the `.ipynb` file, and any `.py` files of yours that it imports.
"""


def _add_earlier_keys(solution: Path, checks: Path) -> None:
    """A student may bring a notebook of an earlier edition into the pack."""
    for key in earlier_editions(solution.parents[1] / "checks" / f"{solution.stem}.json"):
        (checks / key.parent.name).mkdir(exist_ok=True)
        shutil.copy(key, checks / key.parent.name)


def release(
    solutions: dict[str, Path], folder: Path, conditions: Conditions, with_solutions: bool = False
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(
            f"{folder} is not empty. A pack needs a new folder, to hold nothing else."
        )
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name, "pack")
        for path in solutions.values():
            assignment = load_beside_its_files(path)
            with beside_its_files(assignment.path):
                key = record(assignment, PRACTICE_SEED, with_solutions=with_solutions)
                if not assignment.path.is_relative_to(BUNDLED):  # the test suite covers those
                    require_fair(assignment, faults(assignment, key))
                    require_full_marks(assignment, key, conditions, "Nothing was released")
            hand_out(assignment, key, draft, beside_book=False)
            _add_earlier_keys(path, draft / "checks")
            print(f"{key.assignment}: {practice_key(assignment, key).size}", flush=True)
        # Only this one is pinned: Colab has an older one, and the others depend on the computer.
        pins = " ".join(pinned(["scikit-learn"]))
        readme = README.format(wheel=write_wheel(draft).name, pins=pins)
        (draft / "README.md").write_text(readme, encoding="utf-8")
        shutil.copytree(draft, folder, dirs_exist_ok=True)
