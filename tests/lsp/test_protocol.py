"""The definition of planrun's messages, the extension's types and the docs agree."""

import re
from dataclasses import fields

import pytest
from pygls.exceptions import JsonRpcException

from planrun.lsp.commands import execute, maintenance
from planrun.lsp.ext import messages
from planrun.lsp.ext.json_rpc import ClientRequest
from tests.lsp.editor import eventually
from tests.lsp.generate_typescript import COMMAND, METHODS, TARGET, typescript
from tests.support.machine import ROOT
from tests.support.project import tasks


def documented(heading):
    """The rows of the table under a heading of docs/protocol.md, each as its cells."""
    page = (ROOT / "docs" / "protocol.md").read_text()
    table = re.search(rf"^### {heading}\n.*?^\| ---.*?\n(.*?)\n\n", page, re.M | re.S)[1]
    return [row.strip("| ").split(" | ") for row in table.splitlines()]


def documented_names(heading):
    return {name for row in documented(heading) for name in re.findall("`(.*?)`", row[0])}


def test_the_typescript_is_generated_from_the_definition():
    assert TARGET.read_text() == typescript(), f"{TARGET.name} is out of date. Run: {COMMAND}"


def test_the_docs_list_every_message_command_and_key():
    advice = f"Update docs/protocol.md to match lsp/ext/messages.py, and run: {COMMAND}"
    listed = {
        (name.strip("`"), kind.title().replace(" ", "")) for name, kind, _ in documented("Messages")
    }
    assert listed == {(method.name, type(method).__name__) for method in METHODS}, advice
    assert documented_names("Commands") == set(messages.COMMANDS), advice
    keys = {field.name for kind in messages.COMMANDS.values() for field in fields(kind)}
    assert documented_names("Arguments") == keys, advice


def test_every_verb_of_the_service_is_a_command():
    on_a_task = ("approve", "reject", "skip", "retry", "rollback")
    on_the_run = ("pause", "resume", "cancel", "land", "amend", "say", "approval", "parallel")
    verbs = (*on_a_task, *on_the_run, *execute.SENTENCE_VERBS, *maintenance.JOBS)
    assert {f"planrun.{verb}" for verb in verbs} <= set(messages.COMMANDS)


async def test_the_server_handles_exactly_what_is_defined(start_editor):
    editor = await start_editor()
    assert set(editor.server_can.execute_command_provider.commands) == set(messages.COMMANDS)
    for method in METHODS:
        if isinstance(method, ClientRequest):
            with pytest.raises(JsonRpcException, match=f"{method.name} takes an object with: uri"):
                await editor.client.protocol.send_request_async(method.name, {})


async def test_nulls_and_absent_keys_are_as_released(open_plan):
    plan = await open_plan(tasks("shell: `true`"))
    [task] = (await eventually(lambda: plan.state, "the state arrives")).tasks
    run, skip = task.actions
    assert (plan.state.run, task.spentS, task.workingSince) == (None, None, None)
    assert (run.input, run.main) == (None, True)
    assert not hasattr(task, "inProgress")
    assert run.arguments[0]._asdict() == {"uri": plan.uri, "task": "1"}
    assert skip.arguments[0].input._fields == ("prompt", "required")

    await plan.execute("skip", task=1, text=2026)
    await eventually(lambda: "skip: 2026" in plan.text, "numbers are taken as text")
