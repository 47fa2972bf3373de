"""Finds the task ids and file paths that a task's sentences mention."""

import re
from collections.abc import Iterator

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.attributes.syntax import is_task_prose
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import CODE_SPAN

_JOINER = r"(?>(?:[\s,;&+/、*_`]|and\b|tasks?\b)*)"
_THROUGH = r"\s*+(?:[-–—〜~]|\.{2,3}|to\b|through\b)\s*+"
_WORD = late_regex(r"[a-z]++://\S++|[0-9A-Za-zÀ-ɏ\u0300-\u036f_./@*+$\[\]-]++")
_EXTENSION = late_regex(r"[\w*\]]\.[A-Za-z][A-Za-z0-9]{0,9}$")
# With no folder, `config.load` and `e.g` look like files too.
_BARE_FILE = late_regex(
    r"(?!(?:Node|Next|Vue|Nuxt|Nest|Express|React|Three|Chart|D3)\.js$)\w[\w.-]*\.(?:md|txt|json"
    r"|ya?ml|toml|ini|cfg|lock|mod|xml|html|s?css|sql|sh|py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs"
    r"|[ch](?:pp)?|php|vue|svelte|proto)|\.env[\w.]*+|\.\w+(?:ignore|rc)[\w.]*+|Makefile|Dockerfile",
    re.IGNORECASE,
)
_NO_PATH = late_regex(r"^(?:\.\.?/|[~$])|://|\.\.\./|[(){}<>=]")
_MAX_PATH = 300
_ONLY_USED = late_regex(r"\b(?:run|per|see|from|like|mirror|follow(?:ing)?)\W{1,3}$", re.IGNORECASE)


class Mentions:
    """Finds the ids that follow an opening such as `depends on`."""

    def __init__(self, opening: str, label: str) -> None:
        self._opening = re.compile(opening, re.IGNORECASE)
        self._next = re.compile(rf"{_JOINER}({label})(?:{_THROUGH}({label}))?", re.IGNORECASE)

    def within(self, document: Document, task: TaskOutline) -> Iterator[Reference]:
        for at in range(task.line, task.end_line + 1):
            line = document.lines[at]
            if not (self._opening.search(line) and is_task_prose(document, at)):
                continue
            for opening in self._opening.finditer(line):
                position = opening.end()
                while found := self._next.match(line, position):
                    position = found.end()
                    yield Reference(found[1], document.span(at, found.start(1), position), found[2])


def paths_named(sentence: str) -> tuple[str, ...]:
    """The files and folders that a sentence names, less those that it only runs or consults."""
    words: list[tuple[int, str]] = []
    for span in CODE_SPAN.finditer(sentence):
        code = span[2].strip()
        # With spaces it is a command, unless it starts in a folder and ends in a file.
        first, _, rest = code.partition(" ")
        if not rest or ("/" in first and "." not in first and " -" not in code):
            words.append((span.start(), code))
    prose = CODE_SPAN.sub(lambda span: " " * len(span[0]), sentence)
    for word in _WORD.finditer(prose):
        # A slash just before a letter of another script separates two words. It ends no folder.
        runs_on = prose[word.end() : word.end() + 1].isalpha()
        words.append((word.start(), word[0].rstrip("./" if runs_on else ".")))
    paths = (
        _as_path(word)
        for start, word in sorted(words)
        if ("." in word or "/" in word or word.endswith("file"))
        and not _ONLY_USED.search(sentence[max(0, start - 14) : start])
    )
    return tuple(dict.fromkeys(path for path in paths if path))


def _as_path(word: str) -> str | None:
    if len(word) > _MAX_PATH or _NO_PATH.search(word):
        return None
    path = re.sub(r"[:#].*", "", word).removeprefix("@")
    if "/" not in path:
        return path if _BARE_FILE.fullmatch(path) else None
    if path.endswith("/"):
        # `/api/users/` is a route.
        return None if path.startswith("/") else path
    return path.lstrip("/") if _EXTENSION.search(path[-12:]) else None
