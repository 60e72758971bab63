"""Put new results in place without ever damaging or deleting earlier ones."""

import itertools
import secrets
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from forestcourse.grader.classroom.batch import Result
from forestcourse.grader.classroom.reports import write_reports

SEED_FILE = "seed.txt"
EARLIER = "earlier"
CONTENTS = ["feedback", "gradescope", "summary.html", "tasks.csv", SEED_FILE, "grades.csv"]


def seed_for(folder: Path) -> str:
    """The seed of the results already there, so that grading again agrees; or else a new one."""
    path = folder / SEED_FILE
    return path.read_text(encoding="utf-8").strip() if path.exists() else secrets.token_hex(16)


def publish(results: list[Result], seed: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        draft = Path(name)
        write_reports(results, draft)
        (draft / SEED_FILE).write_text(seed + "\n", encoding="utf-8")
        with ThreadPoolExecutor(1) as aside:  # Ctrl-C reaches only the main thread
            aside.submit(_swap, draft, folder).result()


def _swap(draft: Path, folder: Path) -> None:
    old = [folder / name for name in reversed(CONTENTS) if (folder / name).exists()]
    if old:
        shelves = (folder / EARLIER / str(number) for number in itertools.count(1))
        shelf = next(shelf for shelf in shelves if not shelf.exists())
        shelf.mkdir(parents=True)
        for path in old:
            path.rename(shelf / path.name)
    for name in CONTENTS:
        (draft / name).rename(folder / name)
