"""The one place that decides which of a working folder's files go into a commit."""

import filecmp
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from planrun.repo import generated, history, snapshot, trees, untracked
from planrun.repo.checkout import find_checkout
from planrun.repo.git import Git, GitError
from planrun.repo.lane_worktree import submodules
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start, ignored_by_stamp
from planrun.runtime.test_files import is_test_file
from planrun.secrets.file_names import is_secret_by_name
from planrun.secrets.randomness import looks_random
from planrun.secrets.scanner import Scanner, Secret, assigned_secrets

LARGEST_BYTES = 10_000_000
NESTED_REPOSITORY = "the history of a nested repository"
_IGNORED_AT_START = "git ignored it in your checkout"
_SECRET_BY_NAME = "a secret, by its name"

_LOG = re.compile(r"(\.log(\.\d+)?|(^|/)nohup\.out)$")
_TEST_DATA = re.compile(r"(^|/)(_*fixtures?_*|test[_-]?data|(tests?|spec)/[^/]+)/")
_CACHE_FILE = re.compile(
    r"(\.(py[co]|sw[op]|orig|rej|bak|pid|tsbuildinfo)|~"
    r"|(^|/)(\.(DS_Store|eslintcache|coverage(\..+)?)|(coverage|junit)\.xml))$"
)
_REFUSED_BY_GIT = re.compile(r"(?i)(^|/)(\.git|git~1)[. ]*(/|$)")


class Selection(NamedTuple):
    tree: str
    left_out: dict[str, str]
    """The reason for each file that differs from `tree`. Packages and caches are not listed."""
    leaks: list[str]
    """Those of them that are tracked, and have gained a secret."""
    new: untracked.Untracked


def select(
    ctx: EffectContext,
    git: Git,
    own_git_dir: Path,
    base: str,
    *,
    leave: Collection[str] = (),
    copied: Collection[str] = (),
) -> Selection:
    """Stores the working folder as a tree. The paths in `leave` stay as `base` has them."""
    with snapshot.compare(git, own_git_dir, base, leave, named_files(ctx)) as found:
        touched, gone = ([p for p in paths if p not in leave] for paths in found[1:3])
        rules, nested = Rules(ctx, found.git, base, copied, gone), found.new.repositories
        declared = submodules(git.folder).values() if nested else ()
        modules = {f"{path}/" for path in declared if f"{path}/.git" in nested}
        new = [path for path in found.new.files if not untracked.is_under(path, modules)]
        left_out = rules.reasons([path for path in new if not path.endswith("/")])
        worktrees = {path.removesuffix(".git") for path in nested if _is_a_worktree(git, path)}
        left_out |= {
            path: "a second worktree" for path in new if untracked.is_under(path, worktrees)
        }
        leaks = {path: reason for path in touched if (reason := rules.secret_in(path))}
        written = [p for p in (*new, *touched) if not (p in left_out or p in leaks or p[-1] == "/")]
        tree = found.store([*written, *(path.rstrip("/") for path in modules)], gone)
        left_out |= {p: NESTED_REPOSITORY for p in nested if not untracked.is_under(p, modules)}
        return Selection(tree, left_out | leaks, list(leaks), found.new)


def _is_a_worktree(git: Git, link: str) -> bool:
    found = find_checkout((git.folder / link).parent)
    return found is not None and found.own_git_dir != found.git_dir and found.root != git.folder


def is_litter(path: str) -> bool:
    return bool(_LOG.search(path) or _CACHE_FILE.search(path)) and not _TEST_DATA.search(path)


def named_files(ctx: EffectContext) -> set[str]:
    """What the task's `files:` name. A pattern among them equals no path, and so lets none in."""
    return {str(PurePosixPath(path)) for path in (ctx.task.spec.files if ctx.task else ())}


class Rules:
    """`copied` are the user's own files that `copy` brought in. `gone` are deleted from `base`."""

    def __init__(
        self,
        ctx: EffectContext,
        git: Git,
        base: str,
        copied: Collection[str] = (),
        gone: Collection[str] = (),
    ) -> None:
        self._ctx, self._git, self._base, self._copied, self._gone = ctx, git, base, copied, gone
        self._named, self._of_new_files = named_files(ctx), Scanner({}, [])

    def reasons(self, new: list[str]) -> dict[str, str]:
        """Why each of these new files stays out of a commit. Those that go in are not listed."""
        if not new:
            return {}
        ignored, users_own = untracked.ignore_rules(self._git, new), ignored_at_start(self._ctx)
        secret_files = (self._git.folder / path for path in new if is_secret_by_name(path))
        self._of_new_files, found = Scanner({}, secret_files), {}
        moved_names = {PurePosixPath(path).name for path in self._gone}
        for path in new:
            rule = f"ignored by {ignored[path]}" if path in ignored else None
            if path in self._copied:
                found[path] = "a changed copy of your own file, from the setting `copy`"
            elif _REFUSED_BY_GIT.search(path):
                found[path] = "git refuses this name"
            elif untracked.is_under(path, users_own):
                found[path] = rule or _IGNORED_AT_START
            elif original := self._users_original(path):
                found[path] = f"it is your own {original}, which git ignores"
            elif rule and PurePosixPath(path).name in moved_names:
                # Moved and edited, it may still have gained a secret.
                found |= {path: secret} if (secret := self.secret_in(path)) else {}
            elif (reason := rule or self._by_its_nature(path)) and not self._was_moved(path):
                found[path] = reason
        return found

    def leak_in(self, written: history.Written) -> str | None:
        """Names what a worker's own commits hold that never should have been committed."""
        users_own = ignored_at_start(self._ctx)
        for path in (path for path in written.paths if path not in self._named):
            is_theirs = untracked.is_under(path, users_own)
            is_unfit = is_theirs or is_secret_by_name(path)
            if is_unfit and trees.blob_at(self._git, self._base, path) is None:
                return f"{path} ({_IGNORED_AT_START if is_theirs else _SECRET_BY_NAME})"
        allowed = "".join(map(self._text, self._named.intersection(written.paths)))
        secret = self._new_secret(written.text, lambda: allowed)
        return secret and secret.kind

    def secret_in(self, path: str) -> str | None:
        before = cache(partial(trees.text_at, self._git, self._base, path))
        secret = None if path in self._named else self._new_secret(self._text(path), before, path)
        return secret and f"it holds {secret.kind} on line {secret.line}"

    def _new_secret(self, text: str, allowed: Callable[[], str], path: str = "") -> Secret | None:
        """The first secret in `text` that is neither in `allowed` nor in the repository."""
        # An agent makes up values such as `dev-secret-key`, for its `.env` and its example alike.
        of_new_files = (s for s in self._of_new_files.values_in(text) if looks_random(s.value))
        assigned = assigned_secrets(text) if path and not is_test_file(path) else ()
        for secret in chain(self._ctx.scanner.secrets_in(text), of_new_files, assigned):
            # Different keys can have whole lines in common.
            lines = (line.strip() for line in secret.value.splitlines())
            if not all(line in allowed() or self._is_committed(line) for line in lines):
                return secret
        return None

    def _by_its_nature(self, path: str) -> str | None:
        file = self._git.folder / path
        if path in self._named:
            return None
        if file.is_symlink():
            return "a link that works only on this machine" if self._leads_back(file) else None
        if is_secret_by_name(path) and not _TEST_DATA.search(path):
            return _SECRET_BY_NAME
        if is_litter(path):
            return "a log" if _LOG.search(path) else "a cache, a backup or a tool's report"
        if _size(file) > LARGEST_BYTES and not self._goes_to_lfs(path):
            return f"over {LARGEST_BYTES // 1_000_000} MB"
        return self.secret_in(path)

    def _users_original(self, path: str) -> str | None:
        """The user's file that this one is, under another name or as a copy of a copied one."""
        file, home = self._git.folder / path, Path(self._ctx.run.origin.home)
        if path in self._named or not _size(file):
            return None
        stamp = untracked.stamps(self._git.folder, [path]).get(path, "")
        alike = self._copied_by_size.get(_size(file), ())
        with suppress(OSError):
            same = (each for each in alike if filecmp.cmp(home / each, file, shallow=False))
            return self._ignored_by_stamp.get(stamp) or next(same, None)
        return None

    @cached_property
    def _copied_by_size(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for path in self._copied:
            found.setdefault(_size(Path(self._ctx.run.origin.home, path)), []).append(path)
        return found

    @cached_property
    def _ignored_by_stamp(self) -> dict[str, str]:
        return ignored_by_stamp(self._ctx)

    def _leads_back(self, link: Path) -> bool:
        """Whether it leads to installed packages, or names the user's checkout or this folder."""
        origin, target = self._ctx.run.origin, Path(os.path.realpath(link))
        ours = (origin.home, origin.checkout, str(self._git.folder))
        is_ours = any(target.is_relative_to(folder) for folder in ours)
        is_packages = generated.kind_of(target.parent, target.name) == "packages"
        return is_packages or (is_ours and link.readlink().is_absolute())

    def _goes_to_lfs(self, path: str) -> bool:
        is_marked = self._git.paths("check-attr", "-z", "filter", "--", path)[2:] == ["lfs"]
        return is_marked and self._git.maybe("config", "filter.lfs.clean") is not None

    def _was_moved(self, path: str) -> bool:
        """A tracked file that only has a new name is no new file."""
        same_size = self._gone_by_size.get(_size(self._git.folder / path), ())
        return bool(same_size) and self._git.maybe("hash-object", "--", path) in same_size

    @cached_property
    def _gone_by_size(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for size, blob in self._blobs_of(set(self._gone)) if self._gone else ():
            found.setdefault(size, []).append(blob)
        return found

    def _blobs_of(self, paths: Collection[str]) -> Iterator[tuple[int, str]]:
        staged = (entry.partition("\t") for entry in self._git.paths("ls-files", "-z", "--stage"))
        asked = "".join(f"{details.split()[1]}\n" for details, _, path in staged if path in paths)
        for line in self._git("cat-file", "--batch-check", stdin=asked.encode()).splitlines():
            match line.split():
                case [blob, "blob", size] if size != "0":
                    yield int(size), blob

    def _is_committed(self, part: str) -> bool:
        with suppress(GitError):
            # By way of stdin, since other users can read a process's arguments.
            self._git("grep", "-qF", "-f", "-", self._base, stdin=part.encode(errors="replace"))
            return True
        return False

    def _text(self, path: str) -> str:
        """Empty for a file that is large or cannot be read. A database, too, holds its text as is."""
        file = self._git.folder / path
        with suppress(OSError):
            if not file.is_symlink() and _size(file) <= LARGEST_BYTES:
                return file.read_bytes().decode(errors="replace")
        return ""


def _size(file: Path) -> int:
    try:
        return file.lstat().st_size
    except OSError:
        return 0
