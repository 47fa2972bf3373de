import pytest

from tests.plan.helpers import assert_fix, assert_reads, assert_reports, read, specs


def tasks(*heads):
    """Each head is a label, then perhaps a space and an attribute line."""
    parts = (head.partition(" ") for head in heads)
    return "".join(f"## Task {label}: T\n{line}\n- [ ] s\n" for label, _, line in parts)


@pytest.mark.parametrize(
    ("line", "depends_on"),
    [
        ("", ("2b",)),
        ("dependsOn: []", ()),
        ("dependsOn: none", ()),
        ("dependsOn: [1, '2B', 1]", ("1", "2b")),
        ("depends_on: Task 1 and Task 2b", ("1", "2b")),
        ("**Depends on:** Task 1", ("1",)),
        ("**Depends on:** Task 1 being green", ("1", "2b")),
        ("Depends on: the weather", ("2b",)),
    ],
)
def test_forms(line, depends_on):
    assert_reads(tasks("1", "2b", f"3 {line}"), depends_on=[(), ("1",), depends_on])


def test_unknown():
    assert_reports(tasks("1", "2 dependsOn: [1, 7]"), ("error", "unknown-dependency", "7"))
    text = "- [ ] Build\n- [ ] Ship\n  dependsOn: [{}]\n"
    assert_fix(text.format("biuld"), text.format("build"))


def test_cycles():
    assert_reports(tasks("1 dependsOn: [1]"), ("error", "dependency-cycle", "1"))
    implied = tasks("1 dependsOn: [3]", "2", "3")
    assert_reports(implied, ("error", "dependency-cycle", "3"))
    assert "1 -> 3 -> 2 -> 1" in read(implied).errors[0].message


def test_duplicates():
    assert [spec.id for spec in specs(tasks("2", "2", "2-2", "2"))] == ["2", "2-3", "2-2", "2-4"]
    assert_reports(tasks("2", "2", "3 dependsOn: [2-2]"), ("warning", "duplicate-id", "2"))
    assert_reports(
        tasks("2", "2", "3 dependsOn: [2]"),
        ("warning", "duplicate-id", "2"),
        ("error", "ambiguous-dependency", "2"),
    )
    assert_reads("- [ ] Test\n- [ ] Test\n", id=["test", "test-2"])
