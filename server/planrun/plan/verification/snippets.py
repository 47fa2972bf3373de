"""Takes the commands out of a sentence, or out of a block of shell."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN
from planrun.plan.verification.commands import use_of_command
from planrun.plan.verification.programs import Use

_PROGRAM = late_regex(
    r"\.{1,2}/\S++(?<!\.md)(?<!\.json)(?:\s|$)|(?:cd|curl|docker|docker-compose|kubectl|psql|sqlite3"
    r"|python[\d.]*+|node|bash|sh|ruby|php|npm|npx|pnpm|yarn|bun|deno|uv|poetry|make|just|go|cargo"
    r"|dotnet|java|mvn|gradle|test|grep|ruff|eslint) "
)
_ANY_PROGRAM = late_regex(r"[A-Z_]++=\S++ |[a-z./~][\w./~-]*+(?: [^=]|$)")
_PROSE = late_regex(
    r" (?:[-–—→]|->|and|or|to|with|without|for|in|on|the|that|is|are|all|should|must|still"
    r"|pass(?:es)?|fails?|succeeds?|shows?|returns?|exits?|runs|reports|prints|compiles|completes"
    r"|works|finds|has|clean(?:ly)?|green|\(\w.*)(?=[ .,]|$)|[.,:](?= )(?<=\w.)|(?<=\w)\.$"
)
_SENTENCE = late_regex(r"(?:[a-z]++ ){3}[a-z]++$")
_QUOTED = late_regex(r"""'[^']*+'|"[^"]*+\"""")
_LEADS_IN = late_regex(r"(?:^|:|\b(?:run|and|then|with|via)|,)\W*+$", re.IGNORECASE)
_EXPECTED = late_regex(r"#\W*+(?:expect\w*+|should)\b", re.IGNORECASE)
_OPENS = late_regex(r"(?:if|for|while|until|case)\s|.*[{(]$")
_CLOSES = late_regex(r"(?:^|; *+)(?:fi|done|esac|[})])(?!\w)")
_HEREDOC = late_regex(r"""<<-?\s*+['"]?(\w++)""")
_WHOLE_QUOTES = late_regex(
    r"""(?>(?:[^'"\\#]|(?<=\S)#|\\.|'[^']*+'|"(?>(?:[^"\\]|\\.)*)")*)""", re.S
)
_LONGEST_STATEMENT, _LONGEST_SENTENCE = 60, 2000


class Snippet(NamedTuple):
    command: str
    around: str = ""
    expected: str = ""
    is_staged: bool = False
    """It follows a command that a run would leave out, and may rely on what that does."""


def in_sentence(text: str, *, is_command: bool) -> list[Snippet]:
    """`is_command` says that a label has announced one, so it may be any program, or be bare."""
    if len(text := text.strip()) > _LONGEST_SENTENCE:
        return []
    found: list[Snippet] = []
    for span in CODE_SPAN.finditer(text):
        command, before = span[2].strip().removeprefix("$ "), text[: span.start()]
        is_led_in = bool(_LEADS_IN.search(before[-40:]))
        is_known = use_of_command(command) is not Use.OTHER or _PROGRAM.match(command)
        is_a_file = "/" in command and " " not in command and not command.startswith("./")
        stands_out = " " in command or (is_led_in and not is_a_file)
        if (is_known and stands_out) or (is_command and not before and _ANY_PROGRAM.match(command)):
            is_staged = any(use_of_command(each.command) is Use.OTHER for each in found)
            found.append(Snippet(command, text, is_staged=is_staged))
    return found if "`" in text else _bare(text, is_command)


def _bare(text: str, is_command: bool) -> list[Snippet]:
    """A command without backticks ends where the sentence goes on: "npm test passes"."""
    text = re.sub(r"^[Rr]un:? ", "", text)
    prose = _PROSE.search(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text))
    command, rest = (text[: prose.start()], text[prose.start() :]) if prose else (text, "")
    if use_of_command(command) is Use.OTHER or _SENTENCE.match(command):
        return [Snippet(text)] if is_command and not prose and _PROGRAM.match(text) else []
    is_whole = is_command or " " in command or re.match(r"$| (?:pass|succe|exit)", rest)
    lacks_a_file = prose and command.startswith(("grep", "diff")) and command.count(" ") < 2
    return [Snippet(command, rest)] if is_whole and not lacks_a_file else []


def in_script(lines: list[str]) -> list[Snippet]:
    """Each command, with the `cd` and `export` that stand above it, and its comments."""
    found: list[Snippet] = []
    folder, exports, comment, first, is_staged = "", "", "", 0, False
    for line in _statements(lines):
        if not line:
            comment, first = "", len(found)
        elif _EXPECTED.match(line) and len(found) > first:
            found[first:] = [each._replace(expected=line.lstrip("# ")) for each in found[first:]]
            comment, first = "", len(found)
        elif line.startswith("#"):
            comment, first = line, len(found)
        elif moved := re.fullmatch(r"cd ([^&;|#]++)(?:#.*)?", line):
            to = moved[1].strip()
            # Authors write each `cd` from the root, unless it goes up.
            folder = posixpath.normpath(f"{folder or '.'}/{to}") if to.startswith("..") else to
            folder = "" if folder in (".", "-") else folder
        elif re.fullmatch(r"export \w++=\S++", line):
            exports = f"{exports[-_LONGEST_SENTENCE:]}{line} && "
        elif not line.startswith("set -"):
            code = _code_of(line)
            inside = f"cd {folder} && " if folder and not code.startswith("cd ") else ""
            command = f"{inside}{exports}{code.strip()}"
            found.append(Snippet(command, f"{comment} {line[len(code) :]}", "", is_staged))
            is_staged = is_staged or use_of_command(command) is Use.OTHER
    return found


def _code_of(line: str) -> str:
    """The line up to its comment, or up to a quote that it leaves open."""
    found = _WHOLE_QUOTES.match(line)
    return found[0] if found else line


def _statements(lines: list[str]) -> Iterator[str]:
    """A statement of several lines stays whole, so that no line of it passes for a command."""
    lines = [line.strip() for line in lines]
    if any(line.startswith("$ ") for line in lines):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    held: list[str] = []
    depth, terminator = 0, None
    for line in lines:
        held.append(line)
        if len(held) > _LONGEST_STATEMENT:
            return
        if terminator and line != terminator:
            continue
        if not line.startswith("#"):
            opened = _HEREDOC.search(line)
            terminator = opened[1] if opened else None
            depth = max(0, depth + bool(_OPENS.match(line)) - bool(_CLOSES.search(line)))
        text = "\n".join(held)
        in_quotes = "<<" not in text and text[len(_code_of(text)) :][:1] in ("'", '"')
        goes_on = line.endswith(("\\", "&&", "|")) and not line.startswith("#")
        if not (terminator or depth or in_quotes or goes_on):
            yield re.sub(r" *+\\\n|(?<=&&)\n|(?<=\|)\n", " ", text)
            held = []
