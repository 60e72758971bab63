"""Who handed in what, and which files can be read."""

import io
import zipfile

import pytest

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.submissions import submissions_in
from forestcourse.grader.mark import notebook_file
from forestcourse.grader.mark.notebook_file import Unusable, read_work

LAYOUTS = {
    "folders": {"김민준/a.ipynb": "김민준", "Zoe\u0308/work/hw_1_2_final.ipynb": "Zoë"},
    "canvas": {
        "silvaana_101_9001_01-impurity.ipynb": "silvaana (101)",
        "silvaana_LATE_102_9002_my_work_1_2_x-1.ipynb": "silvaana (102)",
    },
    "moodle": {
        "Ana da Silva_7_assignsubmission_file_/a.ipynb": "Ana da Silva (7)",
        "Иван Петров_8_assignsubmission_file/a.ipynb": "Иван Петров (8)",
        "Li Wei_9_assignsubmission_file_a.ipynb": "Li Wei (9)",
    },
    "loose": {"ana.ipynb": "ana", "j.smith.ipynb": "j.smith"},
}
CLUTTER = [".DS_Store", "__MACOSX/x/._a.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("packing", ["folder", "zip", "zipped folder"])
def test_each_file_goes_to_its_student(tiny, tmp_path, layout, packing):
    files = {name: name.encode() for name in [*LAYOUTS[layout], *CLUTTER]}
    source = tmp_path / "class"
    if packing == "folder":
        tiny.write(source, files)
    else:
        with zipfile.ZipFile(source, "w") as archive:
            for name, content in files.items():
                archive.writestr(name if packing == "zip" else f"week 1/{name}", content)
    found = {}
    with submissions_in(source) as submissions:
        for submission in filter(lambda submission: submission.open, submissions):
            with submission.open() as stream:
                found[stream.read().decode()] = submission.student
            assert submission.late == ("_LATE_" in submission.file)
    assert found == LAYOUTS[layout]


def test_a_broken_zip_is_explained(tmp_path):
    (tmp_path / "class.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(CourseError, match="whole zip"), submissions_in(tmp_path / "class.zip"):
        pass


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_reads_the_same_however_it_was_saved(tiny, encoding):
    text = tiny.notebook().decode().replace("{", "{\r\n ", 1)
    work = read_work(io.BytesIO(text.encode(encoding)))
    assert (work.cells, work.assignment) == (tiny.cells(), "tiny")


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b" \n", "empty"),
        (b'{"cells": []}', "empty"),
        (b'{"cells": [{"cell_type": "code", "sou', "damaged"),
        (b'{"cells": [{"cell_type": "code", "source": 3}]}', "damaged"),
        (b'{"cells": [{"cell_type": "Code", "source": "x"}]}', "damaged"),
        (b'{"worksheets": []}', "damaged"),
        (b"[" * 5000, "damaged"),
        (b"%PDF-1.7 \xff", "damaged"),
        (b"null", "damaged"),
        (b" " * 10001, "oversized"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_file_says_why(content, status, monkeypatch):
    monkeypatch.setattr(notebook_file, "LARGEST_FILE", 10000)
    with pytest.raises(Unusable) as problem:
        read_work(io.BytesIO(content))
    assert problem.value.status == status
