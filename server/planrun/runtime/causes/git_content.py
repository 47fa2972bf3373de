"""What a commit names and git has not delivered: a submodule's files, or decrypted ones."""

import posixpath
import re
import shlex

from planrun.repo.git import Git
from planrun.repo.lanes.lane_worktree import submodules
from planrun.runtime.causes.failure import Failure

_ENCRYPTED = b"\0GITCRYPT\0"
_CANNOT_DECODE = re.compile(r"GITCRYPT|UnicodeDecodeError|null bytes|(?i:(in)?valid utf-?8)")


def empty_submodule(failure: Failure) -> str | None:
    missing = " ".join((*failure.missing_paths, *failure.missing_modules))
    for path in submodules(failure.lane).values():
        if not (failure.lane / path).is_dir() or any((failure.lane / path).iterdir()):
            continue
        name = re.escape(posixpath.basename(path)).replace(r"\-", "[-_]")
        is_used = any(path in text for _, text in failure.scripts) or path in failure.output
        if re.search(rf"\b{name}\b", missing) or (is_used and (missing or failure.is_silent)):
            return (
                f"It probably needs the submodule {path}, which is not checked out. A lane gets "
                f"those that your checkout has, so run `git submodule update --init --recursive "
                f"{shlex.quote(path)}` there."
            )
    return None


def still_encrypted(failure: Failure) -> str | None:
    git = Git(failure.checkout)
    # Each key has a filter of its own.
    named = git.maybe("grep", "-oh", "filter=git-crypt[-a-zA-Z0-9_]*", "--", "*.gitattributes")
    filtered = [f":(attr:{name})" for name in set((named or "").split())]
    for path in (path for each in filtered for path in git.paths("ls-files", "-z", each)):
        name, file = posixpath.basename(path), failure.lane / path
        in_scripts = not failure.names_tests and any(name in text for _, text in failure.scripts)
        is_suspect = in_scripts or name in failure.output or _CANNOT_DECODE.search(failure.output)
        if is_suspect and file.is_file():
            with file.open("rb") as opened:
                if opened.read(len(_ENCRYPTED)) == _ENCRYPTED:
                    return (
                        f"It probably needs {path}, which git-crypt has not decrypted. A lane "
                        "uses your checkout's key, so run `git-crypt unlock` there."
                    )
    return None
