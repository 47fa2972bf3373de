"""Gives a task or group another id, wherever it is named, and changes nothing else."""

import re
from collections.abc import Mapping

from planrun.errors import PlanrunError
from planrun.plan.edits.patch import apply_edits
from planrun.plan.ide.references import Name, names_in
from planrun.plan.model import Edit, Plan
from planrun.plan.parse import Parsed, parse

_ID = re.compile(r"\w++(?:[.-]\w++)*+")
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
