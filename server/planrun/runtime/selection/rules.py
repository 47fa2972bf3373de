"""The one place that decides which of a working folder's files go into a commit."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from planrun.repo import generated, snapshot, untracked
from planrun.repo.checkout import find_checkout
from planrun.repo.files import size_of
from planrun.repo.git import Git
from planrun.repo.lanes.lane_worktree import submodules
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection import by_name
from planrun.runtime.selection.ignored_at_start import WAS_IGNORED, ignored_at_start
from planrun.runtime.selection.leaks import Leaks
from planrun.runtime.selection.originals import Originals
from planrun.secrets.file_names import is_secret_by_name
from planrun.workers.agents.prompt_parts.briefing import BRIEFING_FILES

NESTED_REPOSITORY = "the history of a nested repository"
_LARGEST_BYTES = 10_000_000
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
    with snapshot.compare(git, own_git_dir, base, leave, by_name.named_files(ctx)) as found:
        touched = [path for path in found.touched if path not in leave]
        gone = [path for path in found.gone if path not in leave]
        declared = submodules(git.folder).values() if found.new.repositories else ()
        modules = {f"{path}/" for path in declared if f"{path}/.git" in found.new.repositories}
        nested = [path for path in found.new.repositories if not untracked.is_under(path, modules)]
        worktrees = {path.removesuffix(".git") for path in nested if _is_a_worktree(git, path)}
        new = [p for p in found.new.files if p[-1] != "/" and not untracked.is_under(p, modules)]
        # A controller that is killed can leave a briefing behind, which is nobody's work.
        new = [path for path in new if path not in BRIEFING_FILES]

        rules = Rules(ctx, found.git, base, new, copied, gone)
        leaks = {path: reason for path in touched if (reason := rules.leaks.in_file(path))}
        left_out = rules.reasons() | leaks | dict.fromkeys(nested, NESTED_REPOSITORY)
        left_out |= {p: "a second worktree" for p in new if untracked.is_under(p, worktrees)}
        written = [path for path in (*new, *touched) if path not in left_out]
        tree = found.store([*written, *(path.rstrip("/") for path in modules)], gone)
        return Selection(tree, left_out, list(leaks), found.new)


def _is_a_worktree(git: Git, link: str) -> bool:
    found = find_checkout((git.folder / link).parent)
    return found is not None and found.own_git_dir != found.git_dir and found.root != git.folder


class Rules:
    """Judges the files `new`, which the commit `base` lacks.

    `copied` are the user's own files that `copy` brought in. `gone` were deleted from `base`.
    """

    def __init__(
        self,
        ctx: EffectContext,
        git: Git,
        base: str,
        new: list[str],
        copied: Collection[str] = (),
        gone: Collection[str] = (),
    ) -> None:
        self._ctx, self._git, self._new, self._copied = ctx, git, new, copied
        self._named, self._originals = by_name.named_files(ctx), Originals(ctx, git, copied, gone)
        self.leaks = Leaks(ctx, git, base, new)

    def reasons(self) -> dict[str, str]:
        """Why each file stays out of a commit. Those that go in are not listed."""
        if not self._new:
            return {}
        rules, users_own = untracked.ignore_rules(self._git, self._new), ignored_at_start(self._ctx)
        found = {}
        for path in self._new:
            ignored = f"ignored by {rules[path]}" if path in rules else None
            if path in self._copied:
                found[path] = "a changed copy of your own uncommitted file"
            elif untracked.is_under(path, users_own):
                found[path] = ignored or WAS_IGNORED
            elif _REFUSED_BY_GIT.search(path):
                found[path] = "git refuses this name"
            elif (reason := ignored or self._by_nature(path)) and not self._originals.is_moved(
                path
            ):
                found[path] = reason
        return found

    def _by_nature(self, path: str) -> str | None:
        file = self._git.folder / path
        is_named = path in self._named
        if file.is_symlink():
            is_local = not is_named and self._leads_back(file)
            return "a link that works only on this machine" if is_local else None
        original = self._originals.users_file(path)
        if original and (not is_named or is_secret_by_name(original)):
            return f"it is your own {original}, which git ignores"
        if is_named:
            return self.leaks.in_file(path)
        if reason := by_name.as_a_secret(path) or by_name.as_litter(path):
            return reason
        if size_of(file) > _LARGEST_BYTES and not self._goes_to_lfs(path):
            return f"over {_LARGEST_BYTES // 1_000_000} MB"
        return self.leaks.in_file(path)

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
