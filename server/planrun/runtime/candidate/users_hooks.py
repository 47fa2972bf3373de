"""The commit hooks of the user's checkout, and the project's files that decide what they do."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.check_files import governing_change
from planrun.config.detect.manifests import parse_table, reader, section
from planrun.repo import generated, history, hooks, trees, untracked
from planrun.repo.trees import FileChange
from planrun.runtime.effect_context import EffectContext

EVENTS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_MANAGERS_CONFIG = re.compile(
    r"(.*/)?(\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)|\.pre-commit-config\.ya?ml|prek\.toml"
    r"|\.(husky|lintstaged)rc(\.\w+)?|(husky|lint-staged)\.config\.\w+)|\.lefthook(-local)?/.*"
)
_MANAGERS_COMMAND = re.compile(r"""(?m)^[\s-]*(?:run|entry)\s*[:=]\s*["']?(.*?)["']?$""")
_IN_PACKAGE_JSON = ("husky", "lint-staged")


class UsersHooks:
    def __init__(self, ctx: EffectContext) -> None:
        self._ctx, self.root = ctx, ctx.checkout.root
        self.folder = hooks.hooks_folder(self.root)
        self.commands = hooks.configured_commands(self.root, EVENTS)

    def in_project(self, name: str) -> str | None:
        """The path of a file of the hooks folder, if it is among the project's files."""
        file = self.folder.resolve() / name
        is_in_git = self.folder.is_relative_to(self._ctx.checkout.git_dir)
        return self._path_of(file) if not is_in_git and self._path_of(file.resolve()) else None

    @cached_property
    def untracked(self) -> list[str]:
        """The files that the hooks need and git does not track, such as husky's `.husky/_`."""
        beside = (self.in_project(file.name) for file in self.folder.glob("*"))
        run = reach_of(self._scripts, self._on_disk, every_script=True).scripts
        paths = {*filter(None, beside), *self._own_files, *self._configs, *run}
        is_generated = cache(partial(generated.kind_of, self.root))
        paths = {
            path
            for path in paths
            if self._path_of(self.root / path) == path and os.path.isfile(self.root / path)
            if self.in_project(Path(path).name) == path
            or not any(map(is_generated, untracked.folders_above(path)))
        }
        asked = ("ls-files", "-z", "--", *map(history.literal, paths))
        return sorted(paths.difference(self._ctx.git.paths(*asked) if paths else ()))

    def changed_by(self, changes: Sequence[FileChange], base: str) -> list[str]:
        """The paths among `changes`, made on the commit `base`, that could switch a hook off."""
        if not self._scripts:
            return []
        git = self._ctx.git
        governing = governing_change(self._scripts, cache(partial(trees.text_at, git, base)))

        def test_for(path: str) -> Callable[[str, str], bool] | None:
            if Path(path).name != "package.json":
                return governing(path)
            return lambda old, new: (
                _hooks_in_package(old) != _hooks_in_package(new)
                or bool((test := governing(path)) and test(old, new))
            )

        def matters(change: FileChange) -> bool:
            path = change.path
            if change.before and any(Path(own).is_relative_to(path) for own in self._own_files):
                return True
            if _MANAGERS_CONFIG.fullmatch(path):
                return True
            texts = (trees.text_of(git, blob) for blob in (change.before, change.after))
            return bool((test := test_for(path)) and test(*texts))

        return [change.path for change in changes if matters(change)]

    @cached_property
    def _files(self) -> list[Path]:
        """The scripts that git or a hook manager starts by the name of an event."""
        # husky's `_` folder has stubs, which start the scripts beside that folder.
        folders = [self.folder, *([self.folder.parent] if self.folder.name == "_" else [])]
        patterns = [pattern for event in EVENTS for pattern in (event, f"{event}.d/*")]
        found = (file for folder in folders for each in patterns for file in folder.glob(each))
        return [file for file in found if file.is_file()]

    @cached_property
    def _own_files(self) -> set[str]:
        """Those of them that are among the project's files, with what they link to."""
        places = (place for file in self._files for place in (file, file.resolve()))
        return set(filter(None, map(self._path_of, places)))

    @cached_property
    def _configs(self) -> list[str]:
        return [file.name for file in self.root.iterdir() if _MANAGERS_CONFIG.fullmatch(file.name)]

    @cached_property
    def _scripts(self) -> list[str]:
        """All the shell text that the hooks start with. Empty if there is no hook."""
        scripts = [self._on_disk(file) for file in self._files]
        scripts += [command for commands in self.commands.values() for command in commands]
        configs = map(self._on_disk, self._configs if scripts else ())
        return [*scripts, *(line for text in configs for line in _MANAGERS_COMMAND.findall(text))]

    def _on_disk(self, path: str | Path) -> str:
        return reader(self.root)(str(path))

    def _path_of(self, file: Path) -> str | None:
        """None for a file that is outside the checkout, or in its git folder."""
        parts = file.relative_to(self.root).parts if file.is_relative_to(self.root) else ()
        return "/".join(parts) if parts and {".git", ".."}.isdisjoint(parts) else None


def _hooks_in_package(text: str) -> list[object]:
    package = parse_table("package.json", text)
    needed = section(package, "dependencies") | section(package, "devDependencies")
    return [(package.get(name), name in needed) for name in _IN_PACKAGE_JSON]
