"""Finds the documents that a text names, in a link, in backticks or in plain words."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from planrun.plan.markdown.inline import CODE_SPAN
from planrun.repo import generated, untracked

MOST_DOCUMENTS = 200
_LONGEST_READ = 1_000_000
_PROSE = re.compile(r"(?i)\.(md|mdx|mdc|markdown|rst|adoc|asciidoc|org)$")
_ATTACHMENT = re.compile(
    r"(?i)\.(txt|pdf|docx|png|jpe?g|gif|webp|svg|html|csv|ya?ml|json|mmd|puml|drawio)$"
)
_SPEC_WORDS = r"specs?|specifications?|prds?|designs?|rfcs?|adrs?|proposals?|mockups?|wireframes?"
_SPEC_FOLDER = re.compile(rf"(?i)(^|/)\.?({_SPEC_WORDS}|requirements|openspec|plans)(/|$)")
_SPEC_NAME = re.compile(
    rf"(?i)(^|/)docs?/|(?<![a-z])({_SPEC_WORDS}|openapi|swagger)(?![a-z])[^/]*$"
)
# Test data, Ruby's tests, and the lists that pip reads.
_NO_SPEC = re.compile(
    r"(?i)(^|/)(src|tests?|_*fixtures?_*|test[_-]?data)/|^spec/.*\.(ya?ml|json)$|^requirements/.*\.txt$"
)
_ENCLOSED = re.compile(r"""<([^<>\n]{1,300})>|"([^"\n]{1,300})"|\[\[([^][|#\n]{1,300})""")
_WORD = re.compile(r"""[^\s`'"<>()\[\]{},;|*=]+""")
_AFTER_THE_PATH = re.compile(r"(#.*|(:\d+(-\d+)?)+)?[.:!?_]*$")


def is_prose(path: str) -> bool:
    return _PROSE.search(path) is not None


def is_document(path: str) -> bool:
    """Prose, or a picture or data file that its name or folder shows to be part of a spec."""
    in_a_spec = _SPEC_FOLDER.search(path) or _SPEC_NAME.search(path)
    is_attachment = _ATTACHMENT.search(path) and in_a_spec and not _NO_SPEC.search(path)
    return is_prose(path) or bool(is_attachment)


def named_documents(root: Path, source: str, text: str, follow: Callable[[str], bool]) -> list[str]:
    """The documents under `root` that `text`, of the file `source`, names.

    Those for which `follow` is true are read in turn, and only those are given.
    """
    found: dict[str, None] = {}
    unread = [(source, text)]
    while unread:
        for path in _named_in(root, *unread.pop(0)):
            if path != source and path not in found and follow(path):
                found[path] = None
                if len(found) == MOST_DOCUMENTS:
                    return list(found)
                if is_prose(path):
                    unread.append((path, text_of(root / path)))
    return list(found)


def text_of(file: Path) -> str:
    try:
        with file.open(encoding="utf-8", errors="replace") as opened:
            return opened.read(_LONGEST_READ)
    except OSError:
        return ""


def _named_in(root: Path, source: str, text: str) -> Iterator[str]:
    for name in dict.fromkeys(_names(text)):
        if not (_PROSE.search(name) or _ATTACHMENT.search(name) or _SPEC_FOLDER.search(name)):
            continue
        beside = (root / source).parent / name
        for file in dict.fromkeys((beside, root / name, root / name.lstrip("/"))):
            if (path := _within(root, file)) is None:
                continue
            if os.path.isfile(root / path):
                yield from filter(is_document, [path])
                break
            # A bare word such as "design" names no folder.
            if "/" in name and _SPEC_FOLDER.search(path) and os.path.isdir(root / path):
                inside = (_within(root, each) for each in sorted((root / path).rglob("*")))
                yield from (p for p in inside if p and is_document(p) and (root / p).is_file())
                break


def _names(text: str) -> Iterator[str]:
    spans = (found[2] for found in CODE_SPAN.finditer(text))
    enclosed = (found[1] or found[2] or f"{found[3]}.md" for found in _ENCLOSED.finditer(text))
    for name in dict.fromkeys((*spans, *enclosed, *_WORD.findall(text))):
        if len(name) < 1000 and ("." in name or "/" in name):
            # Claude Code's `@path`, Kiro's `#[[file:path]]`, and a file's URL.
            bare = re.sub(r"^(@|file:(//)?)", "", _AFTER_THE_PATH.sub("", name.strip(), count=1))
            yield from (bare, unquote(bare), bare.lstrip("_"))


def _within(root: Path, file: Path) -> str | None:
    """Its path from `root`, unless it is elsewhere, git's own, or among installed packages."""
    try:
        path = Path(os.path.normpath(file)).relative_to(root).as_posix()
        stays = file.resolve().is_relative_to(root.resolve()) and os.path.exists(root / path)
    except (OSError, ValueError, RuntimeError):
        return None
    if not stays or ".git" in path.split("/"):
        return None
    folders = untracked.folders_above(path)
    return None if any(generated.kind_of(root, folder) for folder in folders) else path
