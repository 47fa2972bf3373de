"""A file's bytes as text, and back to the very same bytes."""

import codecs
from contextlib import suppress
from typing import NamedTuple

from planrun.plan.limits import MAX_PLAN_BYTES

_WINDOWS_1252 = "sloppy-windows-1252"
"""ftfy's codec, which keeps the five bytes that Python's refuses."""
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CONTROL = bytes([*range(0x01, 0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])


class NotText(ValueError):
    """The bytes cannot be read. The message is the reason, worded to follow the file's name."""


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """What the encoding cannot hold becomes a character reference, which Markdown renders."""
        errors = "surrogatepass" if self.codec.startswith("utf-16") else "xmlcharrefreplace"
        return self.bom + text.encode(self.codec, errors)

    def hides_utf8(self, text: str) -> bool:
        """Whether `text` was read as Windows-1252 from bytes that spell a UTF-8 character.

        One stray byte in a UTF-8 file has all of it read so, and `é` then becomes `Ã©`.
        """
        return self.codec == _WINDOWS_1252 and not as_utf8(text, "ignore").isascii()


def as_utf8(text: str, errors: str = "replace") -> str:
    """Reads the bytes of a Windows-1252 text as UTF-8."""
    return text.encode(_WINDOWS_1252, "replace").decode(errors=errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text, without its BOM and with its line ends untouched, and how to write it back."""
    if len(data) > MAX_PLAN_BYTES:
        raise NotText("it is over the limit of 5 MB for a plan")
    bom = next(filter(data.startswith, _BOMS), b"")
    try:
        guess = _guess(data)
        # Its names for Unicode give no byte order, and one allows forms that cannot be written.
        codec = guess if guess == _WINDOWS_1252 else _BOMS.get(bom, "utf-8")
        text = data.removeprefix(bom).decode(codec)
    except UnicodeDecodeError as error:
        raise NotText(f"its {error.encoding.upper()} is damaged. Save it again as UTF-8") from None
    if "\0" in text:
        raise NotText("it holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a BOM")
    encoded = text.encode()
    if len(encoded) - len(encoded.translate(None, _CONTROL)) > max(2, len(text) // 20):
        raise NotText("it is full of control characters, so it looks binary")
    return text, Encoding(codec, bom)


def _guess(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    # Slow to load, and nearly every file is UTF-8.
    from ftfy import guess_bytes

    # With no LF, ftfy would take a file of CRs for MacRoman. Two keep UTF-16's length even.
    return guess_bytes(data + b"\n\n")[1]
