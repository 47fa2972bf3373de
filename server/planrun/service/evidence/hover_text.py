"""A task's evidence in words. The pieces are typed, so no text of a user's can pass for markup."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from planrun.plan.model import Task, TaskSpec
from planrun.service.evidence.output_links import Place
from planrun.service.evidence.proof import Evidence, Proof
from planrun.service.text import last_lines, one_line, plain
from planrun.service.view_types import TaskView

_KINDS = {
    "shell": "Deterministic: it runs a fixed command.",
    "agent": "Adaptive: an agent works out how to do it.",
    "manual": "Manual: a person does it.",
}
_NOT_VERIFIED = "Ticked, not verified."
_OUTPUT_LINES = 15


@dataclass(frozen=True, slots=True)
class Styled:
    style: Literal["strong", "code", "quote", "block"]
    """A quote or a block is a paragraph by itself."""
    text: str


Paragraph = Sequence[str | Styled | Place]


def describe(
    task: Task, view: TaskView, evidence: Evidence, places: Sequence[Place]
) -> list[Paragraph]:
    spec, proof = task.spec, evidence.proof
    paragraphs: list[Paragraph] = [
        [Styled("strong", one_line(spec.title))],
        [_KINDS[spec.kind]],
    ]
    # A task that is done has a detail of its own only when its tick is in doubt or broken.
    broken = view.detail if view.state == "done" and not view.verified else ""
    if proof and not (doubt := broken or evidence.doubt):
        return [*paragraphs, *_accepted(proof)]
    standing = _NOT_VERIFIED if task.done else "Not verified."
    if proof:
        then: Paragraph = [" A run accepted it at commit ", Styled("code", proof.commit[:7]), ". "]
        paragraphs.append([Styled("strong", standing), *then, one_line(doubt, 600)])
    elif view.state == "done":
        why = broken or evidence.doubt or "There is no record that a run did it."
        paragraphs.append([Styled("strong", standing), f" {one_line(why, 600)}"])
    else:
        state = Styled("strong", f"{view.label.capitalize()}{':' if view.detail else '.'}")
        paragraphs.append([state, f" {one_line(view.detail, 600)}".rstrip()])
    paragraphs += _output(view.output)
    if places:
        paragraphs.append(["It names ", *_listed(places), "."])
    return [*paragraphs, *_asked_for(spec)]


def _accepted(proof: Proof) -> Iterator[Paragraph]:
    verdict = "Accepted with a warning, not verified," if proof.warnings else "Verified"
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(proof.at))
    unlanded = " It has not landed yet." if proof.landed_on is None else ""
    commit = Styled("code", proof.commit[:7])
    yield [Styled("strong", verdict), " at commit ", commit, f", on {when}.{unlanded}"]
    yield from ([f"Warning: {one_line(text, 600)}"] for text in proof.warnings)
    if proof.checks:
        yield ["Checks that passed: ", *_listed(_commands(proof.checks)), "."]
    if proof.approved_by:
        yield [f"Approved by {one_line(', '.join(proof.approved_by))}."]
    if proof.spec.shell:
        yield ["Its command exited 0:"]
        yield [Styled("block", plain(proof.spec.shell))]
        if output := _output(proof.output):
            yield from (["It printed:"], *output)
    elif proof.account:
        yield ["The agent's own account:"]
        yield from ([Styled("quote", one_line(text, 2000))] for text in proof.account)
    if proof.from_trailers:
        yield ["This is read from the commit's message."]


def _asked_for(spec: TaskSpec) -> Iterator[Paragraph]:
    if spec.shell:
        yield from (["Its command:"], [Styled("block", plain(spec.shell))])
    if spec.checks:
        yield ["Its own checks: ", *_listed(_commands(spec.checks)), "."]


def _output(text: str) -> list[Paragraph]:
    return [[Styled("block", last_lines(text, _OUTPUT_LINES))]] if text.strip() else []


def _commands(commands: Sequence[str]) -> list[Styled]:
    return [Styled("code", one_line(command)) for command in commands]


def _listed(pieces: Sequence[Styled | Place]) -> Paragraph:
    return [each for piece in pieces for each in (", ", piece)][1:]
