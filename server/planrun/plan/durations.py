"""Durations as people write them: `90s`, `1h30m`, `1.5h`."""

import math
import re

from planrun.plan.late_regex import late_regex

_SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, "d": 86400.0}
_NUMBER = r"[0-9]++(?:\.[0-9]++)?|\.[0-9]++"
_PART = late_regex(rf"({_NUMBER}) *+(ms|s|m|h|d) *+")


def parse_duration(text: str) -> float | None:
    """Seconds, or None if `text` is malformed or not positive. A bare number is seconds."""
    text = text.strip().lower()
    if re.fullmatch(_NUMBER, text):
        text += "s"
    if not re.fullmatch(f"(?>(?:{_PART.pattern})+)", text):
        return None
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(text))
    return seconds if 0 < seconds < math.inf else None
