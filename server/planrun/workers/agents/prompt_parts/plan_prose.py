"""The plan's prose as agents get it: one part for all of them, and one for each phase."""

from functools import lru_cache
from typing import NamedTuple

from planrun.engine.state.run import Run, TaskRun
from planrun.plan.background.excerpt import Excerpt, excerpt
from planrun.plan.background.phases import Prose, split_by_phase
from planrun.plan.parse import Parser
from planrun.plan.prose.criteria import split_criteria
from planrun.plan.prose.orchestration import without_orchestration
from planrun.plan.prose.passages import passages


class PlanProse(NamedTuple):
    shared: Excerpt
    criteria: str
    by_phase: Prose

    def around(self, task: TaskRun, after: TaskRun | None = None) -> str:
        """The prose of the phases that hold `task`, but for those that hold `after` as well."""
        told = self._phases_of(after) if after else ()
        texts = (self.by_phase.of_phases[at] for at in self._phases_of(task) if at not in told)
        return _demoted(without_orchestration("\n\n".join(texts)))

    def _phases_of(self, task: TaskRun) -> tuple[int, ...]:
        return () if task.is_fix_task else self.by_phase.phases_of.get(task.spec.id, ())


def prose_of(run: Run) -> PlanProse:
    return _read(run.plan_text, run.reading, run.origin.has_a_written_plan)


def whole_plan(run: Run) -> str:
    """With every task and section, but without what the plan tells another tool."""
    return _cleaned(run.plan_text) if run.origin.has_a_written_plan else run.plan_text


_cleaned = lru_cache(maxsize=1)(without_orchestration)


@lru_cache(maxsize=1)
def _read(text: str, reading: str | None, is_written: bool) -> PlanProse:
    parsed = Parser().parse(text, reading)
    if not is_written:
        # It is what the user typed, so none of it is left out.
        return PlanProse(Excerpt(parsed.plan.prose.strip(), (), ()), "", Prose("", (), {}, ()))
    prose = split_by_phase(parsed)
    background, criteria = split_criteria(without_orchestration(prose.plan_wide))
    shared = excerpt(background, parsed.plan.dialect)
    rules = filter(None, map(without_orchestration, (*shared.rules, *prose.for_every_task)))
    shared = shared._replace(text=_demoted(shared.text), rules=tuple(rules))
    return PlanProse(shared, _demoted(criteria), prose)


def _demoted(text: str) -> str:
    """Puts the plan's headings below the level of the prompt's own."""
    found = list(passages(text))
    by = max(0, 3 - min((each.level for each in found if each.level), default=3))
    return "\n".join(
        "#" * min(by, 6 - each.level) + each.text.lstrip() if each.level else each.text
        for each in found
    )
