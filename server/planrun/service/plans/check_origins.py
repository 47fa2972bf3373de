"""Where each of a plan's checks came from, in words."""

from typing import NamedTuple

from planrun.plan.model import Plan, TaskSpec


class CheckOrigin(NamedTuple):
    command: str
    origin: str
    stated: bool
    """Whether it was taken from prose, so that its failure is only a doubt."""


def origins_of_task(spec: TaskSpec) -> list[CheckOrigin]:
    explicit = [CheckOrigin(command, "a check: line", False) for command in spec.explicit_checks]
    return explicit + [CheckOrigin(each.command, each.origin, True) for each in spec.stated_checks]


def origins_of_plan(plan: Plan) -> list[CheckOrigin]:
    """Those that the plan itself gives, without those of other settings and of the project."""
    given = (plan.settings or {}).get("checks")
    extra = (plan.settings or {}).get("extra_checks")
    written = [
        *((each, "the front matter") for each in (given if isinstance(given, list) else ())),
        *((each, "Validation Commands") for each in (plan.checks if given is None else ())),
        *((each, "the front matter") for each in (extra if isinstance(extra, list) else ())),
    ]
    found = {str(command): CheckOrigin(str(command), where, False) for command, where in written}
    for each in () if given == [] else plan.stated_checks:
        found.setdefault(each.command, CheckOrigin(each.command, each.origin, True))
    return list(found.values())
