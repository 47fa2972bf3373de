import pytest

from planrun.engine.messages import effects as fx
from planrun.engine.messages import requests as rq
from planrun.engine.messages.values import Report
from tests.engine.helpers import AGENT, IN_CHECKOUT, PASSED, SHELL, Play

LOST = fx.Lost("It was lost.", "a lane", proven_gone=True)


def gate_of(play):
    return play.task.gate and play.task.gate.kind


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (SHELL, None),
        (f"{SHELL}\nconfirm: yes", "before"),
        (f"{SHELL}\nrisk: high", "before"),
        (f"{SHELL}\nconfirm: after", None),
        ("role: human", "manual"),
    ],
)
def test_the_gate_before_an_attempt(body, kind):
    play = Play(body)

    assert (gate_of(play), play.under_way) == (kind, [] if kind else ["work 1"])


@pytest.mark.parametrize(
    ("body", "candidate", "kind"),
    [
        (AGENT, {}, None),
        ("confirm: after", {}, "after"),
        (AGENT, {"guarded": ("It deletes a test.",)}, "after"),
        (AGENT, {"digest": ""}, "after"),
        ("check: `own`", {"digest": ""}, None),
        ("role: researcher", {"digest": ""}, None),
        (SHELL, {"digest": ""}, None),
    ],
)
def test_the_gate_before_accepting(body, candidate, kind):
    play = Play(body, review=False).end().verified(PASSED, **candidate)

    assert (gate_of(play), play.under_way) == (kind, [] if kind else ["accept 1"])


def test_a_reviewer_can_confirm_that_nothing_needed_changing():
    play = Play(AGENT).end().verified(PASSED, digest="")

    assert (play.under_way, play.end().under_way) == (["review 1"], ["accept 1"])


@pytest.mark.parametrize(("confirm", "kind"), [(True, "after"), (False, None)])
def test_the_gate_on_a_deviation(confirm, kind):
    play = Play(AGENT, confirm_deviations=confirm).worked(Report(deviation="Another way"))

    assert gate_of(play.end()) == kind


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (AGENT, None),
        (SHELL, "unknown-outcome"),
        (IN_CHECKOUT, "unknown-outcome"),
        ("where: checkout", "unknown-outcome"),
    ],
)
def test_the_gate_after_a_lost_worker(body, kind):
    assert gate_of(Play(body).until("work 1").end(LOST)) == kind


def test_an_approval_is_for_one_attempt_of_what_was_shown():
    play = Play("confirm: yes")
    first = play.task.gate.subject

    play.approve().until("work 1").worked(Report("failed"))

    assert gate_of(play) == "before"
    with pytest.raises(rq.Refusal):
        play.ask(rq.Approve("1", first))


@pytest.mark.parametrize(
    ("body", "outcomes", "subject"),
    [
        (f"{SHELL}\ncheck: `own`\nconfirm: yes", [], "f6fe37db001e91c2"),
        ("role: human", [], "583d0ef89c1db5e4"),
        (SHELL, [LOST], "4a29fa0d187019b4?"),
        ("confirm: after", [None, None], "9fadffd918cea271"),
    ],
)
def test_subjects_are_those_that_journals_already_hold(body, outcomes, subject):
    """The values come from the released version. If one changes, stored approvals are void."""
    play = Play(body)
    for outcome in outcomes:
        play.end(outcome)

    assert play.task.gate.subject == subject
