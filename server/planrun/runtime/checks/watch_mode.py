"""Keeps a check from waiting for changes to files until its time is up."""

import re
import time
from pathlib import Path

from planrun.config.detect import tools
from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.manifests import reader
from planrun.workers.process.handle import Supervised

_ADVICE = "Give a command that runs the tests once."
_MADE_TO_RUN_ONCE = ("jest", "vitest", "mocha", "tsc")
"""By `runners/hooks/node/startup.cjs`."""
_ENDS_BY_OTHER_MEANS = re.compile(r"(?<![&>|])&(?![&>])|\btimeout\b")
_BANNER = re.compile(
    r"(watching|waiting) for (file )?changes|watch usage|press (h|w) to show (help|more)"
    r"|restarting on file changes|Executed \d+ of \d+.*\n(.*\n)?TOTAL:",
    re.IGNORECASE,
)
_QUIET_S = 30


def refusal(check: str, folder: Path) -> str | None:
    """Says why the check would never end, if its own words show that."""
    reach = reach_of([check], reader(folder), every_script=True)
    if any(map(_ENDS_BY_OTHER_MEANS.search, (check, *(text for _, text in reach.texts)))):
        return None
    for call in reach.calls:
        if call.program not in _MADE_TO_RUN_ONCE and tools.watches(call):
            return f"`{' '.join(call.words)}` watches for changes, so it would never end. {_ADVICE}"
    return None


class Lookout:
    """Stops a check that has said that it waits for changes, and has been silent since."""

    def __init__(self, idle_timeout_s: float | None) -> None:
        self._quiet_s = min(idle_timeout_s or _QUIET_S, _QUIET_S)
        self._output, self._looked_at = "", time.monotonic()
        self.why_stopped = ""

    def __call__(self, process: Supervised) -> None:
        if time.monotonic() - self._looked_at < self._quiet_s:
            return
        before, self._output, self._looked_at = self._output, process.output, time.monotonic()
        if before == self._output and _BANNER.search(before[-500:]):
            self.why_stopped = f"\nIt was waiting for changes to files. {_ADVICE}"
            process.stop()
