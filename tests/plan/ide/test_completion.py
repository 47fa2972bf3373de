"""What can be typed where the `|` is."""

import pytest

from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.ide.completion import expected_at
from planrun.plan.parse import Parser
from tests.plan.helpers import covered

NAMES = tuple(ATTRIBUTES)
TWO = "## Task 1: A\n- [ ] a\n\n## Task 2: B\n- [ ] b\n\n## Task 3: C\n"
TODOS = "---\ntodos:\n  - id: a\n    content: A\n  - id: b\n    content: B\n"
ANYWHERE = ("dependsOn", "files", "risk", "confirm")


def expected(text):
    before = text.partition("|")[0].split("\n")
    text = text.replace("|", "")
    found = expected_at(Parser().parse(text), len(before) - 1, len(before[-1]))
    return found and (found.what, covered(f"{text}\n", found.span), found.words)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (f"{TWO}|", ("key", "", NAMES)),
        (f"{TWO}shell: `a`\n- **ch|\n- [ ] c", ("key", "ch", NAMES[1:])),
        (f"{TWO}Some prose.\n\nri|", ("key", "ri", ANYWHERE)),
        ("- [ ] One\n  - sh|\n- [ ] Two\n", ("key", "sh", NAMES)),
        ("- [ ] One\n  |\n- [ ] Two\n", ("key", "", NAMES)),
        (f"{TWO}**Risk:** h|", ("value", "h", ("risk",))),
        (f"{TWO}dependsOn: [|]", ("id", "", ("1", "2"))),
        (f"{TWO}dependsOn: [1, 2|]", ("id", "2", ("2",))),
        ("- [ ] T001 A\n- [ ] T002 B (depends on T|", ("id", "T", ("T001",))),
        ("- [ ] 1.1 A\n- [ ] 1.2 B\n  - _Depends: |", ("id", "", ("1.1",))),
        (f"{TODOS}    dependencies: [|]\n---\n", ("id", "", ("a",))),
        (f"{TODOS}    dependencies:\n      - |\n---\n", ("id", "", ("a",))),
        (f"{TODOS}    status: |\n---\n", ("value", "", ("status",))),
        (f"# Title\n|\n{TWO}", None),
        (f"{TWO}Some words and |", None),
        (f"{TWO}```\nri|\n```", None),
        (f"{TWO}Some prose.\n\nrole: |", None),
        (f"{TWO}dependsOn: [1] |", None),
        ("- [ ] One\n- sh|\n", None),
    ],
)
def test_what_is_expected(text, outcome):
    assert expected(text) == outcome


@pytest.mark.parametrize("text", [f"{TODOS}    ch|\n---\n", f"{TODOS}    dependencies: [|\n---\n"])
def test_a_half_typed_line_of_yaml_does_not_hide_its_todo(text):
    assert expected(text)[2][0] in ("status", "a")
