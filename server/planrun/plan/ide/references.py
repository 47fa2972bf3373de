"""Where the ids of tasks and groups are given and used, and renaming one everywhere."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from planrun.errors import PlanrunError
from planrun.plan.attributes.depends_on import Reference
from planrun.plan.dialects.kiro_waves import waves_fence
from planrun.plan.edits.patch import apply_edits
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import LineKind
from planrun.plan.model import Edit, Plan, Span
from planrun.plan.parse import Parsed, parse

_IN_WAVES = late_regex(r'("id"\s*+:\s*+)?"?(\w++(?>(?:\.\w++)*))"?')
_IN_PROSE = late_regex(r"(?<![\w/.])T\d++(?>(?:\.\d++)*)[a-z]?(?![\w/])")


class Name(NamedTuple):
    id: str
    span: Span
    """Where the id is written; the whole line for an id that is made from a title."""
    defines: bool = False
    written: bool = True


def names_in(parsed: Parsed) -> list[Name]:
    """Every definition and use of an id, in text order, without uses of unknown ids."""
    given = list(_definitions(parsed))
    ids = {name.id.casefold(): name.id for name in given}
    used = {
        span: Name(ids[text.casefold()], span)
        for text, span in _uses(parsed)
        if text.casefold() in ids and _text_at(parsed, span) == text
    }
    return sorted([*given, *used.values()], key=lambda name: (name.span.line, name.span.column))


def name_at(names: list[Name], line: int, column: int) -> Name | None:
    on_line = [name for name in names if name.span.line == line]
    here = [name for name in on_line if name.span.column <= column <= name.span.end_column]
    return next((name for name in here if name.written), next(iter(here), None))


def _definitions(parsed: Parsed) -> Iterator[Name]:
    document = parsed.skeleton.document
    for task, outline in zip(parsed.plan.tasks, parsed.skeleton.outline.tasks, strict=True):
        written = _text_at(parsed, outline.label_span) == outline.label
        yield Name(task.id, outline.label_span if written else task.span, True, written)
    for group, outlined in zip(parsed.plan.groups, parsed.skeleton.outline.groups, strict=True):
        line, label = group.span.line, re.escape(outlined.label or "")
        item = document.item_at.get(line)
        standing_alone = re.compile(rf"(?<![\w.]){label}(?![\w])")
        found = standing_alone.search(document.lines[line], item.column if item else 0)
        if label and found:
            yield Name(group.id, document.span(line, *found.span()), True)
        else:
            yield Name(group.id, group.span, True, False)


def _uses(parsed: Parsed) -> Iterator[tuple[str, Span]]:
    for draft in parsed.drafts:
        written = (item for each in draft.attributes.every("dependsOn") for item in each.items)
        for reference in (*draft.outline.waits_for, *written):
            yield from _ends_of(reference)
    document = parsed.skeleton.document
    if parsed.plan.dialect == "kiro" and (fence := waves_fence(document)):
        for line in fence.body:
            for found in _IN_WAVES.finditer(document.lines[line]):
                # A wave's own number is no task's.
                if not found[1]:
                    yield found[2], document.span(line, *found.span(2))
    if parsed.plan.dialect == "speckit":
        yield from _in_prose(parsed)


def _ends_of(reference: Reference) -> Iterator[tuple[str, Span]]:
    line, start, end = reference.span.line, reference.span.column, reference.span.end_column
    yield reference.text, Span(line, start, line, min(start + len(reference.text), end))
    if reference.through:
        yield reference.through, Span(line, end - len(reference.through), line, end)


def _in_prose(parsed: Parsed) -> Iterator[tuple[str, Span]]:
    """Uses of spec-kit ids outside the tasks. Other dialects' ids look like ordinary words.

    A task's own sentences are left out: rewording one would detach it from its evidence.
    """
    document, plan = parsed.skeleton.document, parsed.plan
    taken = {line for task in plan.tasks for line in range(task.span.line, task.end_line + 1)}
    taken |= {group.span.line for group in plan.groups}
    for line, text in enumerate(document.lines):
        if line not in taken and document.kinds[line] is not LineKind.FRONT_MATTER:
            for found in _IN_PROSE.finditer(text):
                yield found[0], document.span(line, *found.span())


def _text_at(parsed: Parsed, span: Span) -> str:
    bom = parsed.skeleton.document.span(span.line).column
    return parsed.skeleton.document.lines[span.line][span.column - bom : span.end_column - bom]


_ID = late_regex(r"\w++(?>(?:[.-]\w++)*)")
_EXAMPLES = {"speckit": "`T014`", "cursor": "`add-toggle`", "kiro": "`2.1`", "openspec": "`2.1`"}


def require_renamable(parsed: Parsed, names: list[Name], old: str) -> None:
    given = next(name for name in names if name.defines and name.id == old)
    if not given.written:
        raise PlanrunError(
            f"The id `{old}` is not written out: it comes from the title or the number on line "
            f"{given.span.line + 1}. Edit that line, then follow the diagnostics."
        )
    if parsed.skeleton.ids.uses(old) > 1:
        raise PlanrunError(f"Several tasks have the id `{old}`. Rename the later ones first.")


def rename(parsed: Parsed, old: str, new: str) -> list[Edit]:
    """The edits that rename an id. Subtasks follow their parent, from `2.1` to `7.1`."""
    names, plan, new = names_in(parsed), parsed.plan, new.strip()
    require_renamable(parsed, names, old)
    example = _EXAMPLES.get(plan.dialect, "`7` or `2.5`")
    malformed = f"This plan would not read `{new[:60]}` as an id. Use one such as {example}."
    if not _ID.fullmatch(new):
        raise PlanrunError(malformed)
    ids = [name.id for name in names if name.defines]
    renamed = {each: new + each[len(old) :] for each in (old, *_subtasks(parsed, old))}
    others = {each.casefold() for each in ids if each not in renamed}
    if taken := [each for each in renamed.values() if each.casefold() in others]:
        raise PlanrunError(f"The id `{taken[0]}` is taken. Choose another.")

    edits = [Edit(n.span, renamed[n.id]) for n in names if n.id in renamed and n.written]
    # Each dialect has its own idea of an id and of what one implies, so the result is read back.
    after = parse(apply_edits(plan.text, edits))
    if _labels(after, {}) != _labels(plan, renamed):
        raise PlanrunError(malformed)
    if _order(after, {}) != _order(plan, renamed):
        raise PlanrunError(
            f"As `{new}` it would belong to another parent, or wait for other tasks. "
            "Choose an id within the same group, or move the task first."
        )
    return edits


def _subtasks(parsed: Parsed, parent: str) -> list[str]:
    ids, plan = parsed.skeleton.ids, parsed.plan
    if (at := ids.task(parent)) is not None:
        members = range(at + 1, at + 1 + parsed.skeleton.outline.tasks[at].subtasks)
    else:
        members = ids.members(parent) or range(0)
    within = set(ids.tasks[members.start : members.stop])
    groups = [group.id for group in plan.groups if within.issuperset(group.task_ids)]
    return sorted(each for each in (*within, *groups) if each.startswith(f"{parent}."))


def _labels(plan: Plan, renamed: Mapping[str, str]) -> list[tuple[str, int]]:
    return [(renamed.get(task.id, task.id), task.span.line) for task in plan.tasks]


def _order(plan: Plan, renamed: Mapping[str, str]) -> object:
    tasks = [
        ({renamed.get(need, need) for need in task.spec.depends_on}, task.spec.defer_checks)
        for task in plan.tasks
    ]
    groups = [(renamed.get(group.id, group.id), len(group.task_ids)) for group in plan.groups]
    return tasks, groups, len(plan.errors)
