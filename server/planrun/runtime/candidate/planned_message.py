"""Makes the commit message that a plan gives fit to stand above planrun's own evidence."""

import re

from planrun.repo.evidence.trailers import single_line

_QUOTE_MARKS = re.compile(r"^[>\s]+")
_LEFT_OUT = re.compile(
    # Trailers are evidence, and a plan cannot know who will have written or approved the work.
    r"\W*(?:planrun-[\w-]+|[\w-]+-by)\s*:"
    r"|\W*generated (?:with|by) \[?(?:claude|codex|cursor|gemini)"
    # Git looks for no trailer below a patch's `---`, or below its scissors.
    r"|---|.*-- >8 --",
    re.IGNORECASE,
)
_MOST_LINES, _LONGEST_LINE = 60, 1000


def fit_to_commit(message: str) -> str:
    """No line of the result passes for planrun's trailers, or for the agent's account."""
    lines = []
    for written in message.split("\n")[:_MOST_LINES]:
        line = _QUOTE_MARKS.sub("", single_line(written))[:_LONGEST_LINE]
        if not _LEFT_OUT.match(line):
            lines.append(f"  {line}" if line and written.startswith("  ") else line)
    subject, _, body = "\n".join(lines).strip().partition("\n")
    return re.sub(r"\n{3,}", "\n\n", f"{subject}\n\n{body}").strip()
