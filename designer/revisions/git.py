"""Reading the last commit of the repository that a factory is in.

The repository's configuration is as untrusted as the factory. So only plumbing is used, which applies no filter,
text conversion, hook or signature check, and git may not fetch an object that it lacks.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from runtime.documents.text import MAX_DOCUMENT_SIZE, DocumentError

_PATIENCE_SECONDS = 10
_OPTIONS = ("--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit")
# The list of protocols outranks the repository's settings, in versions that do not know GIT_NO_LAZY_FETCH too.
_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_CAUSES = {
    "not a git repository": "The factory is not in a git repository.",
    "Needed a single revision": "The git repository has no commit yet.",
}


class GitError(DocumentError):
    """There is no commit to read, and the message says why."""


@dataclass(frozen=True)
class Head:
    root: Path
    commit: str

    @classmethod
    def of(cls, root: Path) -> "Head":
        return cls(root, _git(root, "rev-parse", "--verify", "HEAD^{commit}").decode().strip())

    def subject(self) -> str:
        message = self._object("commit", self.commit).partition(b"\n\n")[2]
        return message.partition(b"\n")[0].decode(errors="replace")[:200]

    def read(self, file: str) -> bytes | None:
        """By its path from the factory's root. None if the commit has no plain file there."""
        entry = _git(self.root, "ls-tree", self.commit, "--", file).split()
        return self._object("blob", entry[2].decode()) if entry and entry[0].startswith(b"100") else None

    def _object(self, kind: str, name: str) -> bytes:
        if int(_git(self.root, "cat-file", "-s", name)) > MAX_DOCUMENT_SIZE:
            raise GitError(f"What git holds is larger than the limit of {MAX_DOCUMENT_SIZE >> 20} MB.")
        return _git(self.root, "cat-file", kind, name)


def _git(root: Path, *arguments: str) -> bytes:
    program = shutil.which("git")
    # Windows looks in the working folder first, which may be the factory.
    if program is None or Path(program).resolve().is_relative_to(root):
        raise GitError("Git is not installed.")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [program, "-C", root, *_OPTIONS, *arguments],
            env=inherited | _VARIABLES,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"Git did not answer within {_PATIENCE_SECONDS} seconds.") from None
    except OSError as error:
        raise GitError(f"Git cannot be started: {error.strerror}.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        known = (cause for words, cause in _CAUSES.items() if words in said)
        raise GitError(next(known, f"Git cannot read the repository: {said.removeprefix('fatal: ')}"))
    return done.stdout
