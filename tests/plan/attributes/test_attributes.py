import pytest

from tests.plan.helpers import assert_fix, assert_reads, assert_reports, covered, read, section


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("shell: `` echo `date` ``", "shell", "echo `date`"),
        ("shell:\n\n```sh\nif a; then\n  b\nfi\n```", "shell", "if a; then\n  b\nfi"),
        ("- **Shell:** `make`", "kind", "shell"),
        ("<!-- why -->\n**shell**： `make` (slow)", "shell", "make"),
        ("check: `a`\nCHECK: `b`, `c`", "checks", ("a", "b", "c")),
        ("files: a.py, src/{b,c}/*.py, Makefile", "files", ("a.py", "src/{b,c}/*.py", "Makefile")),
        ("files: [`a b.py`, `./c`]", "files", ("a b.py", "c")),
        (
            "**Files:**\n- Modify: `a.py:10-20` (`f`)\n- Read: `b.py`\n- c.py",
            "files",
            ("a.py", "c.py"),
        ),
        ("**Files:**\n- Create: `a.py`\n\ncheck: `b`", "checks", ("b",)),
        ("risk: medium", "risk", "med"),
        ("Words.\n\n**Risk:** High, it drops a table", "gate_before", True),
        ("risk: high\n---", "gate_before", True),
        ("risk: high\nconfirm: no", "gate_before", True),
        ("**confirm: yes**", "gate_before", True),
        ("risk: high\nconfirm: after", "gate_after", True),
        ("```\nrisk: high\n```", "gate_before", False),
        ("role: Reviewer", "role", "reviewer"),
        ("where: checkout", "in_checkout", True),
        ("expect: fail", "expect_fail", True),
        ("agent: `mine`", "agent", "mine"),
        ("model: org/big-4.5", "model", "org/big-4.5"),
        ("timeout: 1h30m", "timeout_s", 5400),
        ("timeout: unlimited", "timeout_s", "unlimited"),
        ("retries: 0", "retries", 0),
    ],
)
def test_values(lines, field, value):
    assert_reads(section(lines), **{field: [value]})


def test_a_list_task_takes_a_fenced_command_after_a_wrapped_title():
    text = "- [ ] Build\n  it all\n  - shell:\n    ```\n    a\n      b\n    ```\n  - retries: 1\n"
    assert_reads(text, title=["Build it all"], shell=["a\n  b"], retries=[1])


def test_spans_count_code_points_and_the_bom():
    plan = read("\ufeff- [ ] 😀\r  check: `😀`\r")
    assert covered(plan.text, plan.tasks[0].boxes[0].span) == "[ ]"
    assert covered(plan.text, plan.tasks[0].attribute_spans["check"]) == "`😀`"


@pytest.mark.parametrize(
    "line",
    [
        "Note: careful",
        "goal: speed",
        "Run: the importer",
        "Expected: FAIL",
        "File: a.py",
        "Mode: fast",
        "Risks: High latency under load",
        "Model: a user with a name",
        "https://example.test",
        "Dependencies: fzf",
        "- _Depends: 1.2_",
        "Words.\nCheck: the page loads\nSkip: when it is cached",
    ],
)
def test_prose_is_quiet(line):
    assert_reads(section(line), kind=["agent"], gate_before=[False], checks=[()])


@pytest.mark.parametrize(
    ("lines", "severity", "code", "text"),
    [
        ("confrim: yes", "error", "unknown-attribute", "confrim"),
        ("Words.\n\n- **Rsik:** high", "error", "unknown-attribute", "Rsik"),
        ("checks: `a`", "error", "unknown-attribute", "checks"),
        ("depends: [2]", "error", "unknown-attribute", "depends"),
        ("timeuot: 5m", "warning", "unknown-attribute", "timeuot"),
        ("priority: high\nshell: `a`", "warning", "unknown-attribute", "priority"),
        ("risk: hgih", "error", "bad-attribute", "hgih"),
        ("risk: low, confirm: yes", "error", "bad-attribute", "low, confirm: yes"),
        ("shell: make all", "error", "bad-attribute", "make all"),
        ("shell: `a` && `b`", "error", "bad-attribute", "`a` && `b`"),
        ("shell:", "error", "bad-attribute", "shell"),
        ("Check: `a.py` has a header", "warning", "bad-attribute", "`a.py` has a header"),
        ("timeout: soon", "error", "bad-attribute", "soon"),
        ("retries: -1", "error", "bad-attribute", "-1"),
        ("dependsOn: [1", "error", "bad-attribute", "[1"),
        ("role: human\nshell: `a`", "error", "bad-attribute", "`a`"),
        ("shell: `a`\nshell: `b`", "error", "duplicate-attribute", "shell"),
        ("Words.\nshell: `a`", "warning", "misplaced-attribute", "shell"),
    ],
)
def test_diagnostics(lines, severity, code, text):
    assert_reports(section(lines), (severity, code, text))


def test_an_unknown_confirm_is_a_gate_and_a_warning():
    assert_reports(section("confirm: perhaps"), ("warning", "bad-attribute", "perhaps"))
    assert read(section("confirm: perhaps")).tasks[0].spec.gate_before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("confrim: yes", "confirm: yes"),
        ("risk: hgih", "risk: high"),
        ("shell: make all", "shell: `make all`"),
        ("Words.\ncheck: `a`", "check: `a`\nWords."),
        ("- shell: `git push`", "- where: checkout\n- shell: `git push`"),
        ("where: lane\nshell: `git push`", "where: checkout\nshell: `git push`"),
    ],
)
def test_fixes(before, after):
    assert_fix(section(before), section(after))


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "make && git -C x push origin main",
        "A=1 sudo /usr/bin/git tag -a v1 -m 'one'",
        "git checkout b 2>/dev/null",
        "git checkout -b x",
        "if a; then git switch -; fi",
        "bash -ec 'git push'",
    ],
)
def test_commands_that_need_the_checkout(command):
    assert_reports(section(f"shell: `{command}`"), ("error", "needs-checkout", f"`{command}`"))


@pytest.mark.parametrize(
    "command",
    [
        "git tag --list 'v*'",
        "git tag > tags.txt",
        "git checkout -- file",
        "git checkout main a.py",
        "git checkout .",
        "git stash push",
        "git push --dry-run",
        'echo "a; git push"',
        "echo git push # git push",
        "cat <<EOF\ngit push\nEOF",
    ],
)
def test_commands_that_are_fine_in_a_lane(command):
    assert_reads(section(f"shell:\n```\n{command}\n```"), shell=[command])
