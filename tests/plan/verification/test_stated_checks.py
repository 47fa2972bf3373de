import pytest

from planrun.plan.edits.patch import apply_edits
from planrun.plan.model import StatedCheck
from planrun.plan.parse import parse

A, B = "pytest tests/a.py", "test -s b.txt"


def task(body, title="Do it"):
    return f"# Plan\n\n### Task 1: {title}\n\n- [ ] Work\n\n{body}\n"


def each_of(**cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


@each_of(
    plain=(f"Run: `{A}`\nExpected: PASS, with no errors", [A]),
    bold=(f"**Run:** `{A}`\n\n**Expected:** 3 passed, 0 failed", [A]),
    bare=("Run: tsc --noEmit\nExpected: no output", ["tsc --noEmit"]),
    red_then_green=(f"Run: `{A}`\nExpected: FAIL\n\nRun: `{A}`\nExpected: PASS", [A]),
    twice=(f"Run: `{A}`\n\nRun: `{A}`", [A]),
    fence=(f"Run the tests:\n\n```bash\n# both\n{A}\n{B}  # too\n```\nExpected: ok", [A, B]),
    under_a_step=(f"- [ ] **Step 2: Verify it**\n\n```sh\n$ {A}\n2 passed\n```", [A]),
    folder=(
        "Verify:\n```sh\ncd api\npytest \\\n  -q\ncd ../web\nnpm test\n```",
        ["cd api && pytest -q", "cd web && npm test"],
    ),
    step=(f"- [ ] run `{A}` - must pass before task 2", [A]),
    prp=(f"  - VALIDATE: {A}", [A]),
    tag=(f"<verify>{B} &amp;&amp; {A}</verify>", [f"{B} && {A}"]),
    tag_with_prose=(f"<verify>\n  1. `{A}` exits with code 0\n  - {B} passes\n</verify>", [A, B]),
    automated=(
        f"<verify>\n<automated>\n{A}\n{B}\n</automated>\n<manual>`npm test`</manual>\n</verify>",
        [A, B],
    ),
    boxes=(
        f"#### Automated Verification:\n- [ ] It exists: `{B}`\n"
        f"#### Manual Verification:\n- [ ] Run `{A}`",
        [B],
    ),
    label=(f"**Test Strategy:**\n\nUse `{A}`.\n\n**Notes:**\n\nSee `{B}`.", [A]),
    negated=("Run: `! grep -q old a.py`\nExpected: no matches", ["! grep -q old a.py"]),
)
def test_a_task_states_its_checks(case):
    body, commands = case
    spec = parse(task(body)).tasks[0].spec

    assert [each.command for each in spec.stated_checks] == commands == list(spec.checks)


@each_of(
    fails=f"Run: `{A}`\nExpected: FAIL with a missing name",
    errs=f"Run: `{A}`\nExpected:\n```\nImportError: no a\n```",
    some_fail=f"Run: `{A}`\nExpected: PASS, but 2 still fail",
    said_by_the_step=f"- [ ] **Step 2: Run the test to see that it fails**\n\nRun: `{A}`",
    said_by_a_comment=f"Run:\n```sh\n{A}\n# Expected: exit code 1\n```",
    said_below=f"Run: `{A}`\nIt should fail for now.",
    does_not_compile="Run: `go build`\nExpected: does not compile",
    is_gone=f"Run: `{B}`\nExpected: it does not exist",
    ends_red=f"Run: `{A}`\nExpected: PASS\n\nRun: `pytest tests/b.py`\nExpected: FAIL",
    no_match="Run: `grep -rn old src`\nExpected: no matches",
    nothing_remains="- [ ] Verify that no use remains: `grep -rn old src`",
    only_shows="Run: `cat a.txt`\nExpected: the text",
    undone=f"Run: `{B}`\n\n- [ ] **Step 3: Remove the scratch file**",
    renamed=f"Run: `{A}`\n\n```sh\ngit mv tests/a.py tests/c.py\n```",
    staged="Verify:\n```sh\n./export > out.txt\ntest -s out.txt\n```",
    quoted=f"Write:\n\n```markdown\n```bash\nls\n```\nRun: `{A}`\n```",
    indented=f"The page says:\n\n    Run: `{A}`",
    comment=f"<!--\nRun: `{A}`\n-->",
    sample=f"Add this to the script:\n\n```bash\n{A}\n```",
    within_a_script=f"Verify:\n```sh\nif true; then\n{A}\nfi\ncat <<END\n{B}\nEND\n```",
    a_file="**Files:**\n- Test: `tests/test_a.py`",
    prose="Verify: make sure that it works\n\n<verify>test the page by hand</verify>",
    manual=f"**Manual verification:**\n- Run `{A}`",
)
def test_a_task_states_no_check(case):
    assert parse(task(case)).tasks[0].spec.checks == ()


@pytest.mark.parametrize(
    ("title", "attribute"),
    [
        ("Write the failing tests", ""),
        ("Do", "expect: fail"),
        ("Do", "shell: `a`"),
        ("(manual)", ""),
    ],
)
def test_a_test_first_or_shell_or_manual_task_takes_none(title, attribute):
    text = f"### Task 1: {title}\n{attribute}\n\n- [ ] Work\n\nRun: `{A}`\n"

    assert parse(text).tasks[0].spec.checks == ()


def test_a_check_line_stays_explicit_and_a_tick_or_skip_changes_nothing():
    text = f"### Task 1: Do\ncheck: `{A}`\n\n- [ ] Run `{A}`\n- [ ] Run: `{B}`\n"
    spec = parse(text).tasks[0].spec

    assert (spec.explicit_checks, spec.stated_checks) == ((A,), (StatedCheck(B, "a Run: line"),))
    marked = text.replace("[ ]", "[x]").replace("check:", "skip: Run `npm test` first\ncheck:")
    assert parse(marked).tasks[0].spec == spec


@each_of(
    numbered=(f"## Verification\n1. `{A}`\n2. Start it with `npm run dev`", [A]),
    boxes=(f"## 5. Final verification\n\n- [ ] `{B}` is green", [B]),
    parts=(f"## Verification Plan\n### Automated Tests\n- `{A}`\n### Manual\n- `{B}`", [A]),
    loop=(f"## Validation Loop\n### Level 1\n```bash\nruff check --fix\n{A}\n```", [A]),
    tag=(f"## End\n<verification>\n- [ ] {A} passes\n</verification>", [A]),
    explicit=(f"## Validation Commands\n- `{A}`", []),
    elsewhere=(f"## Context\nRun: `{A}`", []),
    a_name=("## Testing\nThe suite has `pytest` fixtures in `tests/test_a.py`.", []),
)
def test_a_plan_states_its_checks(case):
    body, commands = case

    assert [each.command for each in parse(task(body)).stated_checks] == commands


@each_of(
    of_a_task="Run: `./smoke --quick`\n\nRun: `git commit -m a`\n\nRun: `./other`",
    of_the_plan="## Verification\n- `./smoke --quick`\n- `./other`",
)
def test_other_commands_are_offered_once_and_the_fix_makes_a_check(case):
    plan = parse(task(case))

    (found,) = plan.diagnostics
    assert (found.severity, found.code, len(found.fixes)) == ("info", "offered-check", 2)
    assert "./smoke" in plan.text.splitlines()[found.span.line]
    fixed = parse(apply_edits(plan.text, found.fixes[0].edits))
    assert (fixed.tasks[0].spec.explicit_checks, fixed.diagnostics) == (("./smoke --quick",), ())
