"""Finds the secrets that a commit would add to the repository."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import chain

from planrun.repo import history, trees, untracked
from planrun.repo.files import size_of
from planrun.repo.git import Git, GitError
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection import by_name
from planrun.runtime.selection.ignored_at_start import WAS_IGNORED, ignored_at_start
from planrun.runtime.test_files import is_test_file
from planrun.secrets.file_names import is_secret_by_name
from planrun.secrets.randomness import looks_random
from planrun.secrets.scanner import Scanner, Secret, assigned_secrets

_LARGEST_READ_BYTES = 10_000_000


class Leaks:
    def __init__(self, ctx: EffectContext, git: Git, base: str, new: Iterable[str] = ()) -> None:
        """What the commit `base` holds is no leak. `new` files may be ones that hold secrets."""
        self._ctx, self._git, self._base, self._named = ctx, git, base, by_name.named_files(ctx)
        self._of_new_files = Scanner({}, (git.folder / p for p in new if by_name.as_a_secret(p)))

    def in_file(self, path: str) -> str | None:
        if path in self._named:
            return None
        text = self._text(path)
        # An agent makes up values such as `dev-secret-key`, for its `.env` and its example alike.
        beside = (each for each in self._of_new_files.values_in(text) if looks_random(each.value))
        assigned = (
            assigned_secrets(text) if is_secret_by_name(path) or not is_test_file(path) else ()
        )
        found = chain(self._ctx.scanner.secrets_in(text), beside, assigned)
        secret = self._first_new(found, cache(partial(trees.text_at, self._git, self._base, path)))
        return secret and f"it holds {secret.kind} on line {secret.line}"

    def in_commits(self, written: history.Written) -> str | None:
        """Names what a worker's own commits hold that never should have been committed."""
        users_own = ignored_at_start(self._ctx)
        for path in (path for path in written.paths if path not in self._named):
            why = WAS_IGNORED if untracked.is_under(path, users_own) else by_name.as_a_secret(path)
            if why and trees.blob_at(self._git, self._base, path) is None:
                return f"{path} ({why})"
        allowed = "".join(map(self._text, self._named.intersection(written.paths)))
        secret = self._first_new(self._ctx.scanner.secrets_in(written.text), lambda: allowed)
        return secret and secret.kind

    def _first_new(self, secrets: Iterable[Secret], allowed: Callable[[], str]) -> Secret | None:
        for secret in secrets:
            # Different keys can have whole lines in common.
            lines = (line.strip() for line in secret.value.splitlines())
            if not all(line in allowed() or self._is_committed(line) for line in lines):
                return secret
        return None

    def _is_committed(self, part: str) -> bool:
        with suppress(GitError):
            # By way of stdin, since other users can read a process's arguments.
            self._git("grep", "-qF", "-f", "-", self._base, stdin=part.encode(errors="replace"))
            return True
        return False

    def _text(self, path: str) -> str:
        """Also of a binary file, since a database holds its text as it is."""
        file = self._git.folder / path
        with suppress(OSError):
            if not file.is_symlink() and size_of(file) <= _LARGEST_READ_BYTES:
                return file.read_bytes().decode(errors="replace")
        return ""
