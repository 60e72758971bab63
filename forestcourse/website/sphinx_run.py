"""`python -m forestcourse.website.sphinx_run BOOK FOLDER [TAG ...]`: one run of Sphinx."""

import sys
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

if __name__ == "__main__":
    book, folder, *tags = sys.argv[1:]
    failed = build_sphinx(
        Path(book),
        Path(folder),
        noconfig=True,
        path_config=Path(book, "_config.yml"),
        confoverrides={"latex_individualpages": False},
        tags=tags,
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    sys.exit(bool(failed))
