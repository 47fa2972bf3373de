"""The base of events, effects and requests."""

from msgspec import Struct


class Tagged(Struct, frozen=True, tag_field="type"):
    """Not a dataclass: defining a hundred of those would take longer than all of `status`."""

    @property
    def type(self) -> str:
        """Its name in the journal."""
        return str(self.__struct_config__.tag)
