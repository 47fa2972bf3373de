"""Finds a file that a check runs and that names the user's checkout.

Such a file cannot be pointed at the lane, since the check would no longer see the very commit.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from planrun.advice import Advice
from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.check_files import config_patterns
from planrun.config.detect.manifests import reader
from planrun.engine.messages.values import Origin
from planrun.runtime.checkout_paths import mentions

_COMMENT = re.compile(r"(?m)^\s*(#|//).*")


class InScripts(NamedTuple):
    code: str = ""
    """Says which file names the checkout's code, and what to do. Empty if none does."""
    users_own: tuple[Path, ...] = ()
    """The files there that they name, which no commit could hold and the lane lacks."""


def checkout_in_scripts(
    check: str, origin: Origin, lane: Path, env: Mapping[str, str]
) -> InScripts:
    """`check` and `env` are pointed at the lane already."""
    read = reader(lane)
    reach = reach_of([check], read, str(lane), every_script=True)
    patterns = config_patterns(sorted(reach.programs - {"make"}))
    configs = [(file.name, read(file.name)) for each in patterns for file in lane.glob(each)]
    code, users_own = "", list[Path]()
    for path, whole in dict.fromkeys((*reach.texts, *configs)):
        text = _COMMENT.sub("", whole)
        for found in mentions(text, origin, lane, env):
            if found.is_users_own:
                if not os.path.lexists(lane / found.relative):
                    users_own.append(found.root / found.relative)
            elif not code:
                code = (
                    f"{path} names your checkout, as {text[found.start : found.end]}, so this "
                    "check would test the files there and not the commit. Use a relative path "
                    f"in {path} and commit that, or {Advice.RUN_IN_PLACE}"
                )
    return InScripts(code, tuple(users_own))
