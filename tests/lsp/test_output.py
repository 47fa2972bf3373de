"""A command's output, in the log and wherever else it is shown."""

import json

from tests.lsp.editor import eventually
from tests.support.project import held_until, tasks

# The log shows the command too, so its output must differ from its text.
BAR = r"printf 'got %s\r' 1 50; printf '\033[Kgot %s\b\b%s\n' 99 100"


async def test_a_progress_bar_is_one_line_everywhere(project, open_plan):
    project.commit({"bar.sh": BAR})
    plan = await open_plan(
        tasks("shell: `sh bar.sh; touch one`", "shell: `touch two`\ncheck: `! sh bar.sh`")
    )
    await plan.execute("run")
    await plan.until_run("failed")

    failure = await plan.diagnostic("task-failed")
    entries = json.loads(project.planrun("log", "PLAN.md", "1", "--json"))["entries"]
    assert [entry["output"] for entry in entries if "output" in entry] == ["got 100\n"]
    hovers = [await plan.hover(title) for title in ("Part 1", "Part 2")]
    printed = [project.planrun("log", "PLAN.md", "2"), project.run(code=1)]
    for shown in (failure.message, *hovers, *printed):
        assert "got 100\n" in shown
        assert "got 50" not in shown


async def test_a_client_can_ask_for_only_what_is_new_in_a_log(project, open_plan):
    work = f"seq 500; printf %s-1 bar; {held_until('one')}; printf '\\r%s-2' bar; echo; seq 3"
    plan = await open_plan(tasks(f"shell: `{work}; {held_until('two')}`"))
    await plan.execute("run")

    async def log_ending(end, **target):
        params = {"uri": plan.uri, **target}
        log = await plan.editor.client.protocol.send_request_async("planrun/log", params)
        return (log.text or "").endswith(end) and log

    await plan.until_run("running")
    first = await eventually(lambda: log_ending("bar-1\n", task="1"), "the first bar")
    same = {"run": first.run, "key": first.key, "seen": first.digest}
    project.release("one")
    project.begun("two")
    whole = await eventually(lambda: log_ending("    3\n", **same), "the rest")
    assert whole.keptLines == 0
    assert whole.text == project.planrun("log", "PLAN.md", "1")

    project.release("two")
    await plan.until_run("completed")
    rest = await log_ending("\n", **{**same, "seen": whole.digest}, inPart=True)
    kept = whole.text.splitlines(keepends=True)[: rest.keptLines]
    assert kept
    assert "".join(kept) + rest.text == project.planrun("log", "PLAN.md", "1")
    # A client that has some other version gets all of it.
    assert (await log_ending("\n", **same, inPart=True)).keptLines == 0
