"""Picks the plan-wide prose that goes into every prompt.

Its opening and its rules always go in. The order of work never does. Other sections go in while
there is room.
"""

from enum import IntEnum, auto
from typing import NamedTuple

from planrun.plan.background import wording
from planrun.plan.dialects.common.section_names import content_of
from planrun.plan.prose.passages import Passage, passages

ROOM_BYTES = 5000
"""For the sections that are not rules."""


class _Rank(IntEnum):
    """The lower ones get room first."""

    RULES = auto()
    OPENING = auto()
    """The text under the title, or before any heading."""
    PURPOSE = auto()
    WORK = auto()
    OTHER = auto()
    RECORD = auto()
    ORDER_OF_WORK = auto()


class _Section(NamedTuple):
    """A heading and its text, up to the next heading of any level."""

    name: str
    level: int
    rank: _Rank
    parents: tuple[int, ...]
    passages: list[Passage]

    @property
    def text(self) -> str:
        return "\n".join(each.text for each in self.passages).strip()

    @property
    def body(self) -> list[Passage]:
        return [each for each in self.passages if each.kind not in ("heading", "blank")]


class Excerpt(NamedTuple):
    text: str
    rules: tuple[str, ...]
    """The passages that demand or forbid something, from the sections that `text` lacks."""
    no_room_for: tuple[str, ...]
    """The names of the sections that a worker may have to read in the plan."""


def excerpt(prose: str, dialect: str) -> Excerpt:
    sections = _sections(prose, dialect)
    filled = [at for at, section in enumerate(sections) if section.body]
    chosen, room = set(), ROOM_BYTES
    for at in sorted(filled, key=lambda at: sections[at].rank):
        rank = sections[at].rank
        size = 0 if rank is _Rank.RULES else len(sections[at].text.encode())
        if rank <= _Rank.OPENING or (size <= room and rank is not _Rank.ORDER_OF_WORK):
            chosen.add(at)
            room -= size
    headed = {parent for at in chosen for parent in sections[at].parents}
    headed.update(at for at, section in enumerate(sections[:2]) if section.level == 1)
    shown = (
        section.text if at in chosen else section.passages[0].text
        for at, section in enumerate(sections)
        if at in chosen or at in headed
    )
    rest = [sections[at] for at in filled if at not in chosen]
    rules = (rule for each in rest for rule in wording.saying(wording.is_a_rule, each.passages))
    names = (each.name for each in rest if each.rank is not _Rank.ORDER_OF_WORK)
    return Excerpt("\n\n".join(shown), tuple(dict.fromkeys(rules)), tuple(dict.fromkeys(names)))


def _sections(prose: str, dialect: str) -> list[_Section]:
    sections = [_Section("", 0, _Rank.OPENING, (), [])]
    around: list[int] = []
    for passage in passages(prose):
        if level := passage.level:
            around = [at for at in around if sections[at].level < level]
            name = passage.text.strip("# \t")
            if level == 1 and len(sections) == 1:
                rank = _Rank.OPENING
            else:
                rank = _rank(name, dialect, sections[around[-1]].rank if around else _Rank.OTHER)
            sections.append(_Section(name, level, rank, tuple(around), []))
            around.append(len(sections) - 1)
        sections[-1].passages.append(passage)
    return [each._replace(rank=_Rank.OTHER) if _is_misnamed(each) else each for each in sections]


def _is_misnamed(section: _Section) -> bool:
    """An `Implementation Strategy` that names no task or phase is a design, and not an order."""
    return section.rank is _Rank.ORDER_OF_WORK and not wording.names_a_task_or_phase(section.text)


def _rank(name: str, dialect: str, of_parent: _Rank) -> _Rank:
    if wording.names_the_order_of_work(name, dialect):
        return _Rank.ORDER_OF_WORK
    if wording.names_a_record(name) and of_parent is not _Rank.ORDER_OF_WORK:
        return _Rank.RECORD
    if wording.names_rules(name):
        return _Rank.RULES
    if of_parent not in (_Rank.OPENING, _Rank.OTHER):
        return of_parent
    if wording.names_the_purpose(name):
        return _Rank.PURPOSE
    return _Rank.WORK if content_of(name) == "work" else _Rank.OTHER
