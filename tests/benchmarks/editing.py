"""How fast the language server follows an edit or a run, and what it costs at rest.

marksman is the baseline. It is taken from `PLANRUN_MARKSMAN`, or else from PATH.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil

from planrun.service.repository import Repository
from tests.benchmarks.editing_client import Client
from tests.benchmarks.editing_plans import edit, long_plan
from tests.support.machine import PLANRUN, make_bin, make_environment
from tests.support.project import Project, tasks

_MB = 1024 * 1024
_REST_S = 10


def main() -> None:
    print(f"{'Editing':<58}{'Median':>10}{'Baseline':>10}{'Ratio':>7}  Target")
    marksman = _find_marksman()
    if marksman is None:
        print("marksman was not found on PATH or in PLANRUN_MARKSMAN, so it gives no baseline.")
    _symbols(marksman, task_count=270, edits=40, warm_up=20)
    _symbols(marksman, task_count=2727, edits=5, warm_up=1)
    _diagnostics_and_lenses(task_count=270, edits=40)
    _notifications(events=40)
    _at_rest(edits=10_000)


def _symbols(marksman, task_count, edits, warm_up):
    """The two servers take turns, so that neither's background work slows the other."""
    with _project(long_plan(task_count)) as project:

        def measure(command, env):
            with Client(command, project.root / "PLAN.md", {**project.env, **env}) as client:
                name = f"{len(client.lines):,} lines"
                times = [_to_symbols(client, number) for number in range(warm_up + edits)]
                return name, statistics.median(times[warm_up:]), client.process.memory_info().rss

        name, ours_s, our_memory = measure([PLANRUN, "lsp"], {})
        theirs_s = their_memory = None
        try:
            _, theirs_s, their_memory = measure(*marksman) if marksman else (None,) * 3
        except TimeoutError as error:
            print(f"marksman gave {error}, on {name}.")
    _row(f"Edit to documentSymbol, {name}, against marksman", ours_s, theirs_s, 1 / 3)
    _row(f"Memory, {name}, against marksman", our_memory, their_memory, 0.65, "MB")


def _to_symbols(client, number):
    made = edit(client, number)
    reply = client.ask("textDocument/documentSymbol", textDocument={"uri": client.uri})
    assert made.title in str(reply.message["result"]), "the symbols are stale"
    return reply.at - made.at


def _diagnostics_and_lenses(task_count, edits):
    with _project(long_plan(task_count)) as project, _planrun(project) as client:
        pairs = [(_to_symbols(client, 2 * n), _to_lenses(client, 2 * n + 1)) for n in range(edits)]
    baseline_s, ours_s = map(statistics.median, zip(*pairs, strict=True))
    _row("Edit to diagnostics and lenses, against documentSymbol", ours_s, baseline_s, 3)


def _to_lenses(client, number):
    made = edit(client, number, faulty=True)

    def is_diagnostics(message):
        published = message.get("method") == "textDocument/publishDiagnostics"
        return published and message["params"].get("version") == client.version

    is_lenses = client.request("textDocument/codeLens", textDocument={"uri": client.uri})
    diagnostics, lenses = client.wait_for(is_diagnostics, is_lenses)
    assert f"missing{number}`" in str(diagnostics.message), "the diagnostics are stale"
    found = lenses.message["result"]
    assert found[-1]["range"]["start"]["line"] == made.last_task_line, "the lenses are stale"
    return max(diagnostics.at, lenses.at) - made.at


def _notifications(events):
    """Each event is a gate that a real run opens, timed from the journal's own stamp."""
    plan = tasks(*["confirm: yes\nshell: `true`"] * (events + 1))
    delays, starts = [], []
    with _project(plan) as project, _planrun(project) as client:
        repository = Repository.at(project.root)
        _command(client, "run")
        for number in range(1, events + 2):
            [arrival] = client.wait_for(_shows_gate(number))
            [listed] = repository.listed()
            records = repository.journal.records(listed.id)
            opened = [record.at for record in records if record.event.type == "gate-opened"]
            delays.append(arrival.at - opened[number - 1])
            starts.append(_bare_python_start(project))
            if number <= events:
                _command(client, "approve", task=str(number))
        waiting = _share_of_a_core(client.process)
        repository.close()
    # The first gate comes with the start of the run, which is another matter.
    slowest_s = statistics.quantiles(delays[1:], n=20)[-1]
    name = "Journal event to editor (95th pct), against Python's start"
    _row(name, slowest_s, statistics.median(starts), 3)
    _row("Idle server, with a run at a gate, against 1% of a core", waiting, 0.01, 1, "%")


def _command(client, verb, **fields):
    arguments = [{"uri": client.uri, **fields}]
    client.request("workspace/executeCommand", command=f"planrun.{verb}", arguments=arguments)


def _shows_gate(number):
    def shows(message):
        plans = message["params"]["plans"] if message.get("method") == "planrun/state" else []
        return any(plan["tasks"][number - 1]["state"] == "needs_approval" for plan in plans)

    return shows


def _bare_python_start(project):
    began = time.perf_counter()
    project.sh(sys.executable, "-c", "pass")
    return time.perf_counter() - began


def _at_rest(edits):
    with _project(long_plan(10)) as project, _planrun(project) as client:
        numbers, sizes = count(), []
        for batch in (edits // 5, edits):
            for _ in range(batch):
                _to_symbols(client, next(numbers))
            sizes.append(client.process.memory_info().rss)
        _row("Idle server, against 1% of a core", _share_of_a_core(client.process), 0.01, 1, "%")
    # Python takes memory a megabyte at a time, so one such step is no growth.
    _row(f"Memory after {edits:,} edits, against that before them", sizes[1], sizes[0], 1.02, "MB")


def _share_of_a_core(process):
    time.sleep(1)  # For what is still being published.
    return process.cpu_percent(_REST_S) / 100


def _find_marksman():
    """Its command and its environment. conda's build must be told where its prefix is."""
    found = shutil.which(os.environ.get("PLANRUN_MARKSMAN") or "marksman")
    if found is None:
        return None
    prefix = Path(found).resolve().parents[1]
    from_conda = {"CONDA_PREFIX": str(prefix), "DOTNET_ROOT": str(prefix / "lib" / "dotnet")}
    return [found, "server"], from_conda if (prefix / "conda-meta").is_dir() else {}


@contextmanager
def _project(plan):
    with tempfile.TemporaryDirectory(prefix="planrun-bench-") as folder:
        scratch = Path(folder).resolve()
        project = Project(scratch, make_environment(scratch / "home", make_bin(scratch / "bin")))
        project.commit({"PLAN.md": plan}, "Add the plan")
        try:
            yield project
        finally:
            for process in project.own_processes():
                with suppress(psutil.Error):
                    process.kill()


def _planrun(project):
    return Client([PLANRUN, "lsp"], project.root / "PLAN.md", project.env)


def _row(name, value, baseline, at_most, unit="ms"):
    scale = {"ms": 1000, "MB": 1 / _MB, "%": 100}[unit]
    ours, theirs = (
        f"{each * scale:.1f} {unit}" if each is not None else "-" for each in (value, baseline)
    )
    ratio = f"{value / baseline:.2f}" if baseline else "-"
    verdict = "not measured" if not baseline else "met" if value / baseline <= at_most else "MISSED"
    print(f"{name:<58}{ours:>10}{theirs:>10}{ratio:>7}  {at_most:.2f} {verdict}", flush=True)


if __name__ == "__main__":
    main()
