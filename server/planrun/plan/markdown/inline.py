"""Inline Markdown: code spans, emphasis, and text that must stay plain."""

import re
import unicodedata

from planrun.plan.late_regex import late_regex

CODE_SPAN = late_regex(r"(?<!`)(`{1,8}+)(?!`)(.+?)(?<!`)\1(?!`)")

_JOINER = late_regex(r" *+(?:[,;+]|, *+and|and)? *+(?=`)")
_STRONG = late_regex(rf"{CODE_SPAN.pattern}|\*\*")
_ACTIVE = late_regex(
    r"[\\`\[\]<@]|&(?=#?\w++;)|:(?=//)|(?<=www)\.|^[-+*_#>~=|]|(?<=\d)[.)](?= |$)", re.IGNORECASE
)
_ESCAPED = late_regex(r"\\([!-/:-@\[-`{-~])|&#([0-9]{3,7});")
_MAX_PLAIN_LENGTH = 2000


def leading_code(text: str) -> tuple[list[str], str]:
    """The code spans that open `text`, joined by commas or `and`, and what follows them."""
    spans: list[str] = []
    start = end = 0
    while found := CODE_SPAN.match(text, start):
        spans.append(found[2].strip())
        end = found.end()
        joiner = _JOINER.match(text, end)
        if joiner is None:
            break
        start = joiner.end()
    return spans, text[end:].strip()


def as_code(text: str) -> str:
    """A code span, whatever backticks the text holds itself."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def without_bold(text: str) -> str:
    if "**" not in text:
        return text.strip()
    return _STRONG.sub(lambda found: found[0] if found[1] else "", text).strip()


def one_line(untrusted: str) -> str:
    """The text on one line of bounded length, with only printable characters."""
    visible = "".join(
        character
        for character in untrusted[: 2 * _MAX_PLAIN_LENGTH]
        if character.isspace() or unicodedata.category(character) not in ("Cc", "Cf", "Cs")
    )
    text = " ".join(visible.split())
    return text if len(text) <= _MAX_PLAIN_LENGTH else text[: _MAX_PLAIN_LENGTH - 3] + "..."


def escape(text: str) -> str:
    """Escapes a line so that it opens no block, box, code span, link or HTML."""

    def escaped(found: re.Match[str]) -> str:
        # After a number, `.` and `)` matter only where they would make a list marker.
        after_number = found[0] in ".)" and text[found.start() - 1].isdigit()
        harmless = after_number and not text[: found.start()].isdigit()
        return found[0] if harmless else "\\" + found[0]

    return _ACTIVE.sub(escaped, text)


def unescape(markdown: str) -> str:
    """Undoes `escape`, and the character references that a narrow encoding leaves."""

    def plain(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        return chr(int(found[2])) if 0x80 <= int(found[2]) <= 0x10FFFF else found[0]

    return _ESCAPED.sub(plain, markdown)
