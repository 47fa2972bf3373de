"""How fast the language server follows an edit or a run, and what it costs at rest.

marksman is the baseline. It is taken from `PLANRUN_MARKSMAN`, or else from PATH.
"""

import os
import shutil
import statistics
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from planrun.runtime.runs.repository import Repository
from tests.benchmarks.editing_client import Client
from tests.benchmarks.editing_plans import edit, long_plan
from tests.benchmarks.figures import bare_python, medians, row, scratch_project
from tests.support.machine import PLANRUN
from tests.support.project import tasks

_MB = 1024 * 1024
_WINDING_DOWN_S = 3
_REST_S = 10


def main():
    marksman = _find_marksman()
    if marksman is None:
        print("marksman is not on PATH or in PLANRUN_MARKSMAN, so two rows have no baseline.")
    symbols(marksman, task_count=270, edits=21, warm_up=30)
    symbols(marksman, task_count=2727, edits=5, warm_up=1)
    diagnostics_and_lenses(edits=21)
    notifications(events=40)
    at_rest(edits=10_000)


def symbols(marksman, task_count, edits, warm_up):
    """The warm-up is for marksman, whose runtime compiles it again once it is hot."""
    plan = long_plan(task_count)
    with ExitStack() as stack:
        measures, clients = [], []
        for server in [(), marksman] if marksman else [()]:
            clients.append(client := stack.enter_context(_serving(plan, *server))[1])
            for _ in range(warm_up):
                _to_symbols(client)
            client.settle()
            measures.append(partial(_alone, _to_symbols, client))
        times = [seconds * 1000 for seconds in medians(edits, *measures)]
        sizes = [client.process.memory_info().rss / _MB for client in clients]
    name = f"{len(plan.splitlines()):,} lines"
    if marksman is None:
        print(f"edit to documentSymbol, {name}: {times[0]:.1f} ms, in {sizes[0]:.1f} MB")
        return
    row(f"edit to documentSymbol, {name}, beside marksman", *times, "ms", 0.33)
    row(f"memory, {name}, beside marksman", *sizes, "MB", 0.75)


def diagnostics_and_lenses(edits):
    with _serving(long_plan(270)) as (_, client):
        measures = (partial(_alone, each, client) for each in (_to_lenses, _to_symbols))
        both, baseline = medians(edits, *measures)
    name = "edit to diagnostics and lenses, 270 tasks, beside documentSymbol"
    _figure(name, both * 1000, baseline * 1000, "ms")


def notifications(events):
    """Each event is a gate that a real run opens, timed from the journal's own stamp."""
    delays, starts = [], []
    with _serving(tasks(*["confirm: yes\nshell: `true`"] * events)) as (project, client):
        repository = Repository.at(project.root)
        for number in range(1, events + 1):
            _command(client, *(("approve", str(number - 1)) if number > 1 else ("run", None)))
            [arrival] = client.wait_for(_shows_gate(number))
            records = repository.journal.records(repository.listed()[0].id)
            opened = [record.at for record in records if record.event.type == "gate-opened"]
            delays.append(arrival.at - opened[number - 1])
            starts.append(bare_python())
        waiting = _percent_of_a_core(client)
        repository.close()
    slow, bare = statistics.quantiles(delays, n=20)[-1], statistics.median(starts)
    name = "journal event to notification, 95th percentile, beside a bare Python start"
    _figure(name, slow * 1000, bare * 1000, "ms")
    row("server with a run at a gate, of one core", waiting, 1, "%", 1)


def at_rest(edits):
    with _serving(long_plan(10)) as (_, client):
        megabytes = []
        for batch in (edits // 5, edits):
            for _ in range(batch):
                _to_symbols(client)
            megabytes.append(client.process.memory_info().rss / _MB)
        row("idle server, of one core", _percent_of_a_core(client), 1, "%", 1)
    # Python takes memory a megabyte at a time, so one such step is no growth.
    row(f"memory after {edits:,} edits, beside that before", *reversed(megabytes), "MB", 1.02)


def _figure(name, figure, baseline, unit):
    """A row with no target."""
    print(f"{name}: {figure:.1f} {unit} against {baseline:.1f} {unit}, {figure / baseline:.2f}x")


def _alone(measure, client):
    seconds = measure(client)
    client.settle()
    return seconds


def _to_symbols(client):
    made = edit(client)
    reply = client.ask("textDocument/documentSymbol", textDocument={"uri": client.uri})
    assert made.title in str(reply.message["result"]), "the symbols are stale"
    return reply.at - made.at


def _to_lenses(client):
    def is_diagnostics(message):
        published = message.get("method") == "textDocument/publishDiagnostics"
        return published and message["params"].get("version") == client.version

    made = edit(client, faulty=True)
    is_lenses = client.request("textDocument/codeLens", textDocument={"uri": client.uri})
    diagnostics, lenses = client.wait_for(is_diagnostics, is_lenses)
    assert f"missing{client.version}`" in str(diagnostics.message), "the diagnostics are stale"
    found = lenses.message["result"]
    assert found[-1]["range"]["start"]["line"] == made.last_task_line, "the lenses are stale"
    return max(diagnostics.at, lenses.at) - made.at


def _command(client, verb, task):
    arguments = [{"uri": client.uri, "task": task}]
    client.request("workspace/executeCommand", command=f"planrun.{verb}", arguments=arguments)


def _shows_gate(number):
    def shows(message):
        plans = message["params"]["plans"] if message.get("method") == "planrun/state" else []
        return any(plan["tasks"][number - 1]["state"] == "needs_approval" for plan in plans)

    return shows


def _percent_of_a_core(client):
    """With the sidebar's lists kept up too, as they are for VS Code."""
    client.tell("planrun/follow", uris=[])
    client.wait_for(lambda message: message.get("method") == "planrun/overview")
    time.sleep(_WINDING_DOWN_S)
    return client.process.cpu_percent(_REST_S)


def _find_marksman():
    """Its command and its environment. conda's build must be told where its prefix is."""
    found = shutil.which(os.environ.get("PLANRUN_MARKSMAN") or "marksman")
    if found is None:
        return None
    prefix = Path(found).resolve().parents[1]
    from_conda = {"CONDA_PREFIX": str(prefix), "DOTNET_ROOT": str(prefix / "lib" / "dotnet")}
    return [found, "server"], from_conda if (prefix / "conda-meta").is_dir() else {}


@contextmanager
def _serving(plan, command=(PLANRUN, "lsp"), env=()):
    with scratch_project() as project:
        project.commit({"PLAN.md": plan}, "Add the plan")
        with Client(command, project.root / "PLAN.md", {**project.env, **dict(env)}) as client:
            yield project, client


if __name__ == "__main__":
    main()
