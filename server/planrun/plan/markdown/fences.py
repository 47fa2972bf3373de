"""Puts text into a Markdown fence and takes it out, whatever fences it holds itself."""

import re

from planrun.plan.late_regex import late_regex

_OPENING = late_regex(r"(?mi)^(`{3,}|~{3,})[ \t]*(?:markdown|md)[ \t]*$")


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def unfenced(message: str) -> str:
    """The Markdown document in a message, or all of the message if it has no fence round one.

    The last closing fence counts, since agents nest code blocks without lengthening the outer one.
    """
    message = message.replace("\r\n", "\n")
    opening = _OPENING.search(message)
    if opening is None or re.search(r"(?m)^\s*[-*] \[[ xX]\]", message[: opening.start()]):
        return message.strip() + "\n"
    rest = message[opening.end() :]
    closings = list(re.finditer(rf"(?m)^{opening[1]}[ \t]*$", rest))
    return rest[: closings[-1].start() if closings else None].strip() + "\n"
