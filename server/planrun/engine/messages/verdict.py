"""What is recorded of accepted work: its proof, its caveats and its doubts.

Journals store these, so a field is only ever added, and with a default.
"""

from dataclasses import dataclass, replace
from typing import Literal

from planrun.engine.messages.check_folders import folder_of, is_within


@dataclass(frozen=True, slots=True)
class Doubt:
    """What a person is shown of work that may not land until they accept it."""

    since: str
    commit: str
    """The work is the diff between these two."""
    files: tuple[str, ...] = ()
    """The test files of that diff that bear on the doubt."""
    output: str = ""
    tests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Caveat:
    """Why an accepted task is a `warning`."""

    kind: Literal[
        "no-check",
        "tolerated",
        "test-first",
        "deferred",
        "finding",
        "steps-left",
        "changed-test",
        "no-proof",
        "flaky",
        "stated-check",
    ]
    text: str
    doubt: Doubt | None = None
    """Set for as long as it holds the landing."""
    beside: tuple[str, ...] = ()
    """Of work that no test examined: the linters, and the checks of other projects.

    Of a stated check that did not pass: its command.
    """
    folders: tuple[str, ...] = ()
    """Those of the projects that such work lies in, if none is the root."""

    @classmethod
    def no_proof(cls, found: "Examination") -> "Caveat":
        text = "no test shows this change, and a proof is required"
        return cls("no-proof", text, Doubt(found.since, found.commit))

    @property
    def awaits_checks(self) -> bool:
        """Whether it ends once the plan's checks pass on a later commit."""
        return self.kind in ("deferred", "test-first")

    def is_answered_by(self, passed: tuple[str, ...]) -> bool:
        """Whether these checks, on a later commit, have examined work that none had."""
        places = [folder_of(command) for command in passed if command not in self.beside]
        is_covered = all(
            any(is_within(folder, place) or is_within(place, folder) for place in places)
            for folder in self.folders
        )
        return self.kind == "no-check" and is_covered and bool(places or not self.beside)


@dataclass(frozen=True, slots=True)
class Examination:
    """The answers to the two questions about the work between `since` and `commit`."""

    since: str
    commit: str
    proof: tuple[str, ...] = ()
    """The tests or checks that failed before, and pass after."""
    doubts: tuple[Caveat, ...] = ()
    """Where what passed before no longer passes in its old form."""
    complete: bool = True
    """False if the plan's checks are deferred, so that only the task's own were examined."""
    of_group: bool = False
    """The work includes that of the earlier tasks which were waiting for the plan's checks."""
    rewritten: tuple[str, ...] = ()
    """The test files that lost a line. They may have been weakened for a later task's sake."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What is recorded of a task when it is accepted."""

    steps: tuple[int, ...] = ()
    """The boxes to tick."""
    checks: tuple[str, ...] = ()
    """The checks that passed."""
    caveats: tuple[Caveat, ...] = ()
    approved_by: tuple[str, ...] = ()
    proof: tuple[str, ...] = ()
    examined: Literal["task", "group"] | None = None
    """What the two questions were asked of. None if they were not, or not to the end."""
    known_failures: tuple[str, ...] = ()
    """The tests that failed at the start and still do, as the user allowed."""
    done_by: str = ""
    """The person who submitted the work. Empty if it is a worker's."""

    @property
    def awaits_checks(self) -> bool:
        return any(caveat.awaits_checks for caveat in self.caveats)

    @property
    def rests_on_later_checks(self) -> bool:
        """Whether it changes when the plan's checks pass on a later commit."""
        return self.awaits_checks or any(caveat.kind == "no-check" for caveat in self.doubts)

    @property
    def doubts(self) -> tuple[Caveat, ...]:
        return tuple(caveat for caveat in self.caveats if caveat.doubt)

    def after_passing(self, checks: tuple[str, ...]) -> "Verdict":
        """The verdict once the plan's checks have passed on a later commit."""
        caveats = tuple(
            # Work that no check examined at the time has been examined now.
            replace(caveat, doubt=None) if caveat.is_answered_by(checks) else caveat
            for caveat in self.caveats
            if not caveat.awaits_checks
        )
        passed = dict.fromkeys((*self.checks, *(checks if self.awaits_checks else ())))
        return replace(self, checks=tuple(passed), caveats=caveats)

    def with_doubts_accepted(self, *by: str) -> "Verdict":
        caveats = tuple(replace(caveat, doubt=None) for caveat in self.caveats)
        approvers = tuple(dict.fromkeys((*self.approved_by, *by)))
        return replace(self, caveats=caveats, approved_by=approvers)
