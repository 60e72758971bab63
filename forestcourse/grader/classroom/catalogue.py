"""The assignments that can be graded, and what each is made of."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.author.data_files import load_beside_its_files
from forestcourse.grader.author.outline import written_questions
from forestcourse.grader.author.solution import solved
from forestcourse.grader.authoring import Assignment, solutions_in
from forestcourse.grader.editions import earlier_editions, for_notebook
from forestcourse.grader.key import BUNDLED

STANDARD_SEED = "standard"


@dataclass
class Scheme:
    """What an assignment's points are given for."""

    title: str
    tasks: dict[str, float]  # by name
    questions: dict[str, float] = field(default_factory=dict)  # the written ones, by title
    model_answers: dict[str, str] = field(default_factory=dict)
    retired: dict[str, float] = field(default_factory=dict)  # tasks of earlier editions only

    @property
    def points(self) -> float:
        return sum(self.tasks.values()) + sum(self.questions.values())


def solutions(folder: Path) -> dict[str, Path]:
    if not (found := solutions_in(folder)):
        raise CourseError(
            f"There are no notebooks in {folder / 'solutions'}. "
            "Name the folder that holds `solutions`."
        )
    return found


class Catalogue:
    """The bundled assignments and an instructor's own, each loaded when it is first needed."""

    def __init__(self, own: Path | None) -> None:
        self.own = solutions(own) if own else {}
        self.paths = solutions_in(BUNDLED) | self.own
        self.names = list(self.paths)
        self._load = cache(load_beside_its_files)

    def path(self, name: str) -> Path:
        if name not in self.paths:
            raise CourseError(f"There is no {name}. Choose from {', '.join(self.names)}.")
        return self.paths[name]

    def load(self, name: str) -> Assignment:
        return self._load(self.path(name))

    def load_for(self, name: str, cells: list[str]) -> Assignment:
        """The assignment in the edition that this notebook was handed out in."""
        return self._load(for_notebook(self.path(name), cells, lambda path: self._load(path).tasks))

    def _retired_tasks(self, name: str) -> dict[str, float]:
        return {
            task: earlier.solution.locate_(task)[2]
            for earlier in map(self._load, earlier_editions(self.path(name)))
            for task in earlier.tasks
            if task not in self.load(name).tasks
        }

    def tasks_of(self, name: str) -> list[str]:
        return list(self.load(name).tasks)

    def scheme(self, name: str) -> Scheme:
        assignment = self.load(name)
        solution = assignment.solution
        questions = written_questions(solution.shared_cells_)
        return Scheme(
            solution.shared_cells_[0].source.partition("\n")[0].lstrip("# "),
            {task: solution.locate_(task)[2] for task in assignment.tasks},
            {question.title: question.points for question in questions},
            {question.title: question.model_answer for question in questions},
            self._retired_tasks(name),
        )


def seed_for(assignment: Assignment, seed: str) -> str:
    """The standard seed comes from the solutions: all who hold them agree, and nobody else can."""
    if seed != STANDARD_SEED:
        return seed
    code = [solved(assignment.solution.locate_(name)[0]) for name in assignment.tasks]
    return hashlib.sha256("\n".join(code).encode()).hexdigest()
