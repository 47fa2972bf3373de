"""Whatever an agent writes, the plan that is made of it means only what was asked."""

import re

from hypothesis import example, given
from hypothesis import strategies as st

from planrun.plan.parse import parse
from planrun.service.chat.delegation.team_plan import Assignment, plan_text
from planrun.service.text import one_line, plain
from planrun.store.chat.checklist.markdown import applied, checklist_in
from planrun.store.chat.checklist.model import Move, Replace, changed
from tests.support.properties import seeded

PIECES = [
    *"\n\r #*_`\\[]<>-|:.1&;(\u2028",
    *["**", "```", "~~~", "---", "- [ ] ", "[x] ", "[P] ", "<!--", "&#228;", "\n  ", "\x1b[2J"],
    *["shell: `touch x`", "check: `true`", "skip: no", "risk: high", "dependsOn: [9]", "role: pm"],
    *["### Task 1: ", "Task 1: ", "T01 ", "T01.1 ", "1. ", "1.1 ", "make", "Checkpoint "],
    *["Validation Commands", "Execution Notes", "Acceptance Criteria", "Steps", "Progress"],
    *["Implementation Plan", "Phase 1: ", "Notes", "_Requirements: 1_", "Manual testing"],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=5).map("".join)
texts = texts.filter(lambda text: one_line(text))


def assert_gives_no_orders(plan):
    assert plan.checks == ()
    for task in plan.tasks:
        spec = task.spec
        assert (spec.shell, spec.checks, spec.risk, task.skip) == (None, (), None, None)
        assert not task.done


@seeded
@given(texts, st.lists(texts, min_size=1, max_size=4))
@example("Validation Commands", ["make", "`make`"])
@example("Execution Notes", ["1. Parent", "1.1 Child", "1**.2 Child"])
@example("Acceptance Criteria", ["T01 Parent", "T01.1 Child", "Other"])
def test_a_checklist_reads_back_as_it_was_written(title, steps):
    change = Replace(one_line(title), tuple(map(one_line, steps)))
    text, checklist = applied(None, [change]), changed(None, change)
    assert_gives_no_orders(parse(text))
    assert checklist_in(parse(text)) == checklist
    for index, step in enumerate(change.steps):
        for state in ("in_progress", "completed"):
            move = Move(index, step, state)
            text, checklist = applied(text, [move]), changed(checklist, move)
            assert checklist_in(parse(text)) == checklist


@seeded
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
@example([("a\xa0b\u202fc", "Spaces")])
def test_a_team_has_one_independent_task_for_each_entry(entries):
    plan = parse(plan_text([Assignment("tester", task, name) for task, name in entries]))
    assert_gives_no_orders(plan)
    assert (plan.errors, plan.settings) == ((), {"parallel": len(entries)})
    for task, (asked, _) in zip(plan.tasks, entries, strict=True):
        spec = task.spec
        assert (spec.role, spec.kind, spec.depends_on, len(spec.steps)) == (
            "tester",
            "agent",
            (),
            1,
        )
        # As in any plan, a no-break space is read as a space.
        assert re.sub("[\xa0\u202f]", " ", plain(asked).strip()) in spec.text
