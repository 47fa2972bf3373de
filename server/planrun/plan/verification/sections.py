"""Follows which headings and labels a line stands under: a verification's, or a person's."""

from typing import NamedTuple

from planrun.plan.late_regex import late_regex

_VERIFICATION = late_regex(
    r"(?>(?:(?:final|automated|automatic|overall|end-to-end|post-implementation|build|plan) )*)"
    r"(?:verification|verify|validation|validate|testing|tests?|checks|how to (?:test|verify)"
    r"|(?:success|acceptance|exit|completion) criteria|acceptance|definition of done|quality gates"
    r"|verificaci[oó]n|verificação|vérification|validaci[oó]n|验证|検証|проверка"
    r"|完了(?:条件|基準)|受け?入れ?(?:基準|条件)|验收标准|검증)"
    r"(?>(?: (?:plan|steps?|strategy|loop|gates?|checklist|commands?|criteria|final"
    r"|(?:and|&) \w++))*)"
    r"|automated"
)
_NOT_FOR_A_RUN = late_regex(
    r"\b(?:manual(?:ly)?|human|optional|future|out of scope|examples?|troubleshooting|rollback)\b"
)
_DECORATION = late_regex(r"^\W*+(?:(?:step|phase) )?[\d.]*+\W*+|\([^()]*+\)|[*_`]|(?<=\w)\W++$")
_LABEL_RANK = 10


class _Part(NamedTuple):
    rank: int
    """A heading's level. A label ranks below all headings, and lower the deeper its item is."""
    origin: str | None
    is_closed: bool


def verification_named(title: str) -> str | None:
    """The title without its number and marks, if it names a verification."""
    plain = _DECORATION.sub("", title[:200]).strip()
    return plain if _VERIFICATION.fullmatch(plain.lower()) else None


def is_closed(title: str) -> bool:
    """Whether what stands under it is not for a run to check."""
    return bool(_NOT_FOR_A_RUN.search(title[:200].lower()))


class Sections:
    def __init__(self) -> None:
        self._open: list[_Part] = []

    @property
    def origin(self) -> str | None:
        """The name of the verification that the current line is in."""
        return self._open[-1].origin if self._open else None

    @property
    def is_closed(self) -> bool:
        return bool(self._open) and self._open[-1].is_closed

    def heading(self, level: int, title: str, *, closed: bool = False) -> None:
        self._enter(level, title, closed)

    def label(self, indent: int | None, title: str) -> None:
        """`indent` is that of its list item, if it is one."""
        self._enter(_LABEL_RANK + (0 if indent is None else 1 + indent), title, closed=False)

    def end_labels(self, indent: int | None = None) -> None:
        """Ends those of list items that are indented as far or further, or with None all."""
        self._leave(_LABEL_RANK + (0 if indent is None else 1 + indent))

    def _enter(self, rank: int, title: str, closed: bool) -> None:
        self._leave(rank)
        name = verification_named(title)
        origin = f"the {name} section" if name else self.origin
        self._open.append(_Part(rank, origin, closed or self.is_closed or is_closed(title)))

    def _leave(self, rank: int) -> None:
        while self._open and self._open[-1].rank >= rank:
            self._open.pop()
