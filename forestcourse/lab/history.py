"""What git knows about a clone. A folder that is no git repository has no history."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from forestcourse.errors import CourseError

NO_DELETIONS = ("diff", "--name-only", "-z", "--no-renames", "--diff-filter=d")


class History:
    def __init__(self, clone: Path) -> None:
        self._clone = clone
        self.exists = (clone / ".git").exists() and shutil.which("git") is not None

    def committed(self) -> list[str]:
        """The names of the files in the current commit."""
        return self._files_of("HEAD")

    def uncommitted(self) -> list[str]:
        """The files that are changed or new, unless git ignores them."""
        changed = self._names(*NO_DELETIONS, "HEAD")
        return changed + self._names("ls-files", "-z", "--others", "--exclude-standard")

    def stashed(self) -> Iterator[tuple[str, str]]:
        """The commit and the name of each file that `git stash` has put aside, newest first."""
        for line in self._git("stash", "list", "--format=%H %P").decode().splitlines():
            stash, base, _index, *untracked = line.split()
            yield from ((stash, name) for name in self._names(*NO_DELETIONS, base, stash))
            for commit in untracked:
                yield from ((commit, name) for name in self._files_of(commit))

    def versions(self, name: str) -> Iterator[bytes]:
        """The committed versions of a file, newest first."""
        log = self._git("log", "--full-history", "--diff-filter=AM", "--format=%H", "--", name)
        return (self.read(commit, name) for commit in log.decode().split())

    def read(self, commit: str, name: str) -> bytes:
        return self._git("cat-file", "blob", f"{commit}:{name}")

    def _files_of(self, commit: str) -> list[str]:
        return self._names("ls-tree", "-r", "-z", "--name-only", commit)

    def _names(self, *command: str) -> list[str]:
        return [name for name in self._git(*command).decode().split("\0") if name]

    def _git(self, *command: str) -> bytes:
        if not self.exists:
            return b""
        done = subprocess.run(["git", *command], cwd=self._clone, capture_output=True, check=False)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise CourseError(f"git cannot read {self._clone}: {reason}")
        return done.stdout
