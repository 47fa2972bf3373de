"""What stands behind an accepted task, in the one line that every view shows."""

from typing import NamedTuple

from planrun.engine.rules import test_names
from planrun.engine.rules.evidence import Evidence


class Claim(NamedTuple):
    label: str
    detail: str

    def __str__(self) -> str:
        return f"{self.label}: {self.detail}"


def claim_of(evidence: Evidence) -> Claim:
    label, detail = _of_the_work(evidence)
    return Claim(label, f"by hand ({evidence.done_by}); {detail}" if evidence.done_by else detail)


def _of_the_work(evidence: Evidence) -> Claim:
    if evidence.caveats:
        label = "in doubt" if any(each.doubt for each in evidence.caveats) else "warning"
        return Claim(label, "; ".join(each.text for each in evidence.caveats))
    label, detail = _without_caveats(evidence)
    if evidence.known_failures:
        detail += f"; known to fail: {test_names.listed(evidence.known_failures)}"
    return Claim(label, detail)


def _without_caveats(evidence: Evidence) -> Claim:
    passed = f"passed {', '.join(evidence.checks)}" if evidence.checks else ""
    if evidence.ran_its_command:
        return Claim(
            "verified", ", ".join(filter(None, (evidence.commit[:7], passed or "exited 0")))
        )
    if evidence.proof:
        return Claim("verified", _proof_in_words(evidence))
    if not evidence.checks:
        if evidence.done_by:
            return Claim("done", "no check ran")
        by_hand = evidence.spec.kind == "manual"
        return Claim("done", "approved" if by_hand else "it changed nothing")
    if evidence.examined:
        return Claim("checked", "nothing broke, and no test shows this change")
    return Claim("checked", f"{passed}; no proof was sought")


def _proof_in_words(evidence: Evidence) -> str:
    tests = [each for each in evidence.proof if each not in evidence.checks]
    names = test_names.listed(tests, 1) if tests else f"`{evidence.proof[0]}`"
    if len(tests) >= test_names.MOST_KEPT - 1:
        names = f"{test_names.short(tests[0])} and others"
    together = ", with its group" if evidence.examined == "group" else ""
    return f"{names} failed before and {'pass' if len(tests) > 1 else 'passes'} now{together}"
