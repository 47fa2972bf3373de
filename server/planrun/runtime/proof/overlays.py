"""Lays the tests of one commit over the code of another."""

from collections import Counter
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath

from planrun.config.projects.file_names import LOCK_FILES
from planrun.repo import history, search, trees
from planrun.repo.trees import SUBMODULE, Blob, FileChange
from planrun.runners.results import Results, file_of
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.proof import edited_tests, python_doctests, rust_doctests, rust_modules
from planrun.runtime.test_files import is_source, is_test_file

_MANIFESTS = (*LOCK_FILES, "Cargo.toml", "go.mod")
_TOOL_CONFIGS = ("*[Mm]akefile", "*pytest.*", "tsconfig*.json", "*.config.*", ".mocharc*")
_DATA = ("*.txt", "*.json", "*.jsonl", "*.csv", "*.tsv", "*.xml", "*.out", "*.expected")


class Overlays:
    """For the work between two commits. An overlay that equals one of the two is that commit."""

    def __init__(self, ctx: EffectContext, since: str, commit: str, ran: Collection[str]) -> None:
        """`ran` are the tests that ran on `commit`, whose files are test files by any name."""
        self._git, self.since, self.commit = ctx.git, since, commit
        changes = trees.changes(ctx.git, since, commit)
        self.changes = [change for change in changes if change.path != ctx.run.origin.plan]
        self._files = [c for c in self.changes if _is_test_file(c) or self._has_one_of(c, ran)]
        self._rust = {
            change: (self._text(change.before), self._text(change.after))
            for change in self.changes
            if change.path.endswith(".rs") and change not in self._files
        }
        inline = [
            c for c, (old, new) in self._rust.items() if _with_old_rust_tests(new, old) != new
        ]
        others = [c for c in self.changes if c.before and c.after and c not in self._files]
        self._old_forms = self._with_old_doctests(others, ran) | self._test_data(others)
        """For changed files that are no test files, but hold what old tests expect."""
        self.tests = [*self._files, *inline, *self._old_forms]
        """The changes to tests, and to their fixtures, snapshots and helpers."""

    def new_tests_on_old_code(self, *, with_new_settings: bool) -> str:
        """With any manifest or configuration that is new, without which no test could run.

        `with_new_settings` also takes those that changed, for a check that could not run before.
        """
        settings = (c for c in self.changes if _is_named(c, *_MANIFESTS, *_TOOL_CONFIGS))
        new = (c for c in settings if self.tests and (with_new_settings or not c.before))
        entries = {change.path: change.after for change in (*self._files, *new)}
        added = (PurePosixPath(c.path) for c in self._rust if not c.before and c in self.tests)
        modules = {path.parent.name if path.stem == "mod" else path.stem for path in added}
        for change, (before, after) in self._rust.items():
            text = rust_modules.declaring(rust_modules.with_tests_of(before, after), after, modules)
            if text != before:
                entries[change.path] = self._stored(change, text)
        return self._commit_of(self.since, entries, self.commit)

    @cached_property
    def old_tests_on_new_code(self) -> str:
        entries = {change.path: change.before for change in self._files}
        entries |= {change.path: blob for change, blob in self._old_forms.items()}
        for change, (before, after) in self._rust.items():
            if change.after and change in self.tests:
                entries[change.path] = self._stored(change, _with_old_rust_tests(after, before))
        return self._commit_of(self.commit, entries, self.since)

    @property
    def changes_packages(self) -> bool:
        return any(change.before and _is_named(change, *_MANIFESTS) for change in self.changes)

    @cached_property
    def rewritten(self) -> dict[str, str]:
        """The old text of each test file that has lost a line, by its path."""
        return {
            change.path: old
            for change, (old, new) in zip(self.tests, self._texts, strict=True)
            if old and Counter(old.split("\n")) - Counter(new.split("\n"))
        }

    @cached_property
    def may_patch_the_code(self) -> bool:
        return any(edited_tests.may_patch_the_code(*sides) for sides in self._texts)

    @cached_property
    def only_adds_tests(self) -> bool:
        """To files that had some. It is known only of Python."""
        in_python = all(change.path.endswith(".py") for change in self.tests)
        return in_python and all(edited_tests.only_adds_python_tests(*each) for each in self._texts)

    def files_to_run(self, with_tests: Collection[str], now: Results) -> tuple[str, ...] | None:
        """Of the files `with_tests`, those that the changed tests bear on. None: maybe all."""
        changed = {change.path for change in self.tests}
        if not now.tests or not changed.issubset(with_tests):
            return None
        if not now.isolates_files and self.may_patch_the_code:
            return None
        if not changed:
            return ()
        # One test file may import another.
        stems = (f"-e{PurePosixPath(path).stem}" for path in changed)
        found = self._git.maybe("grep", "-lzwF", *stems, self.commit, "--") or ""
        naming = (entry.partition(":")[2] for entry in found.split("\0"))
        return tuple(sorted(changed.union(path for path in naming if path in with_tests)))

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        return [(self._text(change.before), self._text(change.after)) for change in self.tests]

    def _with_old_doctests(
        self, changes: list[FileChange], ran: Collection[str]
    ) -> dict[FileChange, Blob | None]:
        with_tests, found = set(map(file_of, ran)), dict[FileChange, Blob | None]()
        for change in (c for c in changes if c.path in with_tests or c.path.endswith(".py")):
            if ">>> " not in (old := self._text(change.before)):
                continue
            new = self._text(change.after)
            # A file that has lost all of its examples is no longer among those that ran.
            may_have_run = change.path in with_tests or ">>> " not in new
            if not change.path.endswith(".py"):
                found[change] = change.before
            elif may_have_run and (text := python_doctests.with_old_doctests(new, old)) != new:
                found[change] = self._stored(change, text)
        return found

    def _test_data(self, changes: list[FileChange]) -> dict[FileChange, Blob | None]:
        """The data files that changed with the code, and that no source but a test names."""
        if not any(is_source(change.path) for change in changes):
            return {}
        data = [c for c in changes if _is_named(c, *_DATA) and not _is_named(c, *_MANIFESTS)]
        found: dict[FileChange, Blob | None] = {}
        for change in self._mentioned_in_tests(data):
            path = PurePosixPath(change.path)
            by_name = self._sources_naming(f"{search.literally(path.name)}([^[:alnum:]_]|$)")
            # Code that loads a whole folder, or builds a name, spells out only the folder.
            folder = f"{search.literally(path.parent.name)}[/\"']"
            by_folder = self._sources_naming(folder) if by_name and path.parent.name else []
            if by_name and all(map(is_test_file, (*by_name, *by_folder))):
                found[change] = change.before
        return found

    def _mentioned_in_tests(self, data: list[FileChange]) -> list[FileChange]:
        """One search rules out most of a large change, where each file would need its own."""
        if not data:
            return []
        suffixes = {f"-e{change.path[change.path.rindex('.') :]}" for change in data}
        output = self._git.maybe("grep", "-zIiF", "--no-color", *suffixes, self.since, "--") or ""
        hits = (each.partition(":")[2].partition("\0") for each in output.split("\n"))
        lines = (line for path, _, line in hits if is_source(path) and is_test_file(path))
        text = "\n".join(lines).lower()
        return [change for change in data if PurePosixPath(change.path).name.lower() in text]

    def _sources_naming(self, pattern: str) -> list[str]:
        as_a_word = f"(^|[^[:alnum:]_.-]){pattern}"
        return list(filter(is_source, search.files_matching(self._git, self.since, as_a_word, ())))

    def _has_one_of(self, change: FileChange, tests: Collection[str]) -> bool:
        own = [test for test in tests if test.startswith(f"{change.path}::")]
        text = self._text(change.after) if own else ""
        return any(edited_tests.defines(text, test) for test in own)

    def _commit_of(self, base: str, entries: dict[str, Blob | None], other: str) -> str:
        sides = {c.path: c.after if other == self.commit else c.before for c in self.changes}
        if not entries:
            return base
        if entries == sides:
            return other
        tree = trees.tree_with(self._git, base, entries)
        return history.commit_tree(self._git, tree, "Overlay\n", base, sign=False)

    def _text(self, blob: Blob | None) -> str:
        return trees.read_blob(self._git, blob).decode(errors="surrogateescape")

    def _stored(self, change: FileChange, text: str) -> Blob:
        stored = self._git(
            "hash-object", "-w", "--stdin", stdin=text.encode(errors="surrogateescape")
        )
        return Blob(next(side.mode for side in (change.after, change.before) if side), stored)


def _with_old_rust_tests(code: str, old: str) -> str:
    return rust_doctests.with_old_doctests(rust_modules.with_tests_of(code, old), old)


def _is_test_file(change: FileChange) -> bool:
    is_submodule = any(side and side.mode == SUBMODULE for side in (change.before, change.after))
    return is_test_file(change.path) and not is_submodule


def _is_named(change: FileChange, *patterns: str) -> bool:
    return any(fnmatchcase(PurePosixPath(change.path).name, pattern) for pattern in patterns)
