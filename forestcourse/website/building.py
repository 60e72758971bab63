"""Build the website: run what has changed, call Sphinx, and swap the new site in whole."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from filelock import FileLock
from joblib import cpu_count
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from yaml import YAMLError

from forestcourse.errors import CourseError
from forestcourse.files import files_in
from forestcourse.notebooks import MAX_KERNELS, read
from forestcourse.website.inpage.runtime import cached_runtime, fetch_runtime
from forestcourse.website.outputs import (
    WEBSITE,
    MissingLibrary,
    Outputs,
    Script,
    digest,
    scripts_of,
)

HTML = Path("_build/html")
NEXT = Path("_build/next")  # where the site is written until it is known to be sound
DRAFT = Path("_build/draft")  # what a reader sees during the very first build
COLAB = Path("_build/colab")
DOCTREES = Path("_build/.doctrees")
LOCK = Path("_build/lock")
STAMP = Path("_build/fingerprint")
OPENING_SCRIPTS = 3  # the front page, and lessons 0 and 1
# How many scripts have finished at each draft. Drafts grow rarer, as each slows the lessons.
DRAFTS_AFTER = {0, OPENING_SCRIPTS, 7, 15}


def build(book: Path, *, drafts: bool = False) -> Path:
    """Write the site, with warnings as errors, and return its folder. A failure changes nothing.

    With `drafts`, the pages are also written to `DRAFT` while the lessons are still running.
    """
    with FileLock(book / LOCK):
        sources = fingerprint(book)
        outputs = Outputs(book)
        scripts = [script for page in pages_of(book) for script in scripts_of(page, book)]
        waiting = [script for script in scripts if not outputs.has(script)]
        with ThreadPoolExecutor(1) as drafter:
            for finished in _run_all(waiting, outputs):
                if drafts and finished in DRAFTS_AFTER and finished < len(waiting):
                    drafter.submit(_sphinx, book, DRAFT)
                if drafts and finished == OPENING_SCRIPTS:
                    drafter.submit(fetch_runtime)  # a failure is reported by the last Sphinx run

        print("Writing the pages.", flush=True)
        if not _sphinx(book, NEXT):
            raise CourseError("The book did not build: see the messages above.")
        (book / STAMP).unlink(missing_ok=True)
        _swap_in(book / NEXT, book / HTML)
        _remove(book / DRAFT)
        outputs.keep_only(scripts)
        is_whole = cached_runtime().is_dir() and all(outputs.has(script) for script in scripts)
        if is_whole:  # or else the next build tries again for what is missing
            (book / STAMP).write_text(sources, encoding="ascii")
    return book / HTML


def write_draft(book: Path) -> None:
    """Write every page to `DRAFT`, with whatever outputs there are."""
    with FileLock(book / LOCK):
        _sphinx(book, DRAFT)
    if not (book / DRAFT / "index.html").exists():
        raise CourseError("There is no page to serve.")


def is_current(book: Path) -> bool:
    """Whether the site is there, and nothing that it depends on has changed."""
    stamp = book / STAMP
    built = stamp.is_file() and (book / HTML / "index.html").is_file()
    return built and stamp.read_text("ascii") == fingerprint(book)


def build_if_changed(book: Path) -> Path:
    """The site's folder, built first unless it is current."""
    return book / HTML if is_current(book) else build(book)


def fingerprint(book: Path) -> str:
    """A digest of all that the site depends on."""
    return digest(files_in(book / "chapters", book / "exercises"), _settings(book))


def pages_of(book: Path) -> list[Path]:
    """The files that `_toc.yml` lists: the front page, and then the others by name."""
    try:
        contents = parse_toc_yaml(book / "_toc.yml")
    except (MalformedError, YAMLError) as error:
        raise CourseError(f"Cannot read {book / '_toc.yml'}: {error}") from error
    names = sorted(contents, key=lambda name: (name != contents.root.docname, name))
    paths = [book / f"{name}{suffix}" for name in names for suffix in ("", ".md", ".ipynb")]
    return [path for path in paths if path.is_file()]


def _shared_by_pages(book: Path) -> str:
    """A digest of all but the bodies of lessons, which only the glossary shows elsewhere."""
    pages = pages_of(book)
    notebooks = [read(page) for page in pages if page.suffix == ".ipynb"]
    openings = [cell.source for notebook in notebooks for cell in notebook.cells[:1]]
    files = [*(page for page in pages if page.suffix == ".md"), *files_in(book / "exercises")]
    return digest(files, _settings(book), str(cached_runtime().is_dir()), *openings)


def _settings(book: Path) -> str:
    files = [book / "_config.yml", book / "_toc.yml", *files_in(WEBSITE)]
    return digest(files, Outputs(book).surroundings, os.environ.get("COURSE_REPOSITORY", ""))


def _run_all(scripts: Sequence[Script], outputs: Outputs) -> Iterator[int]:
    """Run the scripts on all cores, and yield how many have finished, from 0 up."""
    failures = []
    pool = ThreadPoolExecutor(min(cpu_count(), MAX_KERNELS))
    try:
        running = {pool.submit(outputs.fill, script): script for script in scripts}
        yield 0
        for finished, future in enumerate(as_completed(running), start=1):
            name = running[future].page.name
            try:
                future.result()
                outcome = f"ran {name}"
            except MissingLibrary as error:
                outcome = f"left {name} without its figures: {error}"
            except CourseError as error:
                outcome = f"{name} failed"
                failures.append(str(error))
            print(f"[{finished}/{len(scripts)}] {outcome}", flush=True)
            yield finished
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise CourseError("\n".join(failures))


def _sphinx(book: Path, folder: Path) -> bool:
    """Write the pages to `folder`, and say whether that went without a warning."""
    is_draft = folder == DRAFT
    _remove(book / NEXT)
    # Sphinx redoes only the pages that have changed, and warns only about those. So its earlier
    # work is reused only after a clean run, and while all that the pages share is the same.
    clean = book / DOCTREES / _shared_by_pages(book)
    if clean.exists():
        clean.unlink()
        if not is_draft and (book / HTML).exists() and cached_runtime().is_dir():
            shutil.copytree(book / HTML, book / NEXT)
    else:
        _remove(book / DOCTREES)
    # In a process of its own, because Sphinx takes over logging and docutils for good.
    arguments = [str(book), str(book / folder), *(["draft"] if is_draft else [])]
    command = [sys.executable, "-m", "forestcourse.website.sphinx_run", *arguments]
    if subprocess.run(command, capture_output=is_draft, check=False).returncode:
        return False
    clean.touch()
    return True


def _swap_in(new: Path, target: Path) -> None:
    old = target.with_name("old")
    _remove(old)
    if target.exists():
        target.rename(old)
    new.rename(target)
    _remove(old)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
