import pytest

from planrun.engine.commands.plan_edits import revise
from planrun.engine.messages import requests as rq
from planrun.engine.scheduling.advance import advance
from planrun.plan.parse import parse
from tests.engine.helpers import Play

DEPLOYS = "### Task 1: Build\n- [ ] a\n\n### Task 2: Deploy to staging\n- [ ] Do it\n"
HIDDEN = "### Task 1: Build\n- [ ] a\n\n<!--\n\n### Task 2: Test\n- [ ] b\n"


def asked(play):
    return [question.id for question in play.run.hold.questions] if play.run.hold else []


def answer(play, question, choice):
    return play.ask(rq.Answer({question: rq.Reply(choice)}))


def rewrite(play, text):
    revise(play.change, parse(text), "Plan", adopt=True)
    advance(play.change)


@pytest.mark.parametrize("replies", [{"outside-effects": rq.Reply("gate")}, {}])
def test_a_gate_is_put_on_an_outside_effect_unless_it_is_declined(replies):
    play = Play(text=DEPLOYS, interactive=True)
    assert play.run.hold.questions[0].detail == "Task 2 deploys: Deploy to staging"

    play.ask(rq.Answer(replies)).until()
    assert play.run.tasks["2"].gate.reason == "It deploys."
    assert play.approve("2").until().run.finished


def test_the_gate_outlasts_edits_and_covers_new_tasks():
    play = answer(Play(text=DEPLOYS, interactive=True), "outside-effects", "gate").until()
    reworded = DEPLOYS.replace("Deploy to staging", "Finish\nconfirm: no")
    rewrite(play, f"{reworded}\n### Task 3: Publish to npm\ndependsOn: []\n- [ ] c\n")

    assert [task.gate and task.gate.reason for task in play.run.to_do] == [
        "It was gated at the start.",
        "It publishes.",
    ]


def test_without_a_gate_or_a_person_the_run_goes_on():
    play = answer(Play(text=DEPLOYS, interactive=True), "outside-effects", "ungated")
    assert play.until().run.finished
    assert Play(text=DEPLOYS).until().run.finished


@pytest.mark.parametrize("settled", ["- [x] Do it", "skip: later\n- [ ] Do it"])
def test_a_settled_task_is_not_asked_about(settled):
    assert asked(Play(text=DEPLOYS.replace("- [ ] Do it", settled), interactive=True)) == []


def test_hidden_steps_wait_for_an_answer():
    play = Play(text=HIDDEN)
    assert play.run.hold.questions[0].detail.startswith("PLAN.md:4: ")
    assert asked(play.ask(rq.Answer({}))) == ["hidden-steps"]
    assert asked(answer(play, "hidden-steps", "mended").until()) == ["hidden-steps"]

    assert answer(play, "hidden-steps", "as-read").until().run.finished


def test_a_mended_plan_runs_whole():
    play = Play(text=HIDDEN)
    rewrite(play, HIDDEN.replace("<!--", ""))

    assert answer(play, "hidden-steps", "mended").until().run.finished
    assert "work 2" in play.begun
