"""Runs the user's commit hooks one by one, so that each failure can mean something of its own."""

import os
from collections.abc import Mapping
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.process.handle import Command

COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


class Hooks:
    def __init__(self, workdir: Workdir) -> None:
        self.workdir = workdir
        folder = workdir.git.with_hooks().maybe("rev-parse", "--git-path", "hooks")
        if folder is None:
            raise PlanrunError(f"Git cannot say where the hooks of {workdir.path} are. Retry.")
        # A hook manager's generated scripts may exist only in the user's checkout.
        places = [workdir.path / folder, workdir.ctx.checkout.root / folder]
        self._folder = next((place for place in places if place.is_dir()), places[0])

    def has(self, *names: str) -> bool:
        return any(os.access(self._folder / name, os.X_OK) for name in names)

    def run(self, name: str, env: Mapping[str, str], *arguments: str | Path) -> str | None:
        """Runs a hook if the repository has it. Gives its output if it failed."""
        if not self.has(name):
            return None
        workdir, ctx = self.workdir, self.workdir.ctx
        ctx.say(f"running the {name} hook")
        # By way of a shell, since git also runs a hook that has no `#!` line.
        argv = ("/bin/sh", "-c", '"$0" "$@"', str(self._folder / name), *map(str, arguments))
        env = {**workdir.environment(), **env, "GIT_EDITOR": ":"}
        command = Command(argv, workdir.path, env, ctx.settings.timeout_s)
        ended, output = ctx.execute("hook", command)
        return None if ended.ok else f"{output.rstrip()}\nIt {ended}.".lstrip()
