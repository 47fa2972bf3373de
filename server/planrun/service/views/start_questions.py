"""The wording of the questions that a run asks before any work."""

from planrun.engine.messages.values import Question
from planrun.service.text import one_line, plain
from planrun.service.view_types import Choice, Input, QuestionView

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
        ),
    ),
    "no-check": (
        "No check was found, so nothing would test the agent's work.",
        (
            Choice("give", "Give a check", Input("A command that must exit 0", required=True)),
            Choice("unchecked", "Go on unchecked"),
        ),
    ),
    "approval-mode": (
        "This is the first agent run in this repository.",
        (
            Choice("ask", "Ask me about commands"),
            Choice("unattended", "Run unattended: allow all but what `deny` lists"),
        ),
    ),
}


def question_view(question: Question) -> QuestionView:
    message, choices = _WORDING[question.kind]
    return QuestionView(
        question.id, message.format(about=one_line(question.about)), plain(question.detail), choices
    )
