"""Runs the user's commit hooks one by one, so that each failure can mean something of its own.

The user's checkout says which hooks there are. What is installed in a lane has no say.
"""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from planrun.repo.files import copy_out, leads_out, move_out, prune, remove
from planrun.runtime.candidate.users_hooks import EVENTS, UsersHooks
from planrun.runtime.sandbox.confine import confined
from planrun.runtime.workdirs.base import Workdir

COMMIT_HOOKS = EVENTS[:3]
"""The events whose hooks can refuse a commit."""


class Hooks:
    def __init__(self, workdir: Workdir) -> None:
        self.workdir, self.users = workdir, UsersHooks(workdir.ctx)
        self.in_a_lane = workdir.path != self.users.root

    def has(self, *events: str) -> bool:
        return any(self.users.commands[event] or self._file(event) for event in events)

    def run(self, event: str, env: Mapping[str, str], *arguments: str | Path) -> str | None:
        """Runs all the hooks of an event, as git does. Gives the output of those that failed."""
        if not self.has(event):
            return None
        workdir, ctx = self.workdir, self.workdir.ctx
        ctx.say(f"running the {event} hook")
        scripts = [f'{each} "$@"' if arguments else each for each in self.users.commands[event]]
        # By way of a shell, since git also runs a hook that has no `#!` line.
        scripts += [f'{shlex.quote(str(file))} "$@"'] if (file := self._file(event)) else []
        # A hook may write the message or the index anew, by way of a file beside it.
        handed = (*arguments, *(Path(env[name]) for name in ("GIT_INDEX_FILE",) if name in env))
        scratch, failures = [each.parent for each in handed if isinstance(each, Path)], []
        for script in scripts:
            command = workdir.shell(script, ctx.settings.timeout_s, **env, GIT_EDITOR=":")
            argv = ("/bin/sh", "-c", script, event, *map(str, arguments))
            command = command._replace(argv=argv)
            with self._users_files_lent():
                # The hook that `pre-commit install` writes, for one, names the user's virtualenv.
                command = confined(
                    ctx, command, "hooks", workdir.lane, scratch=scratch, needs_checkout=True
                )
                ended, output = ctx.execute("hook", command)
            failures += [] if ended.ok else [f"{output.rstrip()}\nIt {ended}.".lstrip()]
        return "\n".join(failures) or None

    def _file(self, event: str) -> Path | None:
        """A hook among the project's files runs from here, as it may go by its own place."""
        file, path = self.users.folder / event, self.users.in_project(event)
        if path and not (self.in_a_lane and path in self.users.untracked):
            file = self.workdir.path / path
        if not (file.is_file() and os.access(file, os.X_OK)):
            return None
        return self.workdir.path / path if path else file

    @contextmanager
    def _users_files_lent(self) -> Iterator[None]:
        """Gives a lane, for the while, those of the hooks' files that no commit holds."""
        if not self.in_a_lane:
            yield
            return
        lane = self.workdir.path
        lent = [path for path in self.users.untracked if not leads_out(lane, path)]
        # A hook may pass on to those in the git folder, as a global one often does.
        with suppress(FileNotFoundError, shutil.Error):
            shutil.copytree(
                self.workdir.ctx.checkout.git_dir / "hooks",
                lane / ".git/hooks",
                ignore=shutil.ignore_patterns("*.sample"),
                dirs_exist_ok=True,
            )
        with tempfile.TemporaryDirectory(prefix="planrun-") as aside, ExitStack() as undo:
            own = [path for path in lent if os.path.lexists(lane / path)]
            copy_out(lane, own, Path(aside))
            undo.callback(prune, lane, lent)
            undo.callback(move_out, Path(aside), own, lane)
            for path in lent:
                undo.callback(remove, lane / path)
            copy_out(self.users.root, lent, lane)
            yield
