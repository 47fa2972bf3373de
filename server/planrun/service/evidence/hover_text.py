"""A task's evidence in words. The pieces are typed, so no text of a user's can pass for markup."""

import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from planrun.engine.rules.evidence import Evidence
from planrun.plan.model import Task, TaskSpec
from planrun.service.evidence.output_links import SourceLink
from planrun.service.evidence.weigh import TickRecord
from planrun.service.evidence.wording import claim_of
from planrun.service.plans.check_origins import origins_of_task
from planrun.service.text import last_lines, one_line, plain
from planrun.service.view_types import TaskView

_KINDS = {
    "shell": "Deterministic: it runs a fixed command.",
    "agent": "Adaptive: an agent works out how to do it.",
    "manual": "Manual: a person does it.",
}
_NOT_VERIFIED = "Ticked, not verified."
_OUTPUT_LINES = 15


class Styled(NamedTuple):
    style: Literal["strong", "code", "quote", "block"]
    """A quote or a block is a paragraph by itself."""
    text: str


Paragraph = Sequence[str | Styled | SourceLink]


def describe_task(
    task: Task, view: TaskView, record: TickRecord, links: Sequence[SourceLink]
) -> list[Paragraph]:
    # An open task's own view says what became of any earlier work.
    spec, evidence = task.spec, None if view.state == "pending" and view.detail else record.evidence
    paragraphs: list[Paragraph] = [[Styled("strong", one_line(spec.title))], [_KINDS[spec.kind]]]
    stale = (view.stale and view.detail) or record.stale_because
    kept: list[Paragraph] = [[one_line(line, 2000)] for line in view.kept]
    if evidence and not stale:
        return [*paragraphs, *_accepted(evidence, record.output), *kept]
    unverified = Styled("strong", _NOT_VERIFIED if task.done else "Not verified.")
    if evidence:
        commit = Styled("code", evidence.commit[:7])
        why = one_line(stale, 600)
        paragraphs.append([unverified, " A run accepted it at commit ", commit, ". ", why])
    elif view.state == "done":
        why = one_line(stale or "There is no record that a run did it.", 600)
        paragraphs.append([unverified, f" {why}"])
    else:
        state = Styled("strong", f"{view.label.capitalize()}{':' if view.detail else '.'}")
        paragraphs.append([state, f" {one_line(view.detail, 600)}".rstrip()])
    paragraphs += [*kept, *_output(view.output)]
    if links:
        paragraphs.append(["It names ", *_listed(links), "."])
    if spec.shell:
        paragraphs += [["Its command:"], [Styled("block", plain(spec.shell))]]
    if spec.checks:
        paragraphs.append(["Its own checks: ", *_commands(spec.checks), "."])
        paragraphs.append(_origins(spec.checks, spec))
    return paragraphs


def _accepted(evidence: Evidence, printed: str) -> Iterator[Paragraph]:
    label, detail = claim_of(evidence)
    verdict = "Accepted with a warning, not verified," if evidence.caveats else label.capitalize()
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(evidence.at))
    unlanded = " It has not landed yet." if evidence.landed_on is None else ""
    commit = Styled("code", evidence.commit[:7])
    yield [Styled("strong", verdict), " at commit ", commit, f", on {when}.{unlanded}"]
    for caveat in evidence.caveats:
        kind = "In doubt, which holds the landing" if caveat.doubt else "Warning"
        yield [f"{kind}: {one_line(caveat.text, 600)}"]
    if evidence.proof:
        whose = "its group's" if evidence.examined == "group" else "this"
        yield [f"Failed before {whose} work, and passing now: ", *_commands(evidence.proof), "."]
    elif label == "checked":
        yield [f"{one_line(detail[0].upper() + detail[1:], 600)}."]
    if evidence.known_failures:
        yield ["Failing, as before the run: ", *_commands(evidence.known_failures), "."]
    if evidence.checks:
        yield ["Checks that passed: ", *_commands(evidence.checks), "."]
        yield _origins(evidence.checks, evidence.spec)
    if evidence.approved_by:
        yield [f"Approved by {one_line(', '.join(evidence.approved_by))}."]
    if evidence.done_by:
        yield [f"A person did it: {one_line(evidence.done_by)}."]
    elif evidence.spec.shell:
        yield ["Its command exited 0:"]
        yield [Styled("block", plain(evidence.spec.shell))]
        if output := _output(printed):
            yield from (["It printed:"], *output)
    elif evidence.account:
        yield ["The agent's own account:"]
        yield from ([Styled("quote", one_line(text, 2000))] for text in evidence.account)
    if evidence.from_trailers:
        yield ["This is read from the commit's message."]


def _output(text: str) -> list[Paragraph]:
    return [[Styled("block", last_lines(text, _OUTPUT_LINES))]] if text.strip() else []


def _origins(commands: Sequence[str], spec: TaskSpec) -> Paragraph:
    own = {each.command: f"from {one_line(each.origin)}" for each in origins_of_task(spec)}
    by_origin: dict[str, list[str]] = {}
    for command in commands:
        by_origin.setdefault(own.get(command, "from the checks of the whole plan"), []).append(
            command
        )
    if len(by_origin) == 1:
        return [f"{'It is' if len(commands) == 1 else 'They are'} {next(iter(by_origin))}."]
    parts = (["; ", *_commands(each), f" {origin}"] for origin, each in by_origin.items())
    return [*[piece for part in parts for piece in part][1:], "."]


def _commands(commands: Sequence[str]) -> Paragraph:
    return _listed([Styled("code", one_line(command)) for command in commands])


def _listed(pieces: Sequence[Styled | SourceLink]) -> Paragraph:
    return [each for piece in pieces for each in (", ", piece)][1:]
