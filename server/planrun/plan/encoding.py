"""A plan's bytes as text, and back to the very same bytes."""

import codecs
from dataclasses import dataclass

from planrun.plan.limits import MAX_PLAN_BYTES

__all__ = ["MAX_PLAN_BYTES", "Encoding", "NotText", "decode"]

# Python's cp1252 refuses five bytes that Windows maps to the control characters of the same number.
_WINDOWS_1252 = "".join(
    bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)
)
_TO_WINDOWS_1252 = codecs.charmap_build(_WINDOWS_1252)
_CONTROL = bytes([*range(0x01, 0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class NotText(ValueError):
    """The bytes cannot be a plan. The message is the reason, worded to follow the file's name."""


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """What the encoding cannot hold becomes a character reference, which Markdown renders."""
        if self.codec == "cp1252":
            return codecs.charmap_encode(text, "xmlcharrefreplace", _TO_WINDOWS_1252)[0]
        errors = "xmlcharrefreplace" if self.codec == "utf-8" else "surrogatepass"
        return self.bom + text.encode(self.codec, errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text, without its BOM and with its line ends untouched, and how to write it back."""
    if len(data) > MAX_PLAN_BYTES:
        raise NotText("it is over the limit of 5 MB for a plan")
    text, encoding = _decode(data)
    if "\0" in text:
        raise NotText("it holds NUL bytes, so it is binary, UTF-32, or UTF-16 without a BOM")
    encoded = text.encode(errors="replace")
    if len(encoded) - len(encoded.translate(None, _CONTROL)) > max(2, len(text) // 20):
        raise NotText("it is full of control characters, so it looks binary")
    return text, encoding


def _decode(data: bytes) -> tuple[str, Encoding]:
    for bom, codec in _BOMS.items():
        if data.startswith(bom):
            errors = "strict" if codec == "utf-8" else "surrogatepass"
            try:
                return data[len(bom) :].decode(codec, errors), Encoding(codec, bom)
            except UnicodeDecodeError as error:
                raise NotText(
                    f"it starts as {codec.upper()} but is damaged at byte {error.start + len(bom)}"
                ) from None
    try:
        return data.decode("utf-8"), Encoding()
    except UnicodeDecodeError:
        return data.decode("latin-1").translate(_WINDOWS_1252), Encoding("cp1252")
