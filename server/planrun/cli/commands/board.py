"""Chat agents' task boards."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
