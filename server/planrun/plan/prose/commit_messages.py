"""The message that a task's text gives for its commit. It is only ever read, never run."""

import html
import re
from collections.abc import Iterator
from inspect import cleandoc
from itertools import islice

from planrun.plan.late_regex import late_regex
from planrun.plan.model import TaskSpec
from planrun.plan.prose.clauses import COMMIT, asks_to_commit, clauses, mentions, unlabelled
from planrun.plan.prose.passages import Passage, passages

_HERE = r"""<<-?[ ]*+['"\\]?(?P<end>\w++)['"]?[ \t]*+\n(?P<here>.*?)\n[ \t]*+(?P=end)\b"""
_PIECE = r"""\$?'[^']*+'|"(?>(?:[^"\\]|\\.)*)"|\\[^\n]|[^\s;&|<>()`'"\\]"""
_ARGUMENT = late_regex(
    rf"""(?>(?:[ \t]|\\\n)*)(?:(?:"\$\(cat[ ]*+)?{_HERE}(?:\s*+\)")?"""
    rf"""|(?P<word>(?!\#)(?>(?:{_PIECE})+)))""",
    re.DOTALL,
)
_PIECES = late_regex(_PIECE, re.DOTALL)
GIT_COMMIT = late_regex(r"\bgit(?>(?: -[Cc] \S++)*) commit(?![\w-])")
_MESSAGE_OPTION = late_regex(r"(?:-[asnqv]*+m|--message(?:=|$))(.*)", re.DOTALL)
WRITTEN_FILE = late_regex(
    r"""(?m)^(?=[^\n]*?(?:>|\btee\b))[^\n<]*+<<-? *+['"]?(\w++)[^\n]*+(?s:.*?)(?:^[ \t]*+\1$|\Z)"""
)
"""A here-document that goes into a file."""
_LEADS_TO_A_COMMAND = late_regex(r"(?:run|execute)?\W*+(?:git add\b.*)?", re.IGNORECASE)
_IS_A_TRIAL = late_regex(r"\b(?:should|must|verify|expect|fails?|reject|block|refus)", re.I)

_LABEL = late_regex(
    rf"(?:suggested |proposed |use (?:the )?)?{COMMIT}(?: (?:the |all |your )?(?:changes|work|it))?"
    r"(?P<named>(?: with| using)?(?: the| this)?(?: commit)?[ _-]?(?:message|msg|メッセージ|信息))?"
    r"(?: as| with)?\s*+[:：(–—-]?\s*+|(?P<alone>mensaje del? commit|message de commit) ?:\s*+",
    re.IGNORECASE,
)
_CLAUSE_START = late_regex(r"^|[.;,|] | (?:and|then) ")
_QUOTED = late_regex(r"""(`++)(.+?)\1(?!`)|"(.+?)"|“(.+?)”|'(.+?)'(?!\w)|「(.+?)」""")
_ELEMENT = late_regex(r"<(commit(?:[_-]message)?)>([^<]++)</\1>")
_CONVENTIONAL = late_regex(r"[a-z]++(?:\([^)]*+\))?!?: \S")
_A_RULE = late_regex(r"(?:must|should|use|follow|is|see|in|per)\b", re.IGNORECASE)
_NO_MESSAGE = late_regex(
    r"(?:\w++(?:\([^)]*+\))?: *+)?(?:<.*>|\[[^\]]*+\]|\{.*\}|\$\S++|\$\(.*\)|\W*+)"
    r"|[0-9a-f]{7,40}|git .*|.*(?:\.\.\.|…)"
)
_ONLY_TESTS = late_regex(r"(?:test|wip)\b", re.IGNORECASE)
_MENTIONED = ("commit", "コミット", "提交", "коммит", "커밋")
_MOST = 20
_LONGEST_COMMAND = 8000


def commit_message_of(spec: TaskSpec) -> str:
    """A task is one commit. Of several messages the first that is not just for tests leads."""
    if not mentions(spec.text, _MENTIONED) or GIT_COMMIT.search(spec.shell or ""):
        return ""
    text = html.unescape(spec.text) if spec.text.lstrip().startswith("<") else spec.text
    given = filter(None, map(cleandoc, islice(_messages(text), _MOST)))
    found = [each for each in dict.fromkeys(given) if not _NO_MESSAGE.fullmatch(_subject(each))]
    if not found:
        return ""
    main = next((each for each in found if not _ONLY_TESTS.match(each)), found[0])
    others = "\n".join(f"- {_subject(each)}" for each in found if _subject(each) != _subject(main))
    return f"{main}\n\n{others}".strip()


def read_command(text: str, start: int) -> tuple[str, int]:
    """The message of the `git commit` whose arguments begin at `start`, and where they end."""
    paragraphs: list[str] = []
    is_next = amends = False
    limit = start + _LONGEST_COMMAND
    while argument := _ARGUMENT.match(text, start, limit):
        start, here = argument.end(), argument["here"]
        word = cleandoc(f"\n{here}") if here is not None else _unquoted(argument["word"])
        if is_next or here is not None:
            paragraphs.append(word)
            is_next = False
        elif option := _MESSAGE_OPTION.match(word):
            paragraphs += filter(None, [option[1]])
            is_next = not option[1]
        else:
            amends |= word in ("--amend", "--dry-run")
    return "" if amends else "\n\n".join(paragraphs), start


def _messages(text: str) -> Iterator[str]:
    """One for each place that might give a message, empty if it does not."""
    announced = False
    for passage in passages(text):
        if passage.kind == "blank":
            continue
        if announced and not GIT_COMMIT.search(passage.text):
            yield _announced(passage)
        announced = False
        if not mentions(passage.text, _MENTIONED):
            continue
        if passage.kind == "commands":
            code = WRITTEN_FILE.sub("", passage.code)
            for found in GIT_COMMIT.finditer(code):
                is_comment = "#" in code[code.rfind("\n", 0, found.start()) + 1 : found.start()]
                yield "" if is_comment else read_command(code, found.end())[0]
        elif passage.is_prose and GIT_COMMIT.search(passage.text):
            yield from _inline_commands(text, passage)
        elif passage.is_prose and (element := _ELEMENT.match(text, _first_column(passage))):
            yield element[2].strip()
        elif passage.is_prose and (labelled := _labelled(unlabelled(passage.text))) is not None:
            announced = not labelled
            yield labelled


def _first_column(passage: Passage) -> int:
    return passage.start + len(passage.text) - len(passage.text.lstrip())


def _inline_commands(text: str, passage: Passage) -> Iterator[str]:
    """A sentence may speak of a `git commit`, as of one that a hook is to refuse."""
    for found in GIT_COMMIT.finditer(passage.text):
        before = passage.text[: found.start()]
        message, end = read_command(text, passage.start + found.end())
        after = passage.text[end - passage.start :]
        last = "".join(clauses(before.rpartition("\n")[2].rstrip("`$ "))[-1:])
        is_order = asks_to_commit(before.rstrip("` ")) or _LEADS_TO_A_COMMAND.fullmatch(last)
        yield message if is_order and not _IS_A_TRIAL.search(after) else ""


def _labelled(line: str) -> str | None:
    """The message after `Commit:` or the like. Empty if the next passage is to give it."""
    for start in _CLAUSE_START.finditer(line):
        if not (label := _LABEL.match(line, start.end())):
            continue
        rest, named = line[label.end() :], label["named"] or label["alone"]
        follows = not rest or label[0].rstrip().endswith((":", "："))
        if quoted := _QUOTED.match(rest):
            message = next(filter(None, quoted.groups()[1:])).strip()
            if named or " " in message:
                return message
        elif _CONVENTIONAL.match(rest) or (named and follows and not _A_RULE.match(rest)):
            return rest.rstrip(" |")
    return None


def _announced(passage: Passage) -> str:
    """The fence, quotation or code span below a line that ends in `Commit message:`."""
    text = passage.text.strip()
    if text.startswith(("```", "~~~")):
        return f"\n{passage.code}"
    if text.startswith(">"):
        return re.sub(r"(?m)^[ \t]*+> ?", "", text)
    quoted = _QUOTED.fullmatch(text.lstrip("-* "))
    return next(filter(None, quoted.groups()[1:])) if quoted else ""


def _unquoted(word: str) -> str:
    def bare(found: re.Match[str]) -> str:
        piece = found[0]
        if piece.startswith('"'):
            return re.sub(r'\\(["\\$`])|\\\n', r"\1", piece[1:-1])
        if piece.startswith("$'"):
            return piece[2:-1].replace("\\n", "\n")
        return piece[1:-1] if piece.startswith("'") else piece[-1]

    return _PIECES.sub(bare, word)


def _subject(message: str) -> str:
    return message.partition("\n")[0].strip()
