import pytest

from tests.plan.helpers import assert_reports, covered, read

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def plan_with(yaml):
    return read(f"---\n{yaml}\n---\n- [ ] a\n")


def test_settings_and_their_spans():
    plan = read(
        "\ufeff---\r\nplanrun:\r\n  review: off\r\n  roles: {pm: 1}\r\n---\r\n# T\r\n- [ ] a"
    )
    assert plan.settings == {"review": "off", "roles": {"pm": 1}}
    assert {path: covered(plan.text, span) for path, span in plan.setting_spans.items()} == {
        (): "planrun",
        ("review",): "review",
        ("roles",): "roles",
        ("roles", "pm"): "pm",
    }
    assert (plan.title_line, plan.prose) == (5, "# T")


@pytest.mark.parametrize(("yaml", "settings"), [("planrun:", {}), ("a: b", None), (BOMB, None)])
def test_no_settings(yaml, settings):
    plan = plan_with(yaml)
    assert (plan.settings, plan.diagnostics) == (settings, ())


@pytest.mark.parametrize(
    ("yaml", "severity"),
    [
        ("title: a: b", "warning"),
        ("title: a: b\nplanrun:\n  retries: 1", "error"),
        ("planrun: yes", "error"),
        ("planrun:\n  a: 1\n  a: 2", "error"),
        ("planrun:\n  a: 2020-13-45", "error"),
        ("planrun: &self\n  a: *self", "error"),
        ("planrun: " + "[" * 600, "error"),
        (BOMB + "planrun: {checks: *a14}", "error"),
    ],
    ids=lambda value: value[:20],
)
def test_unreadable(yaml, severity):
    plan = plan_with(yaml)
    assert [(d.severity, d.code) for d in plan.diagnostics] == [(severity, "bad-front-matter")]
    assert (plan.settings, len(plan.tasks)) == (None, 1)


@pytest.mark.parametrize("top", ["---\nplanrun:\n  a: 1\n\n", "# T\n---\nplanrun:\n  a: 1\n---\n"])
def test_settings_outside_front_matter_are_not_lost_in_silence(top):
    assert_reports(f"{top}- [ ] a\n", ("error", "bad-front-matter", "planrun:"))


def test_an_opening_rule_hides_no_task():
    assert len(read("---\n## Task 1: A\n- [ ] a\n\n---\n## Task 2: B\n- [ ] b\n").tasks) == 2
