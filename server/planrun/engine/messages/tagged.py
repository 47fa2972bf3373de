"""The base of events, effects and requests."""

from msgspec import Struct


class Tagged(Struct, frozen=True, tag_field="type"):
    """A record that is stored with its tag, by which it is read back as the same class."""

    @property
    def type(self) -> str:
        """The record's tag in the journal."""
        return str(self.__struct_config__.tag)
