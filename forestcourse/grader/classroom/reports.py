"""Write a class's results: spreadsheets, feedback pages, a summary and Gradescope's files."""

import csv
import hashlib
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from forestcourse.grader.classroom.batch import GRADED, Result
from forestcourse.grader.mark.marking import PASSED, Mark
from forestcourse.grader.mark.text_report import PROSE, in_full, out_of

GRADES = ["student", "assignment", "score", "max_score", "status", "detail", "file"]
TASKS = ["student", "assignment", "task", "score", "max_score", "status", "hint"]
COMMONEST = 10
RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)  # file names that Windows refuses

PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.globals.update(out_of=out_of, PASSED=PASSED, GRADED=GRADED, PROSE=PROSE)


def write_reports(results: list[Result], folder: Path) -> None:
    _write_csv(folder / "grades.csv", GRADES, map(_grade_row, results))
    _write_csv(
        folder / "tasks.csv",
        TASKS,
        (
            [r.student, r.assignment, m.task, m.score, m.points, m.status, m.hint]
            for r in results
            if r.counts
            for m in r.marks
        ),
    )
    by_student = defaultdict(list)
    for result in results:
        by_student[result.student].append(result)
    names = _file_names(by_student)
    for student, own in by_student.items():
        page = PAGES.get_template("feedback.html").render(student=student, results=own)
        _write(folder / "feedback" / f"{names[student]}.html", page)
        for result in own:
            if result.counts:
                place = folder / "gradescope" / names[student] / (result.assignment or "unknown")
                _write(place / "results.json", json.dumps(_gradescope(result), indent=2))
    summary = PAGES.get_template("summary.html").render(
        results=results, names=names, assignments=_summaries(results), detail=_detail
    )
    _write(folder / "summary.html", summary)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _detail(result: Result) -> str:
    shared = [f"Has the same code as {result.same_code_as}."] if result.same_code_as else []
    return " ".join(result.notes + shared)


def _grade_row(r: Result) -> list[Any]:
    scores = [r.score, r.max_score] if r.has_score else [None, None]
    return [r.student, r.assignment, *scores, r.status, _detail(r), r.file]


def _write_csv(path: Path, header: list[str], rows: Iterable[list[Any]]) -> None:
    # Without the byte-order mark, Excel garbles every name that is not ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *(map(_spreadsheet_cell, row) for row in rows)])


def _spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:g}"
    is_formula = isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r\n]", value)
    return f"'{value}" if is_formula else value


def _file_names(students: Iterable[str]) -> dict[str, str]:
    """A file name for each student that is safe, and distinct even where case is ignored."""
    safe = {s: re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", s)[:50].strip(". ") for s in students}
    uses = Counter(name.casefold() for name in safe.values())
    return {
        student: name
        if name == student and uses[name.casefold()] == 1 and not RESERVED.fullmatch(name)
        else f"{name}_{hashlib.sha256(student.encode()).hexdigest()[:8]}"
        for student, name in safe.items()
    }


def _gradescope(result: Result) -> dict[str, Any]:
    tests = [
        {
            "name": mark.title,
            "score": mark.score,
            "max_score": mark.points,
            "status": "passed" if mark.status == PASSED else "failed",
            "output": in_full(mark),
        }
        for mark in result.marks
    ]
    formats = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    return {"score": result.score, "output": " ".join(result.notes), **formats, "tests": tests}


def _summaries(results: list[Result]) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for result in results:
        if result.status == GRADED:
            groups[result.assignment].append(result)
    return [_summary(name, groups[name]) for name in sorted(groups)]


def _summary(name: str, results: list[Result]) -> dict[str, Any]:
    tasks = [
        {
            "title": marks[0].title,
            "passed": sum(mark.status == PASSED for mark in marks),
            "others": Counter(m.status for m in marks if m.status != PASSED).most_common(),
        }
        for marks in zip(*(result.marks for result in results), strict=True)
    ]
    marks: list[Mark] = [mark for result in results for mark in result.marks]
    mistakes = Counter((mark.title, mark.hint) for mark in marks if mark.recognised)
    return {
        "name": name,
        "students": len(results),
        "median": out_of(statistics.median(r.score for r in results), results[0].max_score or 0),
        "tasks": tasks,
        "mistakes": mistakes.most_common(COMMONEST),
    }
