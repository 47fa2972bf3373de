"""Tells which new files are only old ones under another name."""

import filecmp
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.files import size_of
from planrun.repo.git import Git
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection.ignored_at_start import ignored_at_start, ignored_by_stamp

_KEY_STORES = (".key", ".p12", ".pfx", ".jks")
"""These may be binary, so that no search for a secret's text finds a copy."""


class Originals:
    def __init__(
        self, ctx: EffectContext, git: Git, copied: Collection[str], gone: Collection[str]
    ) -> None:
        """`gone` are files of `git`'s index that are no longer on disk."""
        self._ctx, self._git, self._copied, self._gone = ctx, git, copied, set(gone)
        self._home = Path(ctx.run.origin.home)

    def is_moved(self, path: str) -> bool:
        """Whether it has the content of a tracked file that has gone."""
        same_size = self._gone_by_size.get(size_of(self._git.folder / path), ())
        return bool(same_size) and self._git.maybe("hash-object", "--", path) in same_size

    def users_file(self, path: str) -> str | None:
        """The user's ignored file that was moved here, or the copied one or key that it equals."""
        file = self._git.folder / path
        if not (size := size_of(file)):
            return None
        stamp = untracked.stamps(self._git.folder, [path]).get(path, "")
        for original in self._copied_by_size.get(size, ()):
            with suppress(OSError):
                if filecmp.cmp(self._home / original, file, shallow=False):
                    return original
        return self._ignored_by_stamp.get(stamp)

    @cached_property
    def _ignored_by_stamp(self) -> dict[str, str]:
        return ignored_by_stamp(self._ctx)

    @cached_property
    def _copied_by_size(self) -> dict[int, list[str]]:
        found = defaultdict[int, list[str]](list)
        keys = (path for path in ignored_at_start(self._ctx) if path.endswith(_KEY_STORES))
        for path in (*self._copied, *keys):
            found[size_of(self._home / path)].append(path)
        return found

    @cached_property
    def _gone_by_size(self) -> dict[int, list[str]]:
        found = defaultdict[int, list[str]](list)
        listing = self._git.paths("ls-files", "-z", "--stage") if self._gone else []
        entries = (entry.partition("\t") for entry in listing)
        asked = "".join(f"{about.split()[1]}\n" for about, _, path in entries if path in self._gone)
        answers = self._git("cat-file", "--batch-check", stdin=asked.encode()) if asked else ""
        for line in answers.splitlines():
            match line.split():
                case [blob, "blob", size] if size != "0":
                    found[int(size)].append(blob)
        return found
