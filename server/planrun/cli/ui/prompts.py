"""Questions at a terminal."""

import sys
from collections.abc import Sequence

import typer

from planrun import service
from planrun.service import Input, Prompt, QuestionView, last_lines, plain


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose(message: str, titles: Sequence[str]) -> int:
    """Asks for one of `titles`, by number or prefix. A stray Enter chooses nothing."""
    typer.echo(plain(message))
    for number, title in enumerate(titles, 1):
        typer.echo(f"  {number}. {plain(title)}")
    while True:
        said = str(typer.prompt("Your choice")).strip().lower()
        said = {"y": "approve", "yes": "approve", "n": "reject", "no": "reject"}.get(said, said)
        matches = [
            index
            for index, title in enumerate(titles)
            if said == str(index + 1) or (not said.isdigit() and title.lower().startswith(said))
        ]
        if len(matches) == 1:
            return matches[0]
        typer.echo(f"Type a number from 1 to {len(titles)}.")


def text_for(wanted: Input | None) -> str:
    if wanted is None:
        return ""
    default = None if wanted.required else ""
    return str(typer.prompt(wanted.prompt, default=default, show_default=False))


def show(message: str, detail: str, *, whole: bool = False) -> None:
    """A command's further lines are indented, so that none can pass for planrun's own words."""
    typer.echo(message.replace("⏎\n", "⏎\n    "))
    for line in (detail if whole else last_lines(detail, 30)).splitlines():
        typer.echo(f"    {line}")


def show_prompt(prompt: Prompt) -> None:
    to_approve = any(action.verb == "approve" for action in prompt.actions)
    show(prompt.message, prompt.detail, whole=to_approve)


def agrees_to(confirmation: "service.Confirmation") -> bool:
    show(confirmation.question, confirmation.detail, whole=True)
    return typer.confirm("Go ahead?")


def ask_questions(questions: Sequence[QuestionView]) -> dict[str, service.Reply]:
    replies = {}
    for question in questions:
        show(f"\n{question.message}", question.detail)
        choice = question.choices[choose("What now?", [c.title for c in question.choices])]
        replies[question.id] = service.Reply(choice.id, text_for(choice.input))
    return replies
