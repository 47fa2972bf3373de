"""Work that starts from a sentence."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
