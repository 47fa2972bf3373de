"""Questions at a terminal."""

import sys
from collections.abc import Sequence

import typer

from planrun import service
from planrun.service import Input, QuestionView, last_lines, plain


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


def show(message: str, detail: str) -> None:
    typer.echo(message)
    for line in last_lines(detail, 30).splitlines():
        typer.echo(f"    {line}")


def ask_questions(questions: Sequence[QuestionView]) -> dict[str, service.Reply]:
    replies = {}
    for question in questions:
        show(f"\n{question.message}", question.detail)
        choice = question.choices[choose("What now?", [c.title for c in question.choices])]
        replies[question.id] = service.Reply(choice.id, text_for(choice.input))
    return replies
