"""Pack the installed course as a wheel, so that others run the very code that the author does."""

import base64
import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import forestcourse
from forestcourse.files import files_in
from forestcourse.grader.key import BUNDLED
from forestcourse.workspace import BOOK

# What `check`, `course check` and `course grade` import, beyond what the library needs.
GRADER_NEEDS = [
    "filelock",
    "ipython",
    "jinja2",
    "markdown-it-py",
    "mdit-py-plugins",
    "nbclient",
    "nbformat",
    "psutil",
    "python-dateutil",
]


def requirements() -> list[str]:
    library = [line for line in metadata.requires("forestlib") or [] if "extra ==" not in line]
    return library + GRADER_NEEDS


def pinned(names: Iterable[str]) -> list[str]:
    """These requirements, at the versions that are installed here."""
    bare = dict.fromkeys(re.split(r"[^\w.-]", name)[0] for name in names)
    return [f"{name}=={metadata.version(name)}" for name in bare]


def write_wheel(folder: Path, with_bundled_assignments: bool = False) -> Path:
    """The library and the grader. Unless it is asked for, no solution is in it."""
    version = metadata.version("forestlib")
    about = f"forestlib-{version}.dist-info"
    content = dict(_packages(with_bundled_assignments))
    needs = "".join(f"Requires-Dist: {line}\n" for line in requirements())
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: forestlib\nVersion: {version}\n"
        f"Requires-Python: >=3.11\n{needs}",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: course\nRoot-Is-Purelib: true\n"
        "Tag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ncourse = forestcourse.cli:main\n",
    }
    content |= {f"{about}/{name}": text.encode() for name, text in texts.items()}
    for licence in metadata.files("forestlib") or []:
        if licence.name == "LICENSE" and about in licence.parts:
            content[f"{about}/LICENSE"] = licence.read_binary()
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in content.items()]
    content[f"{about}/RECORD"] = "".join([*lines, f"{about}/RECORD,,\n"]).encode()
    path = folder / f"forestlib-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in content.items():
            wheel.writestr(name, data)
    return path


def _packages(with_bundled_assignments: bool) -> Iterator[tuple[str, bytes]]:
    course = Path(forestcourse.__file__).resolve().parent
    for package in (course.with_name("forestlib"), course):
        for path in files_in(package):
            if not path.is_relative_to(course / "book"):
                yield path.relative_to(package.parent).as_posix(), path.read_bytes()
    if with_bundled_assignments:
        for path in [BOOK / "_toc.yml", *files_in(BUNDLED / "solutions")]:
            yield f"forestcourse/book/{path.relative_to(BOOK).as_posix()}", path.read_bytes()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
