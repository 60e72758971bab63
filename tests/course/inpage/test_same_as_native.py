"""Known solutions get the same marks in the page as natively, and lessons' cells print the same."""

from functools import partial

import pytest

from forestcourse.grader.key import read_key
from forestcourse.grader.mark.marking import mark_task
from forestcourse.grader.mark.text_report import headline
from forestcourse.grader.run.attempt import attempt
from forestcourse.notebooks import read
from forestcourse.website.inpage.needs import missing_packages
from forestcourse.workspace import BOOK


@pytest.mark.slow
def test_each_variant_gets_its_native_mark_and_hint(reader, reference, each_of_nine):
    checks = reference(each_of_nine)
    key = read_key(BOOK / f"exercises/checks/{each_of_nine}.json")
    tab = reader.open(f"exercises/{each_of_nine}")
    for name, answer in checks.answers.items():
        tab.task(name).write(answer)

    different = []
    for entry in key.tasks:
        task = checks.tasks[entry.name]
        widget = tab.task(entry.name)
        for variant in [*task.mistakes, *task.alternatives]:
            cell = variant.cell(entry.name, checks.answers[entry.name])
            if variant in task.alternatives and missing_packages(cell):
                continue
            with checks.solution.replaced_(cell) as namespace:
                native = mark_task(key, entry, partial(attempt, namespace))
            shown = widget.write(cell).press("Check")
            if not (shown.startswith(headline(native)) and native.hint.replace("`", "") in shown):
                different.append(f"Expected {headline(native)}: {native.hint}\nGot {shown}")
        widget.write(checks.answers[entry.name])
    assert not different, "\n\n".join(different)


@pytest.mark.slow
def test_each_try_it_cell_prints_what_the_book_shows(reader):
    try_it = reader.open("chapters/01-tiny").try_it
    shown = {}
    stored = {}
    for path in sorted(BOOK.glob("chapters/*.ipynb")):
        for cell in read(path).cells:
            if "try-it" in cell.metadata.get("tags", []):
                place = (path.name, cell.id)
                shown[place] = try_it.write(cell.source).press("Run").split()
                stored[place] = "".join(output.text for output in cell.outputs).split()
    assert stored
    assert shown == stored
