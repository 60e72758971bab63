"""The page that `course lab` opens: how to begin, and a link to every notebook."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import yaml
from jinja2 import Template

from forestcourse.lab.own_copy import OwnCopy
from forestcourse.notebooks import parse

WELCOME = "Welcome.md"
TEMPLATE = Path(__file__).with_name("welcome.md.jinja")
# These pages need the book's build, or are not for learners.
ONLY_IN_THE_BOOK = ["index.md", "api.md", "instructors.md"]


def welcome_page(course: dict[str, bytes], copy: OwnCopy) -> bytes:
    contents = yaml.safe_load(course["_toc.yml"])
    parts = []
    for part in contents.get("parts", [contents]):
        files = [entry.get("file", "") for entry in part.get("chapters", [])]
        pages = [_page(name, course, copy) for file in files if (name := _name(file, copy))]
        if pages:
            parts.append({"caption": part.get("caption", "Contents"), "pages": pages})
    template = Template(TEMPLATE.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True)
    return template.render(parts=parts).encode()


def _name(file: str, copy: OwnCopy) -> str | None:
    for name in (file, f"{file}.ipynb", f"{file}.md"):
        if (copy.folder / name).is_file() and PurePosixPath(name).name not in ONLY_IN_THE_BOOK:
            return name
    return None


def _page(name: str, course: dict[str, bytes], copy: OwnCopy) -> dict[str, str | bool]:
    text = course.get(name, b"").decode()
    if text and name.endswith(".ipynb"):
        text = parse(course[name], name).cells[0].source
    title = re.search(r"^# (.+)", text, re.MULTILINE)
    newer = [path.relative_to(copy.folder).as_posix() for path in copy.new_versions(name)]
    return {
        "title": title[1].strip() if title else PurePosixPath(name).stem,
        "link": quote(name),
        "newer": quote(newer[-1]) if newer else "",
        "is_core": "**Core route.**" in text,
    }
