"""Finds a file that a check runs and that names the user's checkout.

Such a file cannot be pointed at the lane, since the check would no longer see the very commit.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from planrun.advice import Advice
from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.check_files import config_patterns
from planrun.config.detect.manifests import reader
from planrun.engine.messages.values import Origin
from planrun.runtime.checkout_paths import mentions

_COMMENT = re.compile(r"(?m)^\s*(#|//).*")


def script_naming_checkout(
    check: str, origin: Origin, lane: Path, env: Mapping[str, str]
) -> str | None:
    """Says which file it is, and what to do. `check` and `env` are pointed at the lane already."""
    read = reader(lane)
    reach = reach_of([check], read, str(lane), every_script=True)
    patterns = config_patterns(sorted(reach.programs - {"make"}))
    configs = [(file.name, read(file.name)) for each in patterns for file in lane.glob(each)]
    for path, whole in dict.fromkeys((*reach.texts, *configs)):
        text = _COMMENT.sub("", whole)
        for found in mentions(text, origin, lane, env):
            if not found.is_users_own:
                return (
                    f"{path} names your checkout, as {text[found.start : found.end]}, so this "
                    "check would test the files there and not the commit. Use a relative path "
                    f"in {path} and commit that, or {Advice.RUN_IN_PLACE}"
                )
    return None
