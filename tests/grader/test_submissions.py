"""Which files can be read."""

import io

import pytest

from forestcourse.grader.mark import notebook_file
from forestcourse.grader.mark.notebook_file import Unusable, read_work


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
