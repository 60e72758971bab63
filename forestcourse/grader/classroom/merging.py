"""Add one run's attempts to those of earlier runs."""

from collections.abc import Callable

from forestcourse.grader.classroom.claims import Claim, exported
from forestcourse.grader.classroom.ledger import GRADED, NEEDS_A_FILE, Attempt

Sighting = tuple[str, str, str]  # a source, a path in it and the digest of that file
Identity = tuple[str, str, int, str, str]


def merged(
    earlier: list[Attempt], found: list[Attempt], seen: set[Sighting], owner: Callable[[Claim], str]
) -> list[Attempt]:
    def identity(attempt: Attempt) -> Identity:
        export = exported(attempt.name)  # which starts with the student's name, and that can change
        name = attempt.name.removeprefix(export.claim.name) if export else attempt.name
        return owner(attempt.claim), name, attempt.upload, attempt.digest, attempt.work

    present: dict[Identity, Attempt] = {}
    for attempt in found:  # one file can be in two downloads, or with each member of a group
        first = present.setdefault(identity(attempt), attempt)
        first.handed_in = min(filter(None, [first.handed_in, attempt.handed_in]), default="")
    holders = {(owner(attempt.claim), attempt.file) for attempt in found}
    before = {
        identity(old): old
        for old in earlier
        # A file that is now known to be another student's, or nobody's, is taken away.
        if (owner(old.claim), old.file) in holders or not _is_among(old, seen)
    }
    absent = {key: old for key, old in before.items() if key not in present}
    sources = {attempt.source for attempt in found}
    for old in absent.values():
        old.withdrawn |= old.source in sources
    for key, attempt in present.items():
        if same := before.get(key):
            attempt.batch = same.batch
            attempt.replaced = same.replaced
            attempt.file = same.file
            _inherit(same, attempt)
        for old_key, old in absent.items():
            is_namesake = old_key[:2] == key[:2] or _is_same_upload(old, attempt)
            if is_namesake and not old.replaced and (not same or old.source == attempt.source):
                _replace(old, attempt)
    return list((before | present).values())


def _is_same_upload(old: Attempt, new: Attempt) -> bool:
    """Canvas adds LATE to a name, or drops it, when the deadline there is changed."""
    is_same_file = (old.source, old.upload, old.digest) == (new.source, new.upload, new.digest)
    return is_same_file and bool(old.upload)


def _is_among(old: Attempt, seen: set[Sighting]) -> bool:
    if old.is_imported:
        return any(old.file == path for _, path, _ in seen)
    return (old.source, old.file, old.digest) in seen


def _replace(old: Attempt, new: Attempt) -> None:
    """A changed file of the same name is a correction, unless it was handed in at another time."""
    is_later = new.handed_in not in ("", old.handed_in) and not old.is_imported
    if is_later or new.is_after_worksheet or new.upload not in (0, old.upload):
        return
    was_readable = old.status in (GRADED, NEEDS_A_FILE)
    if was_readable and (new.status != GRADED or new.assignment != old.assignment):
        return
    old.replaced = True
    new.replaced = False
    _inherit(old, new)


def _inherit(old: Attempt, new: Attempt) -> None:
    """What was known of how it was handed in still holds."""
    new.handed_in = new.handed_in or old.handed_in
    new.upload_name = new.upload_name or old.upload_name
    if new.flagged_late is None:
        new.flagged_late = old.flagged_late
