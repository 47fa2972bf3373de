"""Where ids stand, and what renaming one changes."""

import pytest

from planrun.errors import PlanrunError
from planrun.plan.edits.patch import apply_edits
from planrun.plan.ide.references import names_in, rename
from planrun.plan.parse import Parser, parse
from planrun.plan.tasks.matching import match_tasks
from tests.plan.helpers import covered

# `@` stands wherever the id under test does.
SECTIONS = """\ufeff## Task @: Count to 1
- [ ] Print 1

## **Task 2:** Second
dependsOn: [@]
- [ ] a

## Task 3: Third
**Depends on:** Task @ and Task 2
- [ ] b
"""
SPECKIT = """\
## Phase 1: Setup
- [ ] @ [P] Add src/T001/a.py
- [ ] T002 [P] Add b.py
- [ ] T003 Join them (depends on @–T002)
- [ ] T004 Test it (depends on T003, @)

## Dependencies
- @ blocks T003
"""
KIRO = """\
- [ ] 1. Start
- [ ] @. Search
- [ ] @.1 Add the index
- [ ] @.2 Query it
  - _Requirements: 2.1_
  - _Depends: @.1_
- [ ] 3. Ship
  - _Depends: @_

## Task Dependency Graph
```json
{"waves": [{"id": 1, "tasks": ["1"]}, {"id": 2, "tasks": ["@.1"]}, {"id": 3, "tasks": ["@.2"]}]}
```
"""
OPENSPEC = (
    "## @. Backend\n- [ ] @.1 Add\n- [ ] @.2 Test\n## 2. Ship\n- [ ] 2.1 Tag\n  - dependsOn: [@]\n"
)
CURSOR = """\
---
todos:
  - id: @
    content: Add the tokens
    status: pending
  - {id: b, content: B, status: pending, dependencies: ["@"]}
  - id: c
    content: C
    status: pending
    dependencies:
      - @
---
"""
CHECKLIST = "- [ ] Task @: Build\n- [ ] Ship it\n  - dependsOn: [@]\n"


def renamed(text, old, new):
    return apply_edits(text, rename(Parser().parse(text), old, new))


@pytest.mark.parametrize(
    ("dialect", "text", "old", "new"),
    [
        ("sections", SECTIONS, "1", "10b"),
        ("speckit", SPECKIT, "T001", "T100"),
        ("kiro", KIRO, "2", "7"),
        ("openspec", OPENSPEC, "1", "5"),
        ("cursor", CURSOR, "tokens", "design-tokens"),
        ("checklist", CHECKLIST, "1", "4"),
    ],
)
def test_renaming_changes_every_use_and_no_task(dialect, text, old, new):
    before, after = text.replace("@", old), text.replace("@", new)
    assert renamed(before, old, new) == after
    plans = [parse(before), parse(after)]
    assert [plan.dialect for plan in plans] == [dialect, dialect]
    matched = match_tasks(*([task.spec for task in plan.tasks] for plan in plans))
    assert matched == {index: index for index in range(len(plans[0].tasks))}


def test_an_id_made_from_a_title_is_defined_by_its_line():
    text = "## Progress\n- [ ] Build it\n- [ ] Ship\n  - dependsOn: [BUILD-IT, nothing]\n"
    found = [(n.id, n.defines, covered(text, n.span)) for n in names_in(Parser().parse(text))]
    assert found == [
        ("build-it", True, "- [ ] Build it"),
        ("ship", True, "- [ ] Ship"),
        ("build-it", False, "BUILD-IT"),
    ]


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (SECTIONS.replace("@", "1"), "1", "2", "`2` is taken"),
        (SECTIONS.replace("@", "1"), "1", "first", "such as `7`"),
        (SECTIONS.replace("@", "1"), "1", "4: x\n## Task 5", "such as `7`"),
        (SECTIONS.replace("@", "2"), "2", "9", "Several tasks have the id"),
        (SPECKIT.replace("@", "T001"), "T001", "9", "such as `T014`"),
        (SPECKIT.replace("@", "T001"), "phase-1", "setup", "not written out"),
        (KIRO.replace("@", "2"), "2.2", "8.1", "another parent"),
        ("- [ ] Build it\n", "build-it", "make", "comes from the title"),
        ("## Steps\n1. Build\n2. Ship\n", "1", "5", "the number on line 2"),
    ],
)
def test_what_cannot_be_renamed_is_refused_with_the_reason(text, old, new, reason):
    with pytest.raises(PlanrunError, match=reason):
        renamed(text, old, new)


def test_the_second_of_two_tasks_with_one_id_can_be_given_its_own():
    text = "## Task 1: A\n- [ ] a\n## Task 1: B\n- [ ] b\n"
    assert renamed(text, "1-2", "2") == text.replace("1: B", "2: B")
