"""Finds the secrets that a commit would add to the repository."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain

from planrun.repo import history, trees, untracked
from planrun.repo.files import size_of
from planrun.repo.git import Git, GitError
from planrun.runtime import masking
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.selection import by_name
from planrun.runtime.selection.ignored_at_start import WAS_IGNORED, ignored_at_start
from planrun.runtime.test_files import is_test_file
from planrun.secrets.file_names import is_secret_by_name
from planrun.secrets.randomness import looks_random
from planrun.secrets.scanner import Scanner, Secret, assigned_secrets

_LARGEST_READ_BYTES = 10_000_000
_OVERLAP_BYTES = 10_000


class Leaks:
    def __init__(self, ctx: EffectContext, git: Git, base: str, new: Iterable[str] = ()) -> None:
        """What the commit `base` holds is no leak. `new` files may be ones that hold secrets."""
        self._ctx, self._git, self._base, self._named = ctx, git, base, by_name.named_files(ctx)
        self._new_secret_files = [path for path in new if by_name.as_a_secret(path)]
        unnamed = (git.folder / path for path in self._new_secret_files if path not in self._named)
        self._of_new_files = Scanner({}, unnamed)

    def in_file(self, path: str) -> str | None:
        leak = self._in_text_of(path)
        return None if leak and path in self._named and self._is_encrypted(path) else leak

    def _is_encrypted(self, path: str) -> bool:
        """Whether git-crypt will encrypt it, which it does only while its key is unlocked."""
        name = (self._git.maybe("check-attr", "filter", "--", path) or "").rpartition(" ")[2]
        return name.startswith("git-crypt") and bool(
            self._git.maybe("config", f"filter.{name}.clean")
        )

    def _in_text_of(self, path: str) -> str | None:
        held = cache(partial(trees.text_at, self._git, self._base, path))
        if size_of(self._git.folder / path) > _LARGEST_READ_BYTES:
            values = (each for part in self._parts(path) for each in self._users.values_in(part))
            secret = self._first_new(values, lambda: "")
            return secret and f"it holds {secret.kind}"
        secret = self._first_new(self._secrets_of(path), held)
        return secret and f"it holds {secret.kind} on line {secret.line}"

    def _secrets_of(self, path: str) -> Iterable[Secret]:
        text = self._text(path)
        if self._is_a_fixture(path):
            return filter(self._users.was_given, self._users.secrets_in(text))
        # An agent makes up values such as `dev-secret-key`, for its `.env` and its example alike.
        beside = (each for each in self._of_new_files.values_in(text) if looks_random(each.value))
        assigned = (
            assigned_secrets(text) if is_secret_by_name(path) or not is_test_file(path) else ()
        )
        scanner = self._users if path in self._named else self._ctx.scanner
        return chain(scanner.secrets_in(text), beside, assigned)

    def _is_a_fixture(self, path: str) -> bool:
        """Whether it may hold made-up secrets. Plans list all files, so its kind must fit too."""
        return path in self._named and (by_name.is_for_tests(path) or is_secret_by_name(path))

    @cached_property
    def _users(self) -> Scanner:
        """Knows the user's secrets, and not those that the task makes up in its own files."""
        run, paths, users_own = self._ctx.run, self._ctx.paths, ignored_at_start(self._ctx)
        kept = (paths.kept(run.origin.id), paths.set_aside(run.origin.id))
        roots = [self._git.folder, *(each for folder in kept for each in folder.glob("*"))]
        made = (*self._named, *self._new_secret_files)
        own = [path for path in made if not untracked.is_under(path, users_own)]
        own = [path for path in own if not (is_secret_by_name(path) and self._is_encrypted(path))]
        return masking.scanner_for(run, paths, {root / path for root in roots for path in own})

    def in_commits(self, written: history.Written) -> str | None:
        """Names what a worker's own commits hold that never should have been committed."""
        users_own = ignored_at_start(self._ctx)
        for path in written.paths:
            by_its_name = None if path in self._named else by_name.as_a_secret(path)
            why = WAS_IGNORED if untracked.is_under(path, users_own) else by_its_name
            if why and trees.blob_at(self._git, self._base, path) is None:
                return f"{path} ({why})"
        made_up = "".join(map(self._text, filter(self._is_a_fixture, written.paths)))
        found = list(self._users.secrets_in(written.text))
        secret = self._first_new(filter(self._users.was_given, found), lambda: "")
        secret = secret or self._first_new(found, lambda: made_up)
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

    def _parts(self, path: str) -> Iterator[str]:
        """A file that is too large to read at once, in parts that overlap."""
        part = b""
        with suppress(OSError), (self._git.folder / path).open("rb") as file:
            while more := file.read(_LARGEST_READ_BYTES):
                part = part[-_OVERLAP_BYTES:] + more
                yield part.decode(errors="replace")

    def _text(self, path: str) -> str:
        """Also of a binary file, since a database holds its text as it is."""
        file = self._git.folder / path
        with suppress(OSError):
            if not file.is_symlink() and size_of(file) <= _LARGEST_READ_BYTES:
                return file.read_bytes().decode(errors="replace")
        return ""
