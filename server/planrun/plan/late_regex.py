"""Regular expressions that are compiled on first use.

The parser has hundreds, and one plan needs few. Compiling them all would be most of its import.
"""

import re
from functools import cached_property
from typing import cast


class LateRegex:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> object:
        """Each method is fetched once, so later calls go straight to it."""
        setattr(self, name, found := getattr(self.compiled, name))
        return found


def late_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. Call its methods, since the functions of `re` do not take it."""
    return cast(re.Pattern[str], LateRegex(pattern, flags))
