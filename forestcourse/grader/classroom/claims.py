"""What the name of a file or folder says about whose it is, as Canvas and Moodle write them."""

import re
import unicodedata
from dataclasses import dataclass

CANVAS, ANONYMOUS, MOODLE = "canvas", "anonymous", "moodle"
FOLDER, FILE, STATED = "folder", "file", "stated"

MOODLE_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<own>.*))?$"
)
UPLOADED_AGAIN = re.compile(r"-\d+(?=\.\w+$)")  # Canvas renames the second helpers.py helpers-1.py
UPLOAD = r"_(?:(?P<upload>\d+)_(?P<own>.+)|(?:text|link)\.html)$"
CANVAS_NAME = re.compile(rf"(?P<name>\w*?)(?P<late>_LATE|_late)?_(?P<id>\d+){UPLOAD}")
ANONYMOUS_NAME = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{{5}}){UPLOAD}")
HOLDS_A_CLASS = re.compile(r"(\w+[ _-])*submissions|class|students|section[ _-]*\w{0,3}", re.I)
VERSION = re.compile(
    r"\(\d+\)|(?<![a-z])(?:(?:v|version|copy|attempt|draft|try|final|fixed)[ _-]*\d*"
    r"|old|new|backup|latest|late|first|second|revised|resubmission|submission|of|ipynb|txt|zip"
    r")(?![a-z])",
    re.I,
)


@dataclass(frozen=True)
class Claim:
    """Whose a file is said to be."""

    name: str
    id: str = ""
    kind: str = STATED

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})".strip() if self.id else self.name


@dataclass(frozen=True)
class Export:
    """A name that Canvas or Moodle gave."""

    claim: Claim
    own: str  # the student's name for the file, if this is not a folder
    upload: int = 0  # Canvas numbers files in the order that they arrive
    late: bool = False


def exported(name: str) -> Export | None:
    if found := MOODLE_NAME.match(name):
        return Export(Claim(found["name"], found["id"] or "", MOODLE), found["own"] or "")
    for kind, pattern in [(ANONYMOUS, ANONYMOUS_NAME), (CANVAS, CANVAS_NAME)]:
        if found := pattern.match(name):
            claim = Claim(found["name"], found["id"], kind)
            own = found["own"] or name.rpartition("_")[2]
            return Export(claim, own, int(found["upload"] or 0), bool(found["late"]))
    return None


def words(text: str) -> list[str]:
    """The letters and digits of a name, without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def squashed(text: str) -> str:
    return "".join(words(text))


def gist(path: str, assignment: str = "") -> str:
    """What is left of a path without the assignment's name and the words that mark a version."""
    left = words(VERSION.sub(" ", path.replace(assignment, " ") if assignment else path))
    return " ".join(dict.fromkeys(left))
