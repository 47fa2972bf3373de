import re
from dataclasses import fields

import pytest

from planrun.plan.attributes.table import ATTRIBUTES, values_needing_adoption
from planrun.plan.model import TaskSpec
from tests.plan.helpers import DOCS, section, specs


def test_the_docs_list_the_same_attributes():
    page = DOCS.read_text().partition("\n## Attributes\n")[2].partition("\n## ")[0]
    first_cells = "".join(re.findall(r"(?m)^\| (`.*?) \|", page))
    assert re.findall(r"`(.+?)`", first_cells) == list(ATTRIBUTES)


@pytest.mark.parametrize("row", ATTRIBUTES.values(), ids=ATTRIBUTES)
def test_a_row_is_consistent(row):
    assert row.spec_field in (None, *(field.name for field in fields(TaskSpec)))
    assert all(row.grammar.read(sample) is not None for sample in row.grammar.samples)
    assert {*row.meanings, *(row.harmless or ())} <= set(row.grammar.samples)


@pytest.mark.parametrize(
    ("lines", "needed"),
    [
        (["shell: `a`", "check: `a`", "where: checkout", "expect: fail", "role: human"], True),
        (["risk: high", "confirm: yes", "confirm: after"], True),
        (["risk: med", "confirm: no", "role: tester", "files: a.py", "dependsOn: []"], False),
        (["skip: later", "agent: a", "model: m", "timeout: 1m", "retries: 0"], False),
    ],
)
def test_which_edits_need_adoption(lines, needed):
    plain = values_needing_adoption(*specs(section("")))
    for line in lines:
        assert (values_needing_adoption(*specs(section(line))) != plain) == needed, line
