"""The offers of one repository."""

import os
import posixpath
import shlex
from pathlib import Path
from typing import NamedTuple

from planrun.config.offers import ci_workflows, rule_files
from planrun.config.offers.scripts import checks_in

_MOST = 30


class Offer(NamedTuple):
    command: str
    source: str
    """The file that has it, from the root."""


def offered_checks(root: Path) -> list[Offer]:
    """Each command once, with the first file that has it."""
    found: dict[str, Offer] = {}
    for script in (*rule_files.scripts(root), *ci_workflows.scripts(root)):
        for folder, check in checks_in(script.text):
            folder = posixpath.normpath(posixpath.join(script.folder, folder))
            is_inside = not folder.startswith(("/", "..")) and folder.isprintable()
            if is_inside and os.path.isdir(root / folder):
                command = check if folder == "." else f"cd {shlex.quote(folder)} && {check}"
                found.setdefault(command, Offer(command, script.source))
    return list(found.values())[:_MOST]
