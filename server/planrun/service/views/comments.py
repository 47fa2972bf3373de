"""The user's comments, each with what became of it."""

from collections.abc import Iterator, Sequence

from planrun.engine.messages.conversation import Comment
from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run, TaskRun
from planrun.service.text import plain
from planrun.service.view_types import Action, CommentView, Prompt, TaskView


def comment_views(run: Run, views: Sequence[TaskView]) -> Iterator[CommentView]:
    by_key = {view.key: view for view in views} if run.comments else {}
    for comment in run.comments:
        at = plain(str(comment.place)) if comment.place else None
        text, by = plain(comment.text), plain(comment.by)
        view = CommentView(comment.id, text, by, at, "unsent", None, "not sent", "")
        if comment.sent_to is None:
            yield view
            continue
        task, shown = run.tasks[comment.sent_to], by_key[comment.sent_to]
        view = view._replace(task=shown.id)
        if task.verdict:
            outcome = f"task {shown.id} {_what_changed(task, comment)}; {shown.claim}"
            yield view._replace(state="done", outcome=outcome, reply=plain(_reply(task, comment)))
        elif task.settled or task.phase is Phase.FAILED or run.cancelled:
            how = (
                "cancelled" if run.cancelled else "rolled back" if task.rolled_back else shown.label
            )
            yield view._replace(state="not_done", outcome=f"not done: task {shown.id}, {how}")
        else:
            yield view._replace(state="sent", outcome=f"with task {shown.id}, {shown.label}")


def _what_changed(task: TaskRun, comment: Comment) -> str:
    if (
        not (task.candidate and task.candidate.digest)
        or comment.id in task.candidate.comments_ignored
    ):
        return "changed nothing"
    commit = (task.commit or "")[:7]
    if comment.place is None:
        return f"made commit {commit}"
    is_touched = comment.id in task.candidate.comments_met
    return f"changed {'this file' if is_touched else 'only other files'} in {commit}"


def _reply(task: TaskRun, comment: Comment) -> str:
    if task.report is None:
        return ""
    replies = (each.reply for each in task.report.comments if each.id == comment.id)
    return next(replies, "") or task.report.summary


def send_action(run: Run) -> Action:
    count = len(run.unsent_comments)
    return Action("resume", "Send the comment" if count == 1 else "Send the comments")


def comments_prompt(run: Run) -> Prompt | None:
    """None until they hold the landing."""
    unsent = run.unsent_comments
    if not unsent or run.rest is None or run.to_do:
        return None
    what = "A comment of yours is" if len(unsent) == 1 else f"{len(unsent)} comments of yours are"
    message = f"{what} not sent, and the landing waits for that."
    # The user is the one who is writing them, so it is no news.
    return Prompt(
        f"{run.origin.id}:comments", None, message, "", (send_action(run),), from_edit=True
    )
