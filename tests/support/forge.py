"""Puts a fake `gh` or `glab` on a project's PATH, and shows what it was asked."""

import json
import os
import shlex
import sys

from tests.support import fake_forge


class Forge:
    def __init__(self, file):
        self._file = file
        fake_forge.save(file, {"requests": [], "calls": [], "refusals": {}})

    @property
    def requests(self):
        """Oldest first. Each has `branch`, `base`, `title`, `body`, `url`, `state` and `fork`."""
        return self._read()["requests"]

    @property
    def calls(self):
        """Each argv, with the tool's name first."""
        return self._read()["calls"]

    def change(self, index=-1, **fields):
        """As a person would on the forge, such as with `state="closed"` or `state="merged"`."""
        state = self._read()
        state["requests"][index].update(fields)
        fake_forge.save(self._file, state)

    def refuse(self, **messages):
        """By verb, as in `create="HTTP 403"`. With none, every call works again."""
        fake_forge.save(self._file, self._read() | {"refusals": messages})

    def _read(self):
        return json.loads(self._file.read_text())


def install_forge(project, name="gh"):
    folder = project.scratch / f"forge-{name}"
    folder.mkdir()
    file = folder / "state.json"
    command = shlex.join([sys.executable, "-IS", fake_forge.__file__, name, str(file)])
    (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (folder / name).chmod(0o755)
    project.env["PATH"] = f"{folder}{os.pathsep}{project.env['PATH']}"
    return Forge(file)
