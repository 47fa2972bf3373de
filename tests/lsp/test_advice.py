"""An editor is told of buttons, and a terminal of what to type."""

import ast
import re

import pytest
from pygls.exceptions import JsonRpcException
from typer.main import get_command

from planrun.advice import MARK, Advice
from planrun.cli.main import app
from tests.support.machine import ROOT
from tests.support.project import tasks

SOURCE = ROOT / "server" / "planrun"
COMMANDS = get_command(app).commands
VERBS = "|".join(COMMANDS)
OPTIONS = {name for each in COMMANDS.values() for option in each.params for name in option.opts}
FLAGS = "|".join(name for name in OPTIONS if name.startswith("--"))
TO_TYPE = re.compile(
    rf"planrun (?:{VERBS})\b|`planrun \{{|`(?:{VERBS})[ `]|(?<![\w-])(?:{FLAGS}|--(?=\{{))(?![\w-])"
)
GIT_COMMAND = re.compile(r"\bgit [^`\n]*")

# Only a terminal or a chat agent reads these.
NOT_FOR_EDITORS = (
    *("advice.py", "cli/", "mcp/", "service/chat/delegation/", "service/chat/board/agent.py"),
    "store/chat/checklist/sql_table.py",
    *("config/projects/", "plan/verification/programs.py"),  # Other programs' commands.
)
NO_ADVICE = (
    "an `id`, a `content` and a `status`",
    "planrun demo",  # The author of the demo's first commit.
    "planrun lint",  # What a team's agents are told that their plan is checked with.
    "# Does the tasks that have no",  # In the file that `planrun init` writes.
)


def sentences(tree):
    """Its strings of several words, without those that document the code."""
    passed_over = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            passed_over.add(node.value)
        elif isinstance(node, ast.JoinedStr):
            passed_over.update(node.values)
            yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
        elif isinstance(node, ast.Constant) and node not in passed_over:
            yield str(node.value)


def test_no_message_names_a_command_or_a_flag_except_as_advice():
    found = [
        f"{name}: {text}"
        for path in SOURCE.rglob("*.py")
        if not (name := path.relative_to(SOURCE).as_posix()).startswith(NOT_FOR_EDITORS)
        for text in sentences(ast.parse(path.read_text()))
        if " " in text and TO_TYPE.search(GIT_COMMAND.sub("", text))
        if not any(part in text for part in NO_ADVICE)
    ]
    assert found == [], "Add its words for a terminal and for an editor to `Advice`."


@pytest.mark.parametrize("advice", Advice)
def test_advice_names_buttons_that_exist(advice):
    files = [*(SOURCE / "service").rglob("*.py"), ROOT / "client-vscode" / "package.json"]
    titles = "".join(path.read_text() for path in files)
    assert advice.terminal != advice.editor
    assert not TO_TYPE.search(advice.editor)
    for button in re.findall('"([^":]+)[^"]*"', advice.editor):
        assert re.search(f'"{button}[":]', titles)


async def test_each_front_end_reads_the_same_journal_in_its_own_words(project, start_editor):
    typed, clicked = Advice.HELP_A_GOAL.value
    project.agent("""report '{"status": "blocked", "summary": "'"$(cat "$OUT/said")"'"}'""")
    (project.out / "said").write_text(typed)
    said = project.planrun("goal", "Make it", "--check", "test -e made", code=None)
    assert f"{typed} {typed}" in said
    assert MARK not in said + project.planrun("log")

    plan = (await start_editor()).open(".planrun/goals/make-it.md")
    await plan.until_run("paused")
    log = await plan.editor.client.protocol.send_request_async("planrun/log", {"uri": plan.uri})
    for shown in (plan.state.run.activity, log.text):
        assert f"The worker is blocked: {typed} {clicked}" in shown
    with pytest.raises(JsonRpcException, match='Steer it with "Give an instruction"'):
        await plan.execute("skip", task="1")
    assert "Steer it with `say`" in project.planrun("skip", "1", code=2)

    project.write({"PLAN.md": tasks("shell: `true`")})
    other = plan.editor.open()
    with pytest.raises(JsonRpcException, match='Start one with "Run plan"'):
        await other.execute("pause")
    assert "`planrun run PLAN.md`" in project.planrun("pause", "PLAN.md", code=2)
