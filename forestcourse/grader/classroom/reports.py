"""A class's results: a summary, the written answers and a page for each student."""

import hashlib
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from forestcourse.grader.classroom.feedback import PAGES, as_page, for_gradescope
from forestcourse.grader.classroom.hand_marks import mark_column
from forestcourse.grader.classroom.ledger import GRADED, Ledger
from forestcourse.grader.classroom.settling import DUPLICATE, MISSING, UNMARKED, Grade
from forestcourse.grader.classroom.spreadsheets import as_csv
from forestcourse.grader.mark.marking import PASSED
from forestcourse.grader.mark.text_report import out_of

TASKS = ["student", "assignment", "task", "score", "max_score", "status", "hint"]
COMMONEST = 10
RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)  # file names that Windows refuses


def reports(grades: list[Grade], ledger: Ledger) -> dict[str, bytes]:
    by_student = defaultdict(list)
    for grade in grades:
        by_student[grade.person.label].append(grade)
    names = file_names(by_student)
    texts = {}
    for student, own in by_student.items():
        texts[f"feedback/{names[student]}.html"] = as_page(own)
        for grade in own:
            place = f"gradescope/{names[student]}/{grade.assignment or 'unknown'}/results.json"
            texts[place] = json.dumps(for_gradescope(grade), indent=2)
    if questions := _questions(grades, ledger):
        texts["answers.html"] = PAGES.get_template("answers.html").render(questions=questions)
    blanks_first = sorted(grades, key=lambda grade: grade.score is not None)
    texts["summary.html"] = PAGES.get_template("summary.html").render(
        grades=grades,
        names=names,
        attention=[(grade, notes) for grade in blanks_first if (notes := attention(grade))],
        alike=_alike(grades),
        missing=[grade for grade in grades if grade.status == MISSING],
        unmarked=sum(UNMARKED in grade.attention for grade in grades),
        questions=questions,
        strays=[path for paths in ledger.strays.values() for path in paths],
        assignments=_summaries(grades),
    )
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    return files | {"tasks.csv": as_csv(TASKS, (row for g in grades for row in _task_rows(g)))}


def attention(grade: Grade) -> list[tuple[str, str]]:
    """What the instructor should look at: a file, and what is the matter."""
    file = grade.attempt.file if grade.attempt else ""
    notes = [note for note in grade.attention if note != UNMARKED]
    if grade.attempt and grade.attempt.status == grade.status != GRADED and grade.score is None:
        notes.insert(0, grade.attempt.problem)
    found = [(file, " ".join(notes))] if notes else []
    return found + [(a.file, note) for a, status, note in grade.others if status != DUPLICATE]


def _alike(grades: list[Grade]) -> list[list[Grade]]:
    groups = defaultdict(list)
    for grade in grades:
        if grade.attempt and grade.same_code_as:
            groups[grade.assignment, grade.attempt.likeness].append(grade)
    return list(groups.values())


def _task_rows(grade: Grade) -> Iterable[list[Any]]:
    who = [grade.person.label, grade.assignment]
    for mark in grade.marks:
        yield [*who, mark.task, mark.score, mark.points, mark.status, mark.hint]
    for answer in grade.written:
        yield [*who, answer.title, answer.score, answer.points, "written", answer.comment]


def file_names(students: Iterable[str]) -> dict[str, str]:
    """A file name for each student that is safe, and distinct even where case is ignored."""
    safe = {s: re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", s)[:50].strip(". ") for s in students}
    uses = Counter(name.casefold() for name in safe.values())
    return {
        student: name
        if name == student and uses[name.casefold()] == 1 and not RESERVED.fullmatch(name)
        else f"{name}_{hashlib.sha256(student.encode()).hexdigest()[:8]}"
        for student, name in safe.items()
    }


def _questions(grades: list[Grade], ledger: Ledger) -> list[dict[str, Any]]:
    answers: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    for own in grades:
        grade = own.for_group or own
        for answer in grade.written:
            answers[grade.assignment, answer.title][grade.person.label] = answer
    return [
        {
            "assignment": assignment,
            "title": title,
            "points": ledger.schemes[assignment].questions[title],
            "column": mark_column(title),
            "model_answer": ledger.schemes[assignment].model_answers.get(title, ""),
            "answers": by_student,
        }
        for (assignment, title), by_student in answers.items()
    ]


def _summaries(grades: list[Grade]) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for grade in grades:
        if grade.marks:
            groups[grade.assignment].append(grade)
    return [_summary(name, groups[name]) for name in sorted(groups)]


def _summary(name: str, grades: list[Grade]) -> dict[str, Any]:
    marks = [mark for grade in grades for mark in grade.marks]
    by_task = defaultdict(list)
    for mark in marks:
        by_task[mark.task].append(mark)
    tasks = [
        {
            "title": own[0].title,
            "passed": sum(mark.status == PASSED for mark in own),
            "others": Counter(m.status for m in own if m.status != PASSED).most_common(),
        }
        for own in by_task.values()
    ]
    scores = [grade.score for grade in grades if grade.score is not None]
    points = grades[0].max_score or 0
    mistakes = Counter((mark.title, mark.hint) for mark in marks if mark.recognised)
    return {
        "name": name,
        "students": len(grades),
        "median": out_of(round(statistics.median(scores), 2), points) if scores else "",
        "tasks": tasks,
        "mistakes": mistakes.most_common(COMMONEST),
    }
