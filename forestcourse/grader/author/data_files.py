"""The data files that an assignment carries, which lie beside its solution."""

from contextlib import chdir
from pathlib import Path, PurePosixPath

from forestcourse.errors import CourseError
from forestcourse.grader.authoring import Assignment, load_assignment
from forestcourse.grader.run.companions import Files, pack


def beside_its_files(solution: Path) -> chdir[Path]:
    """Inside, the solution's code finds its files, as it does in Jupyter."""
    return chdir(solution.parent)


def load_beside_its_files(solution: Path) -> Assignment:
    if not solution.parent.is_dir():
        raise CourseError(f"There is no {solution}.")
    solution = solution.resolve()
    with beside_its_files(solution):
        return load_assignment(solution)


def data_files(assignment: Assignment) -> Files:
    files = {}
    for name in assignment.files:
        path = assignment.path.parent / name
        is_inside = not Path(name).anchor and ".." not in Path(name).parts
        if not (is_inside and path.is_file()):
            raise CourseError(f"{assignment.name} lists {name}, which is no file in its folder.")
        if path.suffix == ".ipynb" or path.with_suffix(".ipynb").exists() and path.suffix == ".py":
            raise CourseError(f"{assignment.name} lists {name}, which would give a solution away.")
        files[PurePosixPath(name).as_posix()] = pack(path.read_bytes())
    return files
