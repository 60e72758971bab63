"""Make nbval compare exactly what `course refresh` stores: the plain text of every output."""

import os

from nbval.plugin import IPyNbCell

from forestcourse.notebooks import UNATTENDED

os.environ.update(UNATTENDED)

NEVER_STORED = ("text/html", "text/markdown", "text/latex", "image/svg+xml")


def pytest_collection_modifyitems(items):
    for notebook in {item.parent for item in items if isinstance(item, IPyNbCell)}:
        notebook.skip_compare += NEVER_STORED
