"""A person's comments on unlanded work. They gather, and are sent to a developer together."""

from planrun.engine.messages import events as ev
from planrun.engine.messages.conversation import Comment
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.requests import AddComment, Refusal
from planrun.engine.messages.values import READ_ONLY_ROLES, TaskEntry
from planrun.engine.rules import checkout, doubts
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec


def why_no_comments(run: Run) -> str | None:
    """None if a person may comment on the run."""
    if run.ended or run.cancelled:
        return "The run has ended, so it takes no comment. Add a task to the plan, and run that."
    if not kind_of(run).commits:
        return "This run writes a plan. Reject its draft, and say what is wrong with it."
    if run.stage is not Stage.WORK:
        return "The run has done no work yet. To tell its workers something, give an instruction."
    if checkout.lands_as_it_goes(run) and not run.policy.has_developer:
        return "No agent is set up for comments. The run works in your checkout, so mend it there."
    return None


def add(change: Change, request: AddComment, by: str) -> None:
    run, text = change.run, request.text.strip()
    if reason := why_no_comments(run):
        raise Refusal(reason)
    if not text:
        raise Refusal("The comment is empty. Say what should change.")
    task = run.tasks[request.task] if request.task else None
    if task and task.spec.kind == "shell" and task.phase is Phase.FAILED:
        raise Refusal(
            f"Task {task.spec.id} is a shell step that has failed, so no agent would take the "
            "comment up. Edit its command, or open the task and mend its work."
        )
    change.emit(
        ev.Commented(Comment(run.last_comment_id + 1, text, by, request.place, request.task))
    )


def withdraw(change: Change, number: int) -> None:
    found = next((each for each in change.run.comments if each.id == number), None)
    if found is None:
        raise Refusal(f"The run has no comment {number}.")
    if found.sent_to is not None:
        name = change.run.tasks[found.sent_to].spec.id
        raise Refusal(f"Comment {number} has gone to task {name}. Skip that, or roll it back.")
    change.emit(ev.CommentWithdrawn(number))


def send(change: Change, by: str) -> None:
    """Those on work that waits unaccepted go to its own task. The rest become one fix task."""
    run = change.run
    for key in dict.fromkeys(comment.task for comment in run.unsent_comments):
        if key is not None and _takes_its_own(run, task := run.tasks[key]):
            own = tuple(each.id for each in run.unsent_comments if each.task == key)
            change.emit(ev.CommentsSent(own, key))
            if task.phase is not Phase.PENDING:
                change.emit(ev.TaskMoved(key, Phase.PENDING, by=by))
    if rest := run.unsent_comments:
        about = (run.tasks[each.task] for each in rest if each.task is not None)
        to_come = (t for t in about if run.has_to_do(t) and not kind_of(run).only_checks(t))
        needs = tuple(dict.fromkeys(task.key for task in to_come))
        spec = TaskSpec(kind_of(run).next_fix_id, _title(rest), text=_brief(run))
        entry = TaskEntry(f"+{spec.id}", spec, needs, mends="comments")
        fix_tasks.add_entry(change, entry, "Your comments need a developer.")
        change.emit(ev.CommentsSent(tuple(each.id for each in rest), entry.key))


def _takes_its_own(run: Run, task: TaskRun) -> bool:
    waits = task.phase in (Phase.PENDING, Phase.FAILED) or task.gate is not None
    writes = task.spec.kind == "agent" and task.role not in READ_ONLY_ROLES
    return waits and writes and run.has_to_do(task) and not kind_of(run).only_checks(task)


def _title(comments: list[Comment]) -> str:
    files = {comment.place.file if comment.place else "" for comment in comments}
    where = f" on {min(files)}" if len(files) == 1 and all(files) else ""
    return f"Address the {'comment' if len(comments) == 1 else 'comments'}{where}"


def _brief(run: Run) -> str:
    text = "The user has read the run's work, and commented on it. Do what each comment asks."
    held = [f"- Task {task.spec.id}: {caveat.text}" for task, caveat in doubts.open_doubts(run)]
    lead = "These doubts hold the landing, and the comments may be about them:"
    return "\n\n".join([text, lead, "\n".join(held)]) if held else text
