"""Writes a task's evidence into a commit's message, and reads it back.

Commits are never rewritten, so all that this module has ever written is a stored format.
"""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, get_args, get_type_hints

from planrun.engine.messages.verdict import Caveat
from planrun.engine.rules.evidence import Evidence
from planrun.plan.model import LITERAL, TaskSpec
from planrun.plan.tasks.boxless import Digests

_PREFIX = "planrun-"
_OUR_TRAILERS = re.compile(r"(?m)(?:^Planrun-[\w-]+:.*\n(?: .*\n)*)+")
_REVISION = re.compile(r"(?m)((?:^Planrun-Revises:.*\n)+)((?:^(?!Planrun-Revises:).+\n?)+)")
_QUOTED_PARAGRAPH = re.compile(r"(?m)(?:^> .*\n)+")
_UNSAFE = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONE_SPACE = re.compile(r"(?<=\S) (?=\S)")
_BODY_WIDTH, _TRAILER_WIDTH = 70, 96
_CAVEAT_KINDS = get_args(get_type_hints(Caveat)["kind"])
_SCOPES: dict[str, Literal["task", "group"]] = {"task": "task", "group": "group"}


class Trailers:
    """planrun's trailers on one commit, by name in lower case and without the prefix."""

    def __init__(self, unfolded: str) -> None:
        """`unfolded` is what git prints for `%(trailers:only,unfold)`."""
        self._unfolded = unfolded
        self._values: dict[str, list[str]] = {}
        for line in unfolded.split("\n"):
            key, _, value = line.partition(":")
            if key.lower().startswith(_PREFIX):
                self._values.setdefault(key[len(_PREFIX) :].lower(), []).append(value.strip())

    def every(self, name: str) -> tuple[str, ...]:
        return tuple(self._values.get(name, ()))

    def one(self, name: str) -> str:
        return next(iter(self.every(name)), "")

    def revisions(self) -> Iterator[tuple[str, "Trailers"]]:
        """Each task that `write_revisions` named, with the trailers of its new verdict."""
        for names, verdict in _REVISION.findall(self._unfolded) if self.one("revises") else ():
            yield from ((name, Trailers(verdict)) for name in Trailers(names).every("revises"))

    @property
    def plan(self) -> str:
        return _unescaped(self.one("plan"))

    @property
    def reading(self) -> str:
        """How the run read its plan, and so what the task's id means."""
        return self.one("reading") or LITERAL

    @property
    def digests(self) -> Digests | None:
        """None for a task with a box, and for any task of the first release."""
        parts = self.one("content").split()
        return Digests(*parts) if len(parts) == len(Digests._fields) else None


def write_trailers(
    evidence: Evidence, plan: str, attempt: int, digests: Digests | None = None
) -> str:
    readings = {evidence.spec.reading} - {LITERAL}
    fields = [
        ("Run", evidence.run),
        ("Plan", _escaped(plan)),
        ("Task", single_line(evidence.spec.id)),
        *(("Reading", single_line(reading)) for reading in readings),
        *(("Content", " ".join(each)) for each in filter(None, [digests])),
        ("Attempt", str(attempt)),
    ]
    return _written(fields) + write_verdict(evidence)


def write_verdict(evidence: Evidence) -> str:
    fields = [
        ("Verdict", "warning" if evidence.caveats else "done"),
        *(("Check", _escaped(command.strip())) for command in evidence.checks),
        *(("Examined", scope) for scope in filter(None, [evidence.examined])),
        *(("Proof", _escaped(proof)) for proof in evidence.proof),
        *(("Known-Failure", _escaped(test)) for test in evidence.known_failures),
        *(("Warning", single_line(caveat.text)) for caveat in evidence.caveats),
        *(("Caveat", caveat.kind) for caveat in evidence.caveats),
        *(("Done-By", single_line(name)) for name in filter(None, [evidence.done_by])),
        *(("Approved-By", single_line(name)) for name in evidence.approved_by),
    ]
    return _written(fields)


def write_revisions(revised: Iterable[tuple[str, Evidence]]) -> str:
    """Each verdict once, below the names of the tasks that now have it."""
    names: dict[str, str] = {}
    for name, evidence in revised:
        verdict = write_verdict(evidence)
        names[verdict] = names.get(verdict, "") + _written([("Revises", name)])
    return "".join(above + verdict for verdict, above in names.items())


def _written(fields: Iterable[tuple[str, str]]) -> str:
    return "".join(_folded(f"Planrun-{name}: {value}".rstrip()) for name, value in fields)


def write_acceptance(tasks: Iterable[str], approvers: Iterable[str]) -> str:
    lines = [f"Planrun-Accepts: {single_line(task)}" for task in tasks]
    lines += dict.fromkeys(f"Planrun-Approved-By: {single_line(name)}" for name in approvers)
    return "".join(map(_folded, lines))


def write_body(evidence: Evidence, *, split_words: bool) -> str:
    """The task's command or the agent's account, quoted so that no line can pass for a trailer."""
    shell = evidence.spec.shell if evidence.ran_its_command else None
    wrapper = textwrap.TextWrapper(
        _BODY_WIDTH, max_lines=30, break_on_hyphens=False, break_long_words=split_words
    )
    paragraphs = map(single_line, (f"$ {shell}",) if shell else evidence.account)
    return "".join(
        "".join(f"> {line}\n" for line in wrapper.wrap(text)) + "\n" for text in paragraphs if text
    )


def read_evidence(
    trailers: Trailers, body: str, spec: TaskSpec, commit: str, at: float
) -> Evidence:
    """The evidence in a commit that accepted the task `spec`."""
    warnings, kinds = trailers.every("warning"), trailers.every("caveat")
    if trailers.one("verdict") != "done" and not warnings:
        warnings = ("its commit gives no reason",)
    if len(kinds) != len(warnings):
        kinds = tuple(map(kind_of_untyped_warning, warnings))
    known: list[Any] = [kind if kind in _CAVEAT_KINDS else "finding" for kind in kinds]
    quoted = () if spec.shell else _QUOTED_PARAGRAPH.findall(body)
    return Evidence(
        run=trailers.one("run"),
        spec=spec,
        commit=commit,
        at=at,
        checks=tuple(map(_unescaped, trailers.every("check"))),
        caveats=tuple(map(Caveat, known, warnings)),
        approved_by=trailers.every("approved-by"),
        account=tuple(" ".join(re.sub("(?m)^> ", "", text).split()) for text in quoted),
        proof=tuple(map(_unescaped, trailers.every("proof"))),
        examined=_SCOPES.get(trailers.one("examined")),
        known_failures=tuple(map(_unescaped, trailers.every("known-failure"))),
        done_by=trailers.one("done-by"),
        landed_on="",
        from_trailers=True,
    )


def kind_of_untyped_warning(text: str) -> str:
    """The kind of a caveat in a commit from before there was a `Planrun-Caveat` trailer.

    Such a commit has only the words, which makes these words a stored format. They must stay as
    they are here, however the engine words its caveats today.
    """
    openings = {
        "checks deferred": "deferred",
        "test-first:": "test-first",
        "still fails": "tolerated",
        "no check ran": "no-check",
        "only linters ran": "no-check",
        "left open:": "steps-left",
    }
    return next((kind for words, kind in openings.items() if text.startswith(words)), "finding")


def replace_trailers(message: str, trailers: str) -> str:
    """Keeps the subject, even one that looks like a trailer, and what the user's hooks added."""
    found = _OUR_TRAILERS.search(message, message.find("\n") + 1)
    if found is None:
        return f"{message.rstrip()}\n\n{trailers}"
    return message[: found.start()] + trailers + message[found.end() :]


def single_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _folded(trailer: str) -> str:
    """Folds a long trailer, since commitlint refuses a long line.

    Git unfolds each break into one space, so a break only ever replaces a lone space. A word that
    is longer than a line stays whole.
    """
    line, *words = _LONE_SPACE.split(trailer)
    lines = [line]
    for word in words:
        if len(lines[-1]) + len(word) >= _TRAILER_WIDTH:
            lines.append("")
        lines[-1] += f" {word}"
    return "".join(f"{line}\n" for line in lines)


def _escaped(value: str) -> str:
    """A value that a trailer cannot hold, such as one with a line break, becomes a JSON string."""
    return json.dumps(value) if _UNSAFE.search(value) or _unescaped(value) != value else value


def _unescaped(value: str) -> str:
    """Leaves alone a value that merely stands in quotes, such as `"./my check"`."""
    if value.startswith('"'):
        with suppress(ValueError):
            if _escaped(decoded := json.loads(value)) == value:
                return str(decoded)
    return value
