import pytest

from planrun.config.detect.check_files import governing_change


@pytest.mark.parametrize(
    "check",
    [
        "cd ci && sh check.sh",
        "# The whole suite\nsh ci/check.sh",
        "true  # first\n./ci/check.sh",
        "cd ci && bash \\\n  check.sh",
    ],
)
def test_the_script_that_a_check_runs_governs_it(check):
    judge_for = governing_change([check], lambda path: "")

    assert judge_for("ci/check.sh")("exit 1", "exit 0")
    assert judge_for("ci/other.sh") is None


MAKEFILE = "T = unit\nT += more\n.PHONY: test\ntest: $(T)\nunit:\n\tpytest a\n\tpytest b\n"


@pytest.mark.parametrize(
    ("old", "new", "is_gated"),
    [
        (".PHONY: test", ".PHONY: test docs", False),
        ("pytest b\n", "pytest b\n\n# Builds them.\ndocs: unit\n\tsphinx-build\n", False),
        ("pytest a", "true", True),
        (".PHONY: test", "", True),
        ("pytest a\n", "pytest a\ndocs:\n", True),
        ("pytest b\n", "pytest b\nmore:\n\trm -r tests\n", True),
        ("pytest b\n", "pytest b\ndocs:\n\ttrue\n SHELL = true\n", True),
        ("pytest b\n", "pytest b\n.IGNORE:\n", True),
        ("T = unit", "first:\n\ttrue\nT = unit", True),
    ],
)
def test_only_a_new_target_may_come_into_a_makefile_unseen(old, new, is_gated):
    judge = governing_change(["make test"], lambda path: MAKEFILE)("Makefile")

    assert judge(MAKEFILE, MAKEFILE.replace(old, new)) == is_gated


@pytest.mark.parametrize(
    "check", ["npm test --workspaces", "pnpm -r test", "yarn workspace a test", "pnpm -C a test"]
)
def test_a_members_script_governs_a_check_of_the_workspace(check):
    judge = governing_change([check], lambda path: "")("a/package.json")

    assert judge('{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}')
