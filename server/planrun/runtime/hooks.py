"""Runs the user's commit hooks one by one, so that each failure can mean something of its own."""

import os
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.command import Git
from planrun.runtime.job import OUTPUT_SHOWN_BYTES
from planrun.runtime.sites import Site
from planrun.workers.supervised import Command


class Hooks:
    def __init__(self, site: Site) -> None:
        self.site = site
        folder = site.git.with_hooks().lately("rev-parse", "--git-path", "hooks")
        if folder is None:
            raise PlanrunError(f"Git cannot say where the hooks of {site.path} are. Retry.")
        # A hook manager's generated scripts may exist only in the user's checkout.
        places = [site.path / folder, site.job.checkout.root / folder]
        self._folder = next((place for place in places if place.is_dir()), places[0])

    def has(self, *names: str) -> bool:
        return any(os.access(self._folder / name, os.X_OK) for name in names)

    def run(self, name: str, index: Git, *arguments: str | Path) -> str | None:
        """Gives its output if it failed."""
        if not self.has(name):
            return None
        site, job = self.site, self.site.job
        job.say(f"running the {name} hook")
        # By way of a shell, since git also runs a hook that has no `#!` line.
        argv = ("/bin/sh", "-c", '"$0" "$@"', str(self._folder / name), *map(str, arguments))
        env = {**site.environment(), **index.env, "GIT_EDITOR": ":"}
        process, ended = job.execute("hook", Command(argv, site.path, env, job.settings.timeout_s))
        output = process.tail("output.log", OUTPUT_SHOWN_BYTES).rstrip()
        return None if ended.ok else f"{output}\nIt {ended}.".lstrip()
