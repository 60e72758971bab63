"""Hand in the solution itself, to prove that full marks can be had."""

from forestcourse.errors import CourseError
from forestcourse.grader.author.data_files import data_files
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import Key
from forestcourse.grader.mark.marking import PASSED
from forestcourse.grader.mark.text_report import in_full
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.session import mark_notebook


def require_full_marks(
    assignment: Assignment, key: Key, conditions: Conditions, consequence: str
) -> None:
    cells = [c.source for c in assignment.solution.shared_cells_ if c.cell_type == "code"]
    for mark in mark_notebook(cells, key, conditions, data_files(assignment)):
        if mark.status != PASSED:
            raise CourseError(
                f"{consequence}, because the solution to {assignment.name} itself loses points "
                f"with this seed and these limits:\n{in_full(mark)}\n"
                "If it reads a file, list that: Assignment(__file__, files=[...])."
            )
