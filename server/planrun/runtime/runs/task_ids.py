"""Works out which task or group a person means by an id, or by the start of one."""

from collections.abc import Sequence

from planrun.errors import PlanrunError
from planrun.plan.model import Plan


class NoSuchTask(PlanrunError):
    def __init__(self, ids: Sequence[str], name: str) -> None:
        listed = ", ".join(ids[:20]) + (", ..." if len(ids) > 20 else "")
        super().__init__(f"There is no task `{name}`. The tasks are: {listed}.")


def find_task_id(ids: Sequence[str], name: str) -> str | None:
    for matches in (
        [known for known in ids if known == name],
        [known for known in ids if known.lower() == name.lower()],
        [known for known in ids if name and known.lower().startswith(name.lower())],
    ):
        if len(matches) > 1:
            raise PlanrunError(
                f"`{name}` could be any of {', '.join(matches[:10])}. Give more of it."
            )
        if matches:
            return matches[0]
    return None


def picked_ids(plan: Plan, name: str | None) -> tuple[str, ...]:
    """The task that `name` means, or the required tasks of the group that it means."""
    if name is None:
        return ()
    groups = {group.id: group.task_ids for group in plan.groups}
    ids = [*(task.id for task in plan.tasks), *groups]
    if (found := find_task_id(ids, name)) is None:
        raise NoSuchTask(ids, name)
    if found not in groups:
        return (found,)
    left_out = {task.id for task in plan.tasks if task.spec.optional or task.skip}
    return tuple(member for member in groups[found] if member not in left_out)
