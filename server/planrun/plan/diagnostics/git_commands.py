"""Finds git commands that would succeed in a lane but miss the user's branch."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""\#[^\n]*+|(?P<separator>[;&|()`\n])|\d?[<>]++&?[ \t]*+[^\s;&|()]*+"""
    r"""|(?P<word>(?:[^\s;&|()`<>'"\\]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++)""",
    re.DOTALL,
)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?[ \t]*+["'\\]?([A-Za-z_]\w*+)""")
_BEFORE_PROGRAM = re.compile(
    r"\w++=.*|-.*|\d++[smh]?|[!{]|if|then|elif|else|while|until|do"
    r"|sudo|env|command|exec|time|timeout|nohup|xargs",
    re.DOTALL,
)
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_TAG_WITHOUT_CREATING = re.compile(
    r"-[ldv]|-n\d*|--(?:list|delete|verify|(?:no-)?contains|(?:no-)?merged|points-at)(?:=.*)?"
)
_CHECKOUT_OF_FILES = {"--", "-p", "--patch", "--ours", "--theirs"}
_FILE_NAME = re.compile(r"^\.|\*|/$|\.[A-Za-z]{2,4}$")


def needs_checkout(script: str, depth: int = 0) -> str | None:
    """What the script does that belongs in the user's checkout, worded to follow "This task"."""
    for words in _commands(script):
        programs = (at for at, word in enumerate(words) if not _BEFORE_PROGRAM.fullmatch(word))
        start = next(programs, 0)
        program, arguments = words[start].rpartition("/")[2], words[start + 1 :]
        effect = None
        if program == "git":
            effect = _git_effect(arguments)
        elif program in ("sh", "bash", "zsh") and len(arguments) > 1 and depth < 3:
            takes_script = re.fullmatch(r"-[a-z]*c", arguments[0])
            effect = needs_checkout(arguments[1], depth + 1) if takes_script else None
        if effect:
            return effect
    return None


def _commands(script: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.finditer(_without_here_documents(script).replace("\\\n", " ")):
        if word := token["word"]:
            words.append(word[1:-1] if word[0] in "'\"" and word[0] == word[-1] else word)
        elif token["separator"] and words:
            yield words
            words = []
    if words:
        yield words


def _without_here_documents(script: str) -> str:
    kept = []
    terminator = None
    for line in script.split("\n"):
        if terminator is None:
            kept.append(line)
            opening = _HERE_DOCUMENT.search(line)
            terminator = opening[1] if opening else None
        elif line.strip() == terminator:
            terminator = None
    return "\n".join(kept)


def _git_effect(words: list[str]) -> str | None:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _GIT_OPTIONS_WITH_VALUE else 1
    if at >= len(words):
        return None
    command, arguments = words[at], words[at + 1 :]
    options = set(arguments)
    names = [word for word in arguments if word == "-" or not word.startswith("-")]
    if options & {"-h", "--help"}:
        return None
    if command == "push" and not options & {"-n", "--dry-run"}:
        return "pushes"
    if command == "tag" and names and not any(map(_TAG_WITHOUT_CREATING.fullmatch, options)):
        return "creates a tag"
    if command == "switch" or (command == "checkout" and _switches(options, names)):
        return "switches branch"
    return None


def _switches(options: set[str], names: list[str]) -> bool:
    if options & {"-b", "-B", "--orphan", "--detach"}:
        return True
    return not options & _CHECKOUT_OF_FILES and len(names) == 1 and not _FILE_NAME.search(names[0])
