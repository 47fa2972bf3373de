import pytest

from planrun.plan.tasks.matching import match_tasks
from tests.plan.helpers import specs


def numbered(*tasks):
    """Each task is `title` or `title/step`."""
    parts = (task.partition("/") for task in tasks)
    return specs(
        "".join(
            f"## Task {number}: {title}\ndependsOn: [{number - 1 or ''}]\n- [ ] {step or 'do it'}\n"
            for number, (title, _, step) in enumerate(parts, 1)
        )
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["Build", "Ship"], ["Plan", "Build", "Ship"], {0: 1, 1: 2}),
        (["Test", "Test"], ["Plan", "Test", "Test"], {0: 1, 1: 2}),
        (["Test", "Test"], ["Plan", "Test"], {1: 1}),
        (["Build/one"], ["Plan", "Build/two"], {0: 1}),
        (["Biuld it"], ["Plan", "Build it"], {0: 1}),
        (["Build/compile every module"], ["Make/compile every module"], {0: 0}),
        (["Build/compile"], ["Build the app/compile"], {0: 0}),
        (["Build", "Ship"], ["Ship"], {1: 0}),
        (["Write tests"], ["Write docs"], {}),
        (["Create a.txt"], ["Create b.txt"], {}),
        (["Migrate v1"], ["Migrate v2"], {}),
        (["Install the tool"], ["Uninstall the tool"], {}),
        (["A/run all the tests", "B/run all the tests"], ["C/run all the tests"], {}),
    ],
)
def test_sections(old, new, expected):
    assert match_tasks(numbered(*old), numbered(*new)) == expected


def test_a_typo_in_a_slug():
    old = specs("- [ ] Wrtie the parser\n- [ ] Write the lexer\n")
    assert match_tasks(old, specs("- [ ] Write the docs\n- [ ] Write the parser\n")) == {0: 1}
