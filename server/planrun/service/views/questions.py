"""What a run asks of a person, and the answers: permission requests, and questions at the start."""

import re
from collections.abc import Sequence
from pathlib import Path

from planrun.advice import Advice
from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages.requests import Refusal
from planrun.engine.messages.values import MAIN_REVIEW, CheckResult, Permission, Question
from planrun.engine.rules import outside_effects, test_names
from planrun.engine.scheduling import start_questions
from planrun.engine.scheduling.permissions import PATIENCE_S
from planrun.engine.state.run import Run, TaskRun
from planrun.service.text import one_line, plain, visible, with_breaks_marked
from planrun.service.view_types import Action, Choice, Input, Prompt, QuestionView
from planrun.service.views.sandbox import TITLES, left_open
from planrun.store.paths import Paths
from planrun.workers.process.terminal import drawn

_TESTS_NAMED = 8
_TASKS_NAMED = 8
_ON_A_FAILURE = (
    Choice("retry", "Try again"),
    Choice("drop", "Drop this check"),
    Choice("allow", "Go on: it must pass by the finish"),
    Choice("known", "Go on: land if no other test fails"),
)
_GUARDED = "The sandbox ({name}) keeps agents from changing your checkout and your other files."
_GUARDED_BUT_FOR_THE_CHECKOUT = (
    "This run has agents work in your checkout, where they can change or delete any file, and "
    "its git history. The sandbox ({name}) keeps them from changing your other files."
)
_STILL_OPEN = (
    "The network stays open, so an agent can still send out what it can read, and use the tokens "
    "in your environment and the services on this machine."
)
_WORDING: dict[str, tuple[str, tuple[Choice, ...]]] = {
    "dirty": (
        "You have uncommitted changes, and a run starts from your last commit.",
        (Choice("without", "Run without them"), Choice("include", "Commit and include them")),
    ),
    "failing-check": ("The check `{about}` fails before any work.", _ON_A_FAILURE),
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
    "landed": (
        "These tasks already ran and landed, and are not ticked.",
        (Choice("tick", "Tick them again"), Choice("rerun", "Run them again")),
    ),
    "approval-mode": (
        "This is the first agent run in this repository.",
        (
            Choice("ask", "Ask me about commands"),
            Choice("unattended", "Run unattended: allow all but what `deny` lists"),
        ),
    ),
    "sandbox": (
        "`{about}` fails in the sandbox, before any work.",
        (
            Choice("grant", "In this repository, let agents and checks {allowed}"),
            Choice("unconfine", "Run {what} outside the sandbox in this repository"),
            *_ON_A_FAILURE,
        ),
    ),
    "outside-effects": (
        "These tasks act outside the repository, where no rollback reaches.",
        (Choice("gate", "Ask me before each of them"), Choice("ungated", "Go on without asking")),
    ),
    "hidden-steps": (
        "A part of the plan is hidden, so a task may be cut short or left out. Mend the plan, or "
        "put `reading: literal` under `planrun:` in its front matter to run what Markdown shows.",
        (
            Choice("mended", "I have mended the plan: look again"),
            Choice("as-read", "Go on as read"),
        ),
    ),
}


class RequestGone(Refusal):
    def __init__(self) -> None:
        super().__init__("That request has already been answered or withdrawn.")


def gate_command(task: TaskRun) -> str:
    """The command that an approval of the task's gate would run. Empty if there is none."""
    runs_it = task.gate is not None and task.gate.kind in ("before", "unknown-outcome")
    return (task.spec.shell or "") if runs_it else ""


def gate_wording(task: TaskRun) -> str:
    assert task.gate is not None
    reason = with_breaks_marked(task.gate.reason) if gate_command(task) else task.gate.reason
    return f"{reason} {task.reason}".strip()


def for_a_person(run: Run, task: TaskRun) -> str:
    """What a manual task asks, and where the work is. At a terminal, nothing else shows that."""
    lines = [task.spec.text.partition("\n")[2].strip("\n")]
    if run.head not in (run.landed, run.snapshot):
        lines.append(
            f"The work so far is on the branch {run.origin.branch}, and not in your checkout. "
            f"{Advice.TRY_THE_WORK}"
        )
    if "checkpoint:decision" in task.spec.text:
        lines.append(str(Advice.TELL_A_DECISION))
    return "\n".join(filter(None, lines))


def oldest_request(run: Run, key: str | None) -> Permission | None:
    return next((asked for asked in run.permissions.values() if asked.task == key), None)


def request_wording(asked: Permission) -> str:
    wording = f"It asks to {with_breaks_marked(request_summary(asked))}"
    if asked.suggestion is not None:
        verdict = "allowed" if asked.suggestion else "denied"
        return f"{wording} (to be {verdict} in {PATIENCE_S} s: {asked.suggestion_reason})"
    return wording


def request_summary(asked: Permission) -> str:
    return _without_lane(asked, asked.what, " ")


def request_diff(asked: Permission) -> str:
    return visible(_without_lane(asked, asked.diff, r"(?m:^--- |^\+\+\+ )"))


def request_text(asked: Permission) -> str:
    """All that an approval of the request allows."""
    verb, _, rest = visible(request_summary(asked)).partition(": ")
    return f"It asks to {verb}:\n{rest}\n\n{request_diff(asked)}".rstrip("\n")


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
    if asked.diff:
        actions.append(Action("diff", "Changes", name, asked.id))
    if len(run.permissions) > 1:
        everything = ",".join(run.permissions)
        title = f"Allow all {len(run.permissions)} requests"
        actions.append(Action("approve", title, subject=everything, option="all"))
    return tuple(actions)


def asker_of(run: Run, asked: Permission) -> tuple[str, str]:
    """The name by which commands know who asks, and that in words."""
    if asked.task is None:
        return MAIN_REVIEW, "The reviewer"
    spec = run.tasks[asked.task].spec
    return spec.id, f"Task {one_line(spec.id, 60)} ({one_line(spec.title)})"


def request_prompts(run: Run) -> list[Prompt]:
    prompts = []
    for asked in run.permissions.values():
        name, who = asker_of(run, asked)
        key, wording = f"{asked.id}:{asked.suggestion}", plain(request_wording(asked))
        diff, actions = request_diff(asked), request_actions(run, asked, name)
        reason = wording if asked.task else ""
        prompts.append(Prompt(key, name, f"{who}: {wording}", diff, actions, reason=reason))
    return prompts


def repeated_steps(run: Run) -> str:
    """Empty unless the run repeats shell steps of one that was cancelled."""
    if not (names := [task.spec.id for task in start_questions.repeated(run)]):
        return ""
    tasks = ", ".join(f"task {name}" for name in names)
    return f"This run repeats shell steps that already ran in a cancelled one: {tasks}."


def ungated_effects(run: Run, *, still_to_come: bool = False) -> str:
    """Empty unless tasks with outside effects are to run, and nobody is asked about that."""
    if run.interactive or "outside-effects" in run.answered:
        return ""
    tasks = [t for t in outside_effects.ungated(run) if not (still_to_come and t.attempts)]
    if not tasks:
        return ""
    named = [f"task {one_line(t.spec.id, 30)} {t.spec.outside_effect}" for t in tasks]
    more = f", and {len(named) - _TASKS_NAMED} more" if len(named) > _TASKS_NAMED else ""
    return (
        f"No gate holds what acts outside the repository: {', '.join(named[:_TASKS_NAMED])}{more}. "
        "To be asked first, add `confirm: yes` to such a task."
    )


def question_view(question: Question) -> QuestionView:
    message, choices = _WORDING[question.kind]
    message = message.format(about=one_line(question.about))
    detail = question.detail
    if question.kind == "failing-check":
        why = why_it_fails(question.cause, question.tests, detected=question.detected)
        message = f"{message} {why}".rstrip()
        # A check that was refused has no output but the reason.
        detail = "" if question.cause and detail.startswith(question.cause) else drawn(detail)
    elif failed := question.refused:
        why = why_it_fails(question.cause, question.tests, detected=False)
        message, detail = f"{message} {why}", drawn(detail)
        choices = _about_the_sandbox(question, failed, choices)
    elif question.kind == "approval-mode":
        message, choices = _about_approval(question, message, *choices)
    return QuestionView(question.id, message, plain(detail), choices)


def _about_the_sandbox(
    question: Question, failed: CheckResult, choices: Sequence[Choice]
) -> tuple[Choice, ...]:
    assert failed.refused
    grants = {"write": failed.refused.write, "use": failed.refused.read}
    allowed = " and ".join(f"{verb} {', '.join(paths)}" for verb, paths in grants.items() if paths)
    # An editor cuts a long choice short.
    allowed = plain(allowed.replace(f" {Path.home()}/", " ~/"))
    facts = {"allowed": allowed, "what": failed.confined_as}
    offered = (choice for choice in choices if choice.id in start_questions.choices_of(question))
    return tuple(choice._replace(title=choice.title.format_map(facts)) for choice in offered)


def _about_approval(
    question: Question, message: str, ask: Choice, unattended: Choice
) -> tuple[str, tuple[Choice, ...]]:
    guarded = _GUARDED_BUT_FOR_THE_CHECKOUT if question.in_checkout else _GUARDED
    for name in (name for name in TITLES if name == question.about):
        said = (message, guarded.format(name=TITLES[name]), _STILL_OPEN, left_open(name))
        title = "Run unattended, in the sandbox (recommended): allow all but what `deny` lists"
        return " ".join(said).rstrip(), (unattended._replace(title=title), ask)
    return f"{message} It has no sandbox. {left_open(None)}", (ask, unattended)


def why_it_fails(cause: str, tests: Sequence[str], *, detected: bool) -> str:
    """What is known of a check that fails before any work, and the ways on."""
    said = [cause]
    # Also with a cause, which need not explain them all.
    if tests:
        names = test_names.listed(tests, _TESTS_NAMED)
        said += [f"Failing: {names}.", str(Advice.GO_ON_WITH_FAILURES)]
    if detected:
        said.append(f"planrun detected this check. To use others, set `checks` in {PROJECT_FILE}.")
    return plain(" ".join(filter(None, said)))
