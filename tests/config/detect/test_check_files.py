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
