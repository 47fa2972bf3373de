"""What a run asks of a person, and the answers: permission requests, and questions at the start."""

import re
from pathlib import Path

from planrun.engine.messages.values import MAIN_REVIEW, Permission, Question
from planrun.engine.scheduling import start_questions
from planrun.engine.scheduling.permissions import PATIENCE_S
from planrun.engine.state.run import Run
from planrun.service.text import one_line, plain
from planrun.service.view_types import Action, Choice, Input, Prompt, QuestionView
from planrun.store.paths import Paths

_WORDING = {
    "dirty": (
        "You have uncommitted changes, and a run starts from your last commit.",
        (Choice("without", "Run without them"), Choice("include", "Commit and include them")),
    ),
    "failing-check": (
        "The check `{about}` already fails.",
        (
            Choice("retry", "I have mended it: try again"),
            Choice("drop", "Drop this check"),
            Choice("allow", "Go on: it must pass by the finish"),
            Choice("known", "Go on: land if no other test fails"),
        ),
    ),
    "no-check": (
        "No check was found, so nothing would test the agent's work.",
        (
            Choice("give", "Give a check", Input("A command that must exit 0", required=True)),
            Choice("unchecked", "Go on unchecked"),
        ),
    ),
    "repeat": (
        "These shell steps already ran in a run that was cancelled, and may have had effects.",
        (Choice("again", "Run them again"), Choice("skip", "Skip them")),
    ),
    "approval-mode": (
        "This is the first agent run in this repository.",
        (
            Choice("ask", "Ask me about commands"),
            Choice("unattended", "Run unattended: allow all but what `deny` lists"),
        ),
    ),
}


def oldest_request(run: Run, key: str | None) -> Permission | None:
    return next((asked for asked in run.permissions.values() if asked.task == key), None)


def request_wording(asked: Permission) -> str:
    wording = "It asks to " + _without_lane(asked, asked.what, " ")
    if asked.suggestion is not None:
        verdict = "allowed" if asked.suggestion else "denied"
        return f"{wording} (to be {verdict} in {PATIENCE_S} s: {asked.suggestion_reason})"
    return wording


def request_diff(asked: Permission) -> str:
    return _without_lane(asked, asked.diff, r"(?m:^--- |^\+\+\+ )")


def _without_lane(asked: Permission, text: str, before_a_path: str) -> str:
    """Shortens the paths of an edit, which are always in the worker's own lane.

    A read may be of another lane, and a command must be shown exactly as it would run.
    """
    if asked.kind != "edit":
        return text
    # Below the pools come the repository's, the lane's number and the project's name.
    roots = "|".join(re.escape(str(pool.parent)) for pool in Paths(Path()).lane_pools)
    lane = rf"(?:{roots})/[^/\n]+/\d+/[^/\n]+/"
    return re.sub(f"({before_a_path}){lane}", r"\1", text)


def request_actions(run: Run, asked: Permission, name: str) -> tuple[Action, ...]:
    actions = [Action("approve", "Approve", name, asked.id)]
    if asked.command:
        actions.append(Action("approve", "Always allow", name, asked.id, option="always"))
    instead = Input("What should it do instead?", required=True)
    actions += [
        Action("reject", "Reject", name, asked.id),
        Action("reject", "Reject with an instruction", name, asked.id, instead),
    ]
    if asked.diff and asked.task:
        actions.append(Action("diff", "Changes", name))
    if len(run.permissions) > 1:
        everything = ",".join(run.permissions)
        title = f"Allow all {len(run.permissions)} requests"
        actions.append(Action("approve", title, subject=everything, option="all"))
    return tuple(actions)


def request_prompts(run: Run) -> list[Prompt]:
    prompts = []
    for asked in run.permissions.values():
        name = run.tasks[asked.task].spec.id if asked.task else MAIN_REVIEW
        who = f"Task {name} ({run.tasks[asked.task].spec.title})" if asked.task else "The reviewer"
        key, wording = f"{asked.id}:{asked.suggestion}", plain(request_wording(asked))
        diff, actions = plain(request_diff(asked)), request_actions(run, asked, name)
        reason = wording if asked.task else ""
        prompts.append(Prompt(key, name, f"{plain(who)}: {wording}", diff, actions, reason=reason))
    return prompts


def repeated_steps(run: Run) -> str:
    """Empty unless the run repeats shell steps of one that was cancelled."""
    if not (names := [task.spec.id for task in start_questions.repeated(run)]):
        return ""
    tasks = ", ".join(f"task {name}" for name in names)
    return f"This run repeats shell steps that already ran in a cancelled one: {tasks}."


def question_view(question: Question) -> QuestionView:
    message, choices = _WORDING[question.kind]
    message = message.format(about=one_line(question.about))
    return QuestionView(question.id, message, plain(question.detail), choices)
