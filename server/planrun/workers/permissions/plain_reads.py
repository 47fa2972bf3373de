"""Recognises a command that can only read files. What is not known to is taken to do more."""

import re

from planrun.workers.permissions.allow_match import plain_words

_PART = re.compile(r"""(?:[^'"|&;]|'[^']*'|"[^"]*")+""")
_JOINS = ("|", "&&", "||", ";")
_WITH_ANY_ARGUMENTS = {"cat", "cd", "cut", "grep", "head", "ls", "nl", "pwd", "stat", "tail", "wc"}
_GIT_READS = {"blame", "diff", "grep", "log", "ls-files", "ls-tree", "rev-parse", "show", "status"}
_DOES_MORE = {
    "rg": re.compile(r"--(pre|hostname-bin)\b"),
    "find": re.compile(r"-(exec|ok|delete|fprint|fls)"),
    "git": re.compile(r"--(ou|op|ext)|-\w*O"),
}
_PRINTS_LINES = re.compile(r"(\d+(,(\d+|\$))?p;?)+")


def only_reads(command: str) -> bool:
    parts, joins = _PART.findall(command), _PART.split(command)
    is_a_list = bool(parts) and not (joins[0] or joins[-1]) and set(joins[1:-1]) <= set(_JOINS)
    return is_a_list and all(_reads(plain_words(part)) for part in parts)


def _reads(words: list[str]) -> bool:
    match words:
        case ["sed", "-n", script, *files]:
            return bool(_PRINTS_LINES.fullmatch(script)) and not any(f[:1] == "-" for f in files)
        case ["git", verb, *_] if verb not in _GIT_READS:
            return False
        case [program, *arguments] if program in _DOES_MORE:
            return not any(map(_DOES_MORE[program].match, arguments))
    return bool(words) and words[0] in _WITH_ANY_ARGUMENTS
