"""The questions that are asked before any work, all at once."""

from collections.abc import Sequence
from dataclasses import replace

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.requests import Answer, Refusal
from planrun.engine.messages.values import READ_ONLY_ROLES, CheckResult, Hold, Question
from planrun.engine.rules import outside_effects, repeats, stated
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import LITERAL
from planrun.plan.parse import parse

CHOICES = {
    "dirty": ("without", "include"),
    "failing-check": ("retry", "drop", "allow", "known"),
    "no-check": ("unchecked", "give"),
    "repeat": ("again", "skip"),
    "landed": ("tick", "rerun"),
    "approval-mode": ("ask", "unattended"),
    "outside-effects": ("gate", "ungated"),
    "hidden-steps": ("mended", "as-read"),
}
"""The first choice stands when nobody answers, except for the kinds in `_WAITING`."""
_WAITING = ("failing-check", "landed", "hidden-steps", "sandbox")
_START_AGAIN = {
    "include",
    "retry",
    "give",
    "allow",
    "known",
    "tick",
    "mended",
    "grant",
    "unconfine",
}


def on_baseline(change: Change, results: Sequence[CheckResult]) -> None:
    run = change.run
    failed = [result for result in results if result.status == "failed"]
    broken = next((result for result in failed if result.source == "setup"), None)
    if broken and not broken.refused:
        change.emit(ev.RunHeld(Hold("trouble", _about_setup(run, broken), broken.output)))
        return
    for_now = run.allow_failing and not run.known_failures
    tolerated = tuple(r.command for r in failed if for_now or r.command in run.tolerated)
    expected = run.allow_failing or run.known_failures or run.origin.red_at_start
    questions = [
        _about_check(change, result)
        for result in failed
        if result is broken or _needs_an_answer(run, result, expected=bool(expected))
    ]
    if run.interactive and not broken:
        questions = [*_optional_questions(run, results), *questions]
    landed = landed_before(run)
    if any(run.interactive or repeats.needs_asking(run, task) for task in landed):
        named = (f"Task {task.spec.id}: {task.spec.shell or task.spec.title}" for task in landed)
        questions.insert(0, Question("landed", "landed", detail="\n".join(named)))
    if hidden := hidden_steps(run):
        questions.insert(0, Question("hidden-steps", "hidden-steps", detail="\n".join(hidden)))
    if questions:
        reason = "The run has questions before it starts."
        change.emit(ev.RunHeld(Hold("questions", reason, questions=tuple(questions))))
    else:
        excused = (r for r in failed if run.known_failures or r.command in tolerated)
        failures = {result.command: result.failures for result in excused}
        _leave_out_landed(change)
        change.emit(ev.StartChosen(again=False, tolerated=tolerated, failures=failures))


def _needs_an_answer(run: Run, failed: CheckResult, *, expected: bool) -> bool:
    """A failure that the sandbox causes is not one that the user has said to expect."""
    if failed.command in run.tolerated:
        return False
    return not expected or bool(failed.refused and _id_of(failed) not in run.answered)


def may_grant(run: Run, optional: CheckResult) -> bool:
    """Whether to ask about a linter that the sandbox stopped, and not simply leave it out."""
    is_open = run.interactive and _id_of(optional) not in run.answered
    return bool(optional.refused) and optional.source != "setup" and is_open


def _id_of(failed: CheckResult) -> str:
    return f"{'sandbox' if failed.refused else 'check'}:{failed.command}"


def _about_setup(run: Run, failed: CheckResult) -> str:
    if failed.cause:
        return describe_failure(failed)
    if run.settings.get("setup") is None:
        advice = "planrun detected that command. To use others, set `setup` in planrun.toml."
    else:
        advice = "It is from your `setup` setting, and ran on your last commit, in a lane."
    return f"{describe_failure(failed)} {advice}"


def _about_check(change: Change, failed: CheckResult) -> Question:
    run, command = change.run, failed.command
    # A test's name can hold its parameters.
    tests = change.mask("\n".join(each for each in failed.failures if each != command))
    detected = run.policy.checks is None and command in run.detected
    facts = (failed.output, failed.cause, tuple(tests.splitlines()), detected)
    if not failed.refused:
        return Question(_id_of(failed), "failing-check", command, *facts)
    choices = ["grant"] if failed.refused.write or failed.refused.read else []
    choices += [] if run.policy.requires_sandbox else ["unconfine"]
    choices += ["retry"] if failed.source == "setup" else CHOICES["failing-check"]
    refused = replace(failed, output="", failures=())
    return Question(_id_of(failed), "sandbox", command, *facts, refused, tuple(choices))


def choices_of(question: Question) -> tuple[str, ...]:
    return question.choices or CHOICES[question.kind]


def hidden_steps(run: Run) -> list[str]:
    """Where the plan may hold work that the run does not see, unless the user has let that be."""
    if "hidden-steps" in run.answered or not (run.to_do and run.origin.has_a_written_plan):
        return []
    if run.reading == LITERAL:
        return []
    plan = parse(run.user_text, run.reading)
    found = (each for each in plan.diagnostics if each.code == "hidden-steps")
    return [f"{run.origin.plan}:{each.span.line + 1}: {each.message}" for each in found]


def landed_before(run: Run) -> list[TaskRun]:
    """The tasks that this run would repeat unasked, though their work has landed."""
    return [task for task in repeats.unasked(run) if run.wants(task)]


def _leave_out_landed(change: Change, but: Sequence[str] = ()) -> None:
    """Nobody was asked about those that the run does not want yet, and it may be widened later."""
    for task in repeats.unasked(change.run):
        if task.key not in but and repeats.needs_asking(change.run, task):
            change.emit(ev.TaskMoved(task.key, Phase.TICKED))


def _optional_questions(run: Run, results: Sequence[CheckResult]) -> list[Question]:
    """The questions that have a safe default, and so are asked only if a person is there."""
    agent_tasks = [task for task in run.to_do if task.spec.kind == "agent"]
    unchecked = all(result.status == "empty" for result in results) and any(
        not stated.will_be_checked(run, task) and task.role not in READ_ONLY_ROLES
        for task in agent_tasks
    )
    steps = "\n".join(f"Task {task.spec.id}: {task.spec.shell}" for task in repeated(run))
    outside = "\n".join(
        f"Task {task.spec.id} {task.spec.outside_effect}: {task.spec.title}"
        for task in outside_effects.ungated(run)
    )
    backend = run.sandboxes[-1].backend if run.sandboxes else None
    in_checkout = any(map(run.in_checkout, agent_tasks))
    approval = Question("approval-mode", "approval-mode", backend or "", in_checkout=in_checkout)
    applies = [
        (outside, Question("outside-effects", "outside-effects", detail=outside)),
        (steps, Question("repeat", "repeat", detail=steps)),
        (run.dirty, Question("dirty", "dirty", detail="\n".join(run.dirty))),
        (unchecked, Question("no-check", "no-check")),
        (agent_tasks and run.policy.ask_approval_mode, approval),
    ]
    return [question for holds, question in applies if holds and question.id not in run.answered]


def repeated(run: Run) -> list[TaskRun]:
    """The shell steps that ran in a cancelled run, and that this one runs too."""
    tasks = (run.tasks[key] for key in run.origin.repeats)
    return [task for task in tasks if task.attempts or run.has_to_do(task)]


def on_answer(change: Change, request: Answer, by: str) -> None:
    run = change.run
    if run.hold is None or run.hold.kind != "questions":
        raise Refusal("The run has no open question.")
    chosen: dict[str, list[str]] = {}
    unanswered = False
    for question in run.hold.questions:
        reply = request.replies.get(question.id)
        if reply is None:
            unanswered |= question.kind in _WAITING
            continue
        if reply.choice not in choices_of(question):
            options = ", ".join(choices_of(question))
            raise Refusal(f"`{reply.choice}` does not answer `{question.id}`. Use: {options}.")
        if reply.choice == "give" and not reply.text.strip():
            raise Refusal("Give the command that checks the work, or go on unchecked.")
        chosen.setdefault(reply.choice, []).append(reply.text.strip() or question.about)
    if unanswered and not chosen:
        return
    for task in repeated(run) if "skip" in chosen else ():
        reason = "It ran in a cancelled run, whose changes to files did not land."
        change.emit(ev.TaskMoved(task.key, Phase.SKIPPED, reason, by))
    landed = tuple(task.key for task in landed_before(run))
    for key in landed if "tick" in chosen else ():
        change.emit(ev.TaskMoved(key, Phase.TICKED))
    # A check that may fail is run again too, to learn all of its failures by name.
    again = unanswered or not _START_AGAIN.isdisjoint(chosen)
    if not again:
        _leave_out_landed(change, but=landed if "rerun" in chosen else ())
    # These come again after a mend, which may be uncommitted, or may bring more tasks to light.
    reopened = {"dirty": "retry" in chosen, "outside-effects": "mended" in chosen}
    reopened["hidden-steps"] = "as-read" not in chosen
    reopened["sandbox"] = chosen.keys().isdisjoint(("allow", "known"))
    asked = (q.id for q in run.hold.questions if not reopened.get(q.kind))
    offers_gates = any(q.kind == "outside-effects" for q in run.hold.questions)
    change.emit(
        ev.StartChosen(
            again=again,
            interactive=run.interactive,
            include_changes="include" in chosen,
            tolerated=tuple(chosen.get("allow", ())),
            dropped=tuple(chosen.get("drop", ())),
            added=tuple(chosen.get("give", ())),
            answered=tuple(asked),
            known_failures="known" in chosen,
            unchecked="unchecked" in chosen,
            repeated=landed if "rerun" in chosen else (),
            reticked=landed if "tick" in chosen else (),
            gate_outside_effects=offers_gates and "ungated" not in chosen,
        )
    )
