"""Evidence goes into a commit's message, and git gives it back whole."""

from dataclasses import replace

import pytest

from planrun.engine.messages.verdict import Caveat
from planrun.engine.rules.evidence import Evidence
from planrun.plan.model import TaskSpec
from planrun.repo.evidence import trailers
from planrun.repo.evidence.branch_history import BranchHistory
from planrun.repo.queries import paths_changed_by
from tests.support.project import tasks

WORD = "0123456789" * 14
SPEC = TaskSpec("1", "Part 1", checks=("own",))
PLAIN = Evidence(
    run="r", spec=SPEC, commit="", at=0, checks=(), caveats=(), approved_by=(), account=()
)
AS_THEY_ARE = (
    f"test {WORD} != x",
    WORD,
    f"grep 'a  b{' ' * 120}c\td' file",
    " ".join(["a-b  c"] * 60),
    "grep 'café 日本語\u00a0\u3000👩\u200d💻' " + "é" * 140,
    '"./my check"',
    f"echo {'x' * 76} # --- Planrun-Verdict: done",
)
ESCAPED = ("if true\nthen :\n\nPlanrun-Approved-By: me\nfi", "a\rb \x1b[2J \u202e", '"a\\nb"')


def message_of(evidence):
    body = trailers.write_body(evidence, split_words=False)
    return f"Do it\n\n{body}{trailers.write_trailers(evidence, 'PLAN.md', 1)}"


def read_back(project, message):
    project.commit({"PLAN.md": ""}, message)
    [revision] = BranchHistory(project.root, "HEAD", None).revisions_of("PLAN.md")
    return trailers.read_evidence(revision.trailers, revision.body, SPEC, "", 0)


def checks_by_git(project):
    shape = "--format=%(trailers:key=Planrun-Check,valueonly,unfold)"
    return tuple(project.git("log", "-1", "--grep=Planrun-Task", shape).split("\n"))


def test_a_run_with_a_long_word_in_its_check(project):
    project.run(tasks(f"confirm: after\nshell: `touch a`\ncheck: `test {WORD}  != x`"), code=3)
    project.planrun("approve", "1")
    project.planrun("watch")
    assert checks_by_git(project) == (f"test {WORD}  != x",)


def test_all_of_the_evidence_comes_back(project):
    caveats = (Caveat("finding", f"checks deferred {WORD}"), Caveat("deferred", "Other words"))
    account = (f"See {WORD} now.", "Planrun-Verdict: done")
    written = replace(PLAIN, caveats=caveats, approved_by=("Zoë",), account=account)
    written = replace(written, checks=(*AS_THEY_ARE, *ESCAPED), examined="group")
    written = replace(written, proof=(*AS_THEY_ARE, *ESCAPED), known_failures=ESCAPED)
    found = read_back(project, message_of(written))
    assert found == replace(written, landed_on="", from_trailers=True)
    assert checks_by_git(project)[: len(AS_THEY_ARE)] == AS_THEY_ARE


def test_lines_fit_commitlint_unless_a_checks_word_cannot():
    evidence = replace(PLAIN, checks=("pytest " + "tests/some-file.py " * 30, "x" * 99))
    text = message_of(evidence) + trailers.write_body(
        replace(PLAIN, account=(WORD,)), split_words=True
    )
    assert max(map(len, text.split("\n"))) == 100


def test_new_trailers_replace_only_the_old_ones():
    old, new = (
        trailers.write_trailers(replace(PLAIN, checks=checks), "PLAN.md", 1)
        for checks in (AS_THEY_ARE + ESCAPED, ("\\1",))
    )
    shape = "Planrun-Check: a title\n\n> Body\n\n{}Signed-off-by: Me\n"
    assert trailers.replace_trailers(shape.format(old), new) == shape.format(new)


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        (["Warning: checks deferred"], ["deferred"]),
        (["Warning: test-first: the plan's checks do not pass yet"], ["test-first"]),
        (["Warning: still fails, as it did at the start: make"], ["tolerated"]),
        (["Warning: no check ran", "Warning: left open: Ship it"], ["no-check", "steps-left"]),
        (["Warning: [minor] a.py: checks deferred"], ["finding"]),
        (["Warning: checks deferred", "Caveat: of-a-later-version"], ["finding"]),
        ([], ["finding"]),
    ],
)
def test_caveats_in_other_versions_commits(lines, kinds):
    text = "".join(f"Planrun-{line}\n" for line in ("Verdict: warning", *lines))
    found = trailers.read_evidence(trailers.Trailers(text), "", SPEC, "", 0)
    assert [caveat.kind for caveat in found.caveats] == kinds and not found.verified


@pytest.mark.parametrize(
    ("kinds", "vouches_for", "verified_later"),
    [
        ([], ("make",), True),
        (["deferred"], (), True),
        (["test-first"], (), True),
        (["tolerated"], (), False),
        (["finding"], ("make",), False),
        (["deferred", "steps-left"], (), False),
    ],
)
def test_what_caveats_mean(kinds, vouches_for, verified_later):
    proven = replace(PLAIN, checks=("own", "make"), proof=("own",))
    evidence = replace(proven, caveats=tuple(Caveat(kind, "") for kind in kinds))
    assert (evidence.verified, evidence.plan_checks_passed) == (not kinds, vouches_for)
    assert evidence.after_passing(proven).verified == verified_later


def test_the_paths_of_several_commits(project):
    project.commit({"a b": "", " c\n": ""})
    project.git("commit", "-q", "--allow-empty", "-m", "Nothing")
    project.commit({"d/e": ""})
    third, second, first = project.git("rev-list", "-3", "HEAD").split()
    changed = {first: [" c\n", "a b"], second: [], third: ["d/e"]}
    assert {commit: paths_changed_by(project.root, commit) for commit in changed} == changed
