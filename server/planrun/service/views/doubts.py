"""The doubts that hold a run's landing: the question, and the one screen that shows them all."""

from collections.abc import Iterator
from pathlib import Path

from planrun.engine.messages.verdict import Doubt
from planrun.engine.rules import doubts, proof
from planrun.engine.scheduling import finish
from planrun.engine.state.run import Run
from planrun.repo.queries import patch_between
from planrun.runtime.runs.repository import RunHandle
from planrun.service.text import last_lines, one_line, plain
from planrun.service.view_types import Action, Prompt
from planrun.workers.process.terminal import drawn

SHOW_DOUBTS = Action("report", "Show the doubts", option="doubts")
_OUTPUT_LINES, _DIFF_LINES = 40, 200


def doubts_prompt(run: Run) -> Prompt | None:
    """None until the doubts are all that the run waits for."""
    found = doubts.open_doubts(run)
    if not found or run.cancelled or not (run.held_for_landing or finish.is_complete(run)):
        return None
    subject, (task, first) = doubts.subject(run), found[0]
    held = "A doubt holds" if len(found) == 1 else f"{len(found)} doubts hold"
    more = f", and {len(found) - 1} more" if len(found) > 1 else ""
    message = f"{held} the landing. Task {task.spec.id}: {first.text}{more}."
    lands = "push" if run.by_request else "land"
    actions = (SHOW_DOUBTS, Action("land", f"Accept and {lands}", subject=subject))
    key = f"{run.origin.id}:doubts:{subject}"
    return Prompt(key, None, plain(message), "", actions)


def doubts_text(handle: RunHandle) -> str:
    """Each doubt with its test's output and its diff. Empty if there is none."""
    run, parts = handle.state, []
    found = [*doubts.open_doubts(run), *doubts.at_gates(run)]
    for number, (task, caveat) in enumerate(found, 1):
        assert caveat.doubt is not None
        name = f"task {one_line(task.spec.id)}, {one_line(task.spec.title)}"
        group = [run.tasks[key] for key in task.checked_with] or proof.group(run) * bool(task.gate)
        if others := ", ".join(other.spec.id for other in group if other.key != task.key):
            name += f", checked together with task {one_line(others)}"
        parts += [f"# Doubt {number} of {len(found)}: {name}\n# {one_line(caveat.text, 600)}"]
        parts += _evidence(handle, caveat.doubt, is_check=caveat.kind == "stated-check")
    if doubts.open_doubts(run):
        parts.append("# Landing accepts these. To send one back, comment on it, and resume.\n")
    elif found:
        parts.append("# Approve the task to accept this, or reject it and say why.\n")
    return "\n\n".join(parts)


def doubts_file(handle: RunHandle) -> Path:
    return handle.file_to_show("doubts.diff", doubts_text(handle) or "The run has no open doubt.\n")


def _evidence(handle: RunHandle, doubt: Doubt, *, is_check: bool) -> Iterator[str]:
    """The tests' diff comes first, then the rest of the work's."""
    root, plan = handle.repository.root, handle.state.origin.plan
    tests = patch_between(root, doubt.since, doubt.commit, only=doubt.files) if doubt.files else ""
    rest = patch_between(root, doubt.since, doubt.commit, without=(plan, *doubt.files))
    lines = plain(tests + rest).splitlines()
    if len(lines) > _DIFF_LINES:
        whole = f"git diff {doubt.since[:12]} {doubt.commit[:12]}"
        lines[_DIFF_LINES:] = [f"# {len(lines) - _DIFF_LINES} more lines: {whole}"]
    yield "\n".join(lines)
    if doubt.output:
        printed = last_lines(drawn(doubt.output), _OUTPUT_LINES).splitlines()
        heading = "# The check:" if is_check else "# The tests as they were, on the new code:"
        yield "\n".join([heading, *(f"    {line}" for line in printed)])
