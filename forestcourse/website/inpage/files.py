"""The files that the site needs for Python in the page, besides the fetched runtime."""

from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

PACKAGE = Path(__file__).parents[2]
STATIC = Path(__file__).with_name("static")
PYTHON = [
    "*.py",
    "grader/*.py",
    "grader/mark/*.py",
    "grader/run/*.py",
    "website/__init__.py",
    "website/inpage/__init__.py",
    "website/inpage/roles.py",
    "website/inpage/python/*.py",
]


def page_files(keys: list[Path]) -> dict[str, bytes]:
    """The scripts, the style sheet, and one archive of the checker and the practice keys."""
    files = {path.name: path.read_bytes() for path in sorted(STATIC.iterdir())}
    sources = [path for pattern in PYTHON for path in sorted(PACKAGE.glob(pattern))]
    members = {path.relative_to(PACKAGE.parent).as_posix(): path for path in sources}
    members |= {f"checks/{path.name}": path for path in keys}
    archive = BytesIO()
    with ZipFile(archive, "w") as zipped:
        for name, path in members.items():
            zipped.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)  # with no date
    return files | {"course.zip": archive.getvalue()}


def folder_name(files: dict[str, bytes]) -> str:
    """Changes with the content, so that no browser mixes cached files of two editions."""
    return f"inpage-{sha256(b''.join(files.values())).hexdigest()[:12]}"
