"""What other tasks did: the few results that a prompt has room for, and the file with them all."""

from collections.abc import Iterable, Mapping, Sequence

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import READ_ONLY_ROLES, blocking
from planrun.engine.state.run import Run, TaskRun
from planrun.workers.agents.conversation import comments_text

ChangedFiles = Mapping[str, Sequence[str]]
"""By an accepted task's key, the paths that it changed, as git has them."""

RESULTS_FILE = ".planrun/briefing/results.md"
_ROOM_BYTES = 1500
_TURNS_ROOM_BYTES = 6000
"""More, since a goal has no plan that says what its earlier turns were for."""
_ANSWERS_ROOM_BYTES = 12_000
"""Besides, for the tasks whose whole work is an answer, such as a researcher's."""
_NEAREST = 3
_MOST_NAMED = 8
_TITLE_LENGTH = 120


def results_for(run: Run, task: TaskRun, changed: ChangedFiles) -> str:
    """The results that matter most to `task`, in the run's order."""
    if task.is_fix_task:
        earlier = wanted = _before_a_fix(run, task, changed)
    else:
        earlier = _dependencies(run, task)
        direct = [each for each in earlier if each.key in task.entry.needs]
        notable = [each for each in earlier if each.phase is Phase.SKIPPED or _answered(each)]
        wanted = [*direct, *notable, *[each for each in earlier if each.verdict][:_NEAREST]]
    lines = _fitting(wanted, changed, _ROOM_BYTES)
    return _listed(run, lines, earlier)


def earlier_turns(run: Run, turns: Sequence[TaskRun], changed: ChangedFiles) -> str:
    return _listed(run, _fitting(turns[::-1], changed, _TURNS_ROOM_BYTES), turns)


def whole_answers(run: Run, task: TaskRun) -> str:
    """For a team's planning, which has nothing else to go on."""
    return "\n".join(_line(each, None) for each in reversed(_dependencies(run, task)))


def all_results(run: Run, changed: ChangedFiles) -> str:
    """The text of the file. Nothing in it is cut."""
    parts = ["# What the tasks of this run did\n\nA task that is not listed has not been done."]
    for task in filter(_has_a_result, run.tasks.values()):
        files = "\n".join(f"- {path}" for path in changed.get(task.key, ()))
        parts += [f"## Task {task.spec.id}, {task.spec.title}", result_of(task)]
        parts += [f"It changed:\n\n{files}"] if files else []
    return "\n\n".join(parts)


def result_of(task: TaskRun, *, for_review: bool = False) -> str:
    """Only a reviewer needs to know that its checks were left to a later task."""
    if task.phase is Phase.SKIPPED:
        return f"It was skipped, not done: {task.reason}"
    if task.phase is Phase.TICKED:
        return "It was done before this run."
    if task.phase is Phase.PENDING:
        return "It has not been done."
    done = "A person did it." if task.done_by else "It was done."
    said = [f"Its worker said: {account}" if (account := account_of(task)) else done]
    if task.deviations:
        said.append(f"It departed from the plan: {'; '.join(task.deviations)}")
    caveats = task.verdict.caveats if task.verdict else ()
    said += [f"Warning: {each.text}." for each in caveats if for_review or each.kind != "deferred"]
    if found := blocking(task.tester_report.findings if task.tester_report else ()):
        said.append(f"Its tester had found this, for a developer to mend: {found}")
    return " ".join(said)


def account_of(task: TaskRun) -> str:
    return task.report.account if task.report else ""


def _dependencies(run: Run, task: TaskRun) -> list[TaskRun]:
    """Direct or not, the nearest first."""
    queue = list(reversed(task.entry.needs))
    seen = set(queue)
    for key in queue:
        fresh = [need for need in reversed(run.tasks[key].entry.needs) if need not in seen]
        seen.update(fresh)
        queue += fresh
    return [run.tasks[key] for key in queue if run.tasks[key].phase is not Phase.DISCARDED]


def _before_a_fix(run: Run, fix: TaskRun, changed: ChangedFiles) -> list[TaskRun]:
    """The latest first, but before all others those that changed a file that the fix names."""
    problem = f"{fix.spec.text}\n{comments_text(run.comments_for(fix))}"
    earlier = [task for task in reversed(run.tasks.values()) if _has_a_result(task)]

    def is_named(task: TaskRun) -> bool:
        return any(path in problem for path in changed.get(task.key, ()))

    return sorted(earlier, key=lambda task: (not is_named(task), task.phase is Phase.TICKED))


def _has_a_result(task: TaskRun) -> bool:
    return task.phase in (Phase.DONE, Phase.SKIPPED, Phase.TICKED)


def _answered(task: TaskRun) -> bool:
    return task.role in READ_ONLY_ROLES and task.phase is Phase.DONE


def _fitting(wanted: Iterable[TaskRun], changed: ChangedFiles, room: int) -> dict[str, str]:
    """The lines that fit, by key. The first of each kind is given in any case, cut if need be."""
    lines: dict[str, str] = {}
    rooms, used = {False: room, True: _ANSWERS_ROOM_BYTES}, {False: 0, True: 0}
    for task in wanted:
        is_answer = _answered(task)
        if task.key in lines or used[is_answer] >= rooms[is_answer]:
            continue
        line = _line(task, changed.get(task.key)).encode()
        if not used[is_answer] and len(line) > rooms[is_answer]:
            start = line[: rooms[is_answer]].decode(errors="ignore")
            lines[task.key] = f"{start} [The rest is in `{RESULTS_FILE}`.]"
        elif used[is_answer] + len(line) <= rooms[is_answer]:
            lines[task.key] = line.decode()
        used[is_answer] += len(line)
    return lines


def _line(task: TaskRun, files: Sequence[str] | None) -> str:
    title = task.spec.title
    title = title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…"
    rest = f", listed in `{RESULTS_FILE}`" if files and files[_MOST_NAMED:] else ""
    changes = "" if files is None or _answered(task) else f" Changed {_some_of(files)}{rest}."
    return f"- Task {task.spec.id}, {title.rstrip('.')}.{changes} {result_of(task)}"


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + more or "no file"


def _listed(run: Run, lines: Mapping[str, str], earlier: Sequence[TaskRun]) -> str:
    rest = [task for task in earlier if task.key not in lines]
    told = [f"The results of {len(rest)} more are in `{RESULTS_FILE}`."] if rest else []
    if skipped := [task.spec.id for task in rest if task.phase is Phase.SKIPPED]:
        told.append(f"Skipped, not done: {_some_of(skipped)}.")
    if answered := [task.spec.id for task in rest if _answered(task)]:
        told.append(f"Read the answers of {_some_of(answered)} there.")
    shown = "\n".join(lines[key] for key in run.tasks if key in lines)
    return f"{shown}\n\n{' '.join(told)}".strip()
