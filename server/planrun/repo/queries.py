"""Read-only questions about the checkout at `root`, for callers that run no git themselves."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from planrun.plan.encoding import NotText, decode
from planrun.repo import history, trees
from planrun.repo.git import Git, GitError, supported_version


def git_version(root: Path) -> str:
    return supported_version(Git(root))


def commit_named(root: Path, name: str) -> str | None:
    return history.resolve(Git(root), name)


def commit_that_added(root: Path, tip: str, path: str) -> str | None:
    """Through renames. None if `tip` has no such file."""
    if trees.blob_at(Git(root), tip, path) is None:
        return None
    first = ("log", "-1", "--no-show-signature", "--follow", "--diff-filter=AC", "--format=%H")
    return Git(root)(*first, tip, "--", history.literal(path)) or None


def blob_in(root: Path, commit: str, path: str) -> str | None:
    found = trees.blob_at(Git(root), commit, path)
    return found.id if found else None


def head_contains(root: Path, commit: str) -> bool:
    return history.is_ancestor(Git(root), commit, "HEAD")


def committed_text(root: Path, commit: str, path: str) -> str:
    """Empty if the file, the commit or the checkout is not there."""
    with suppress(GitError, NotText):
        return decode(Git(root).raw("cat-file", "blob", f"{commit}:{path}"))[0]
    return ""


def markdown_files(root: Path) -> list[str]:
    """The Markdown files under `root`, tracked or not, that git does not ignore."""
    return Git(root).paths("ls-files", "-z", "-co", "--exclude-standard", "--", "*.md")


def files_in(root: Path, *, untracked: bool) -> list[str]:
    """The tracked files, and with `untracked` all others that git does not ignore."""
    return Git(root).paths("ls-files", "-z", *(("-co", "--exclude-standard") if untracked else ()))


def blob_size(root: Path, blob: str) -> int:
    return int(Git(root)("cat-file", "-s", blob))


def blob_content(root: Path, blob: str) -> bytes:
    return Git(root).raw("cat-file", "blob", blob)


def patch_between(
    root: Path, old: str, new: str, without: Sequence[str] = (), only: Sequence[str] = ()
) -> str:
    return history.patch(Git(root), old, new, without, only)


def changes_between(root: Path, old: str, new: str) -> list[trees.FileChange]:
    return trees.changes(Git(root), old, new)


def paths_changed_by(root: Path, commit: str) -> list[str]:
    return [change.path for change in changes_between(root, f"{commit}^", commit)]


def log_with_verdicts(root: Path) -> str:
    """A line for each commit, with its verdict and approvers."""
    verdict = "%(trailers:key=Planrun-Verdict,key=Planrun-Approved-By,separator=%x2C )"
    return Git(root)("log", "--no-show-signature", f"--format=%h %<(22)%s {verdict}")
