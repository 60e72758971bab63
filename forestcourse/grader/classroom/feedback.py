"""What one student is told: as a page, as plain text, and in Gradescope's form."""

import io
import zipfile
from pathlib import Path
from typing import Any

import jinja2

from forestcourse.grader.classroom.settling import WAITING, Grade
from forestcourse.grader.mark.marking import PASSED, Mark
from forestcourse.grader.mark.text_report import PROSE, in_full, out_of

TEXT_FORMATS = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
AFTER_PUBLISHED = "after_published"  # until then, the inputs in feedback could be passed around


def result(grade: Grade) -> str:
    if grade.score is None:
        return "not marked yet" if grade.status == WAITING else "not marked"
    return out_of(grade.score, grade.max_score) if grade.max_score else f"{grade.score:g}"


def remarks(grade: Grade) -> list[str]:
    found = list(grade.notes)
    if not grade.attempt:
        found.append("Nothing was handed in.")
    if grade.is_overridden:
        found.append("Your instructor set this score by hand.")
    return found + [f"{attempt.own_name}: {note}" for attempt, _, note in grade.others]


PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.globals.update(out_of=out_of, result=result, remarks=remarks, PROSE=PROSE)


def as_page(grades: list[Grade]) -> str:
    return PAGES.get_template("feedback.html").render(student=grades[0].person.label, grades=grades)


def as_text(grade: Grade) -> str:
    parts = [f"{grade.assignment}: {result(grade)}", *remarks(grade), grade.comment]
    parts += map(in_full, grade.marks)
    for answer in grade.written:
        score = "not marked" if answer.score is None else out_of(answer.score, answer.points)
        parts.append(f"{answer.title}: {score}\n{answer.comment}".strip())
    return "\n\n".join(filter(None, parts))


def gradescope_test(mark: Mark) -> dict[str, Any]:
    return {
        "name": mark.title,
        "score": mark.score,
        "max_score": mark.points,
        "status": "passed" if mark.status == PASSED else "failed",
        "output": in_full(mark),
        "visibility": AFTER_PUBLISHED,
    }


def for_gradescope(grade: Grade) -> dict[str, Any]:
    tests = list(map(gradescope_test, grade.marks))
    report = {"output": " ".join(remarks(grade)), **TEXT_FORMATS, "tests": tests}
    return report if grade.score is None else {"score": grade.score, **report}


def zipped(files: dict[str, bytes]) -> bytes:
    """With no dates in it, so that the same files make the same zip."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
