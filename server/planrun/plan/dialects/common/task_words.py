"""The words and numbers that label a task: `Task 2:`, `Paso 3:`, `US-001`, `第二步`."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from planrun.plan.late_regex import late_regex

_LABEL = r"[A-Z]{0,3}-?\d++(?>(?:[.-]\d++)*)[a-z]?+|[A-Z](?=:)"
_AFTER_LABEL = r"(?:\s*+[:：]|[.)](?!\S)|\s++-++(?!\S)|\s*+[–—]|\s*+$|\s++(?=[(\[]))\s*+"
_NUMERALS = "一二三四五六七八九十"
_MARKS = r"\W*+(?:[xX]\]\W*+)?"


class Labelled(NamedTuple):
    word: str
    label: str
    title: str
    column: int
    """Where the label starts."""


def _form(opening: str) -> re.Pattern[str]:
    return late_regex(rf"\W*+{opening}{_AFTER_LABEL}", re.IGNORECASE)


def _in_any_language(spaced: str, joined: str) -> re.Pattern[str]:
    """`joined` are the words of scripts that put the number on either side, with no space."""
    number = rf"\d++(?>(?:\.\d++)*)|[{_NUMERALS}]++"
    return late_regex(
        rf"{_MARKS}(?:(?:{spaced})\s++#?({_LABEL}|[IVX]++\b)|(?:{joined})\s*+({number})"
        rf"|第?\s*+({number})\s*+(?:{joined}))(?:{_AFTER_LABEL}|(?=（)|(?<![\x00-\x7f])[\s、]++)",
        re.IGNORECASE,
    )


TASK_HEADING = _form(rf"(?:(?:task|iteration|задача)\s++|(?:任务|任務|タスク)\s*+)#?({_LABEL})")
_LITERAL = {
    "tasks": TASK_HEADING,
    "steps": _form(rf"step\s++({_LABEL})"),
    "ids": _form(r"(T\d++[a-z]?)"),
    "phases": _form(rf"phase\s++({_LABEL})"),
}
_FURTHER = {
    "tasks": _in_any_language(
        "task|tarea|tarefa|tâche|aufgabe|zadanie|compito|attività|taak|uppgift|görev|úkol|tugas"
        "|завдання|nhiệm vụ",
        "任务|任務|タスク|작업|태스크",
    ),
    "steps": _in_any_language(
        "step|paso|passo|étape|schritt|krok|шаг|крок|stap|steg|adım|langkah|bước",
        "步骤|步驟|步|ステップ|手順|단계",
    ),
    "phases": _in_any_language(
        "(?:implementation )?phase|fase|faza|fáze|etapa|etap|фаза|этап|етап|aşama|tahap|giai đoạn",
        "阶段|階段|フェーズ",
    ),
    "stories": _form(
        r"(?:(?:user )?story\s++#?(?=\w++)|(?=US|STORY))([A-Z]{0,5}+[ -]?\d[\d.]*?[a-z]?)"
    ),
}
_SERIES = late_regex(
    rf"{_MARKS}(?P<word>[^\W\d_]++(?: [^\W\d_]{{2,}}+)??)(?P<gap>\s++#?|-?)"
    rf"(?P<number>\d{{1,4}}+(?>(?:\.\d++)*)[a-z]?+|(?<=\s)[A-Z](?=\s*+[:：–—-]))(?:{_AFTER_LABEL}|\s++)"
)
# Things that documents number, and that nobody carries out.
_NOT_WORK = late_regex(
    r"(?:\w++ )?(?:chapter|section|appendix|lesson|figure|table|page|version|v|release|option"
    r"|alternative|approach|strategy|solution|method|way|example|scenario|case|pattern|level|tier"
    r"|layer|question|q|rule|principle|tip|note|risk|decision|finding|goal|requirement|criterion"
    r"|req|n?fr|ac|adr|p|test|tc|attempt|session|round|week|day|python|node|article|cap[ií]tulo"
    r"|chapitre|kapitel|глава|opci[oó]n|opção|вариант|ejemplo|exemplo|exemple|beispiel|пример"
    r"|scenariusz|方案|選項|例)"
)


def reader(kind: str, literal: bool) -> Callable[[str], Labelled | None]:
    """Reads a heading that is labelled as one of `tasks`, `steps`, `ids`, `phases` or `stories`."""
    forms = [form for form in (_LITERAL.get(kind), None if literal else _FURTHER.get(kind)) if form]

    def read(text: str) -> Labelled | None:
        for form in forms:
            if found := form.match(text):
                at = found.lastindex or 1
                return Labelled(kind, found[at], text[found.end() :], found.start(at))
        return None

    return read


def in_a_series(text: str) -> Labelled | None:
    found = _SERIES.match(text[:400])
    if found is None or _NOT_WORK.fullmatch(word := found["word"].lower()):
        return None
    # `TASK-006` and `M2` are known by the whole of that, and `Fix 2` by its number.
    is_one_word = found["word"].isascii() and found["gap"] in ("", "-")
    start = found.start("word" if is_one_word else "number")
    return Labelled(word, text[start : found.end("number")], text[found.end() :], start)


def rises(names: Sequence[Labelled]) -> bool:
    numbers = [_number(name.label) for name in names]
    return len(numbers) > 1 and all(one < other for one, other in pairwise(numbers))


def _number(label: str) -> tuple[list[int], str]:
    return [int(part[:9]) for part in re.findall(r"\d++", label)], label
