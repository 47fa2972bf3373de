"""A file's bytes as text, and back to the very same bytes.

One stray byte makes a UTF-8 file invalid, so all of it is read as Windows-1252 and `é` becomes
`Ã©`. In such a mixed file, `decode` puts U+FFFD before each character that is not ASCII, and
`Encoding.encode` takes it out again. So the text itself shows what cannot be trusted, wherever it
is stored or parsed, and a valid file that spells out `Ã©` is not mistaken for a mixed one.
"""

import codecs
import re
from dataclasses import dataclass

from planrun.plan.limits import MAX_PLAN_BYTES

__all__ = ["MAX_PLAN_BYTES", "Encoding", "NotText", "decode"]

_WINDOWS_1252 = "sloppy-windows-1252"
"""ftfy's codec, which keeps the five bytes that Python's refuses."""
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CONTROL = bytes([*range(0x01, 0x09), *range(0x0E, 0x1B), *range(0x1C, 0x20)])

# A UTF-8 character of two, three or four bytes, as Windows-1252 shows it.
_TAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_UTF8 = f"[Â-ß]{_TAIL}|[à-ï]{_TAIL}{{2}}|[ð-ô]{_TAIL}{{3}}"
# Also one that is cut short.
_SIGN_OF_UTF8 = re.compile(f"{_UTF8}|â€|ðŸ|(?<=[a-z])[ÂÃ]")
# Real Windows-1252 that happens to be valid UTF-8, as the ends of “CAFÉ” and „Gruß“ are.
_COINCIDENCE = re.compile(
    f"(?<=[A-Za-z])(?:[ÉÍÓÚ][’”»…®\xa0]|ß{_TAIL}|[áéí][…\xa0][”»])|à[…\xa0]|(?<=[0-9\xa0])×\xa0"
)
_NOT_ASCII = f"{_UTF8}|[^\0-\x7f\ufffd]"
_FLAGGED = re.compile(f"\ufffd({_NOT_ASCII})")

UNREADABLE = re.compile("[\ufffd\x80-\x9f]")
"""A character that stands for bytes which could not be read as text."""
MISREAD = re.compile(f"\ufffd(?:{_UTF8})")
"""A UTF-8 character of a mixed file."""
_STRAY = re.compile(f"\ufffd(?!{_UTF8})")


class NotText(ValueError):
    """The bytes cannot be read. The message is the reason, worded to follow the file's name."""


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""
    mixed: bool = False
    """Whether the file is partly UTF-8, but was read as Windows-1252."""

    def encode(self, text: str) -> bytes:
        """What the encoding cannot hold becomes a character reference, which Markdown renders."""
        errors = "surrogatepass" if self.codec.startswith("utf-16") else "xmlcharrefreplace"
        unflagged = _FLAGGED.sub(r"\1", text) if self.mixed else text
        return self.bom + unflagged.encode(self.codec, errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text, without its BOM and with its line ends untouched, and how to write it back."""
    # Slow to load, and many commands read no file.
    from ftfy import guess_bytes

    if len(data) > MAX_PLAN_BYTES:
        raise NotText("it is over the limit of 5 MB for a plan")
    bom = next(filter(data.startswith, _BOMS), b"")
    try:
        # With no LF, ftfy would take a file of CRs for MacRoman. Two keep UTF-16's length even.
        _, guess = guess_bytes(data + b"\n\n")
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
    if codec == _WINDOWS_1252 and (bom or _SIGN_OF_UTF8.search(_COINCIDENCE.sub(" ", text))):
        return re.sub(_NOT_ASCII, "\ufffd\\g<0>", text), Encoding(codec, bom, mixed=True)
    return text, Encoding(codec, bom)


def as_meant(text: str) -> str:
    """The text of a mixed file as its author probably wrote it, on the same lines."""

    def unflagged(found: re.Match[str]) -> str:
        if len(found[1]) == 1:
            return found[1]
        # Latin-1 has the five bytes that cp1252 lacks.
        data = b"".join(c.encode("cp1252", "ignore") or c.encode("latin-1") for c in found[1])
        return data.decode(errors="replace")

    return UNREADABLE.sub("\ufffd", _FLAGGED.sub(unflagged, text))


def how_to_mend(lines: list[str], garbled: int) -> str:
    """Why the line with the index `garbled` is garbled, and what to do about it."""
    strays = [at for at, line in enumerate(lines) if _STRAY.search(line)]
    at = garbled if garbled in strays or not strays else strays[0]
    more = f" The file has {len(strays)} such lines." if len(strays) > 1 else ""
    return (
        f"Line {at + 1} has a character that is not valid UTF-8, or is damaged. "
        f"Open the file as UTF-8, retype that character, and save it.{more}"
    )
