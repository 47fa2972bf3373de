"""Questions at a terminal."""

import sys
from collections.abc import Sequence

import typer

from planrun.engine.messages.requests import Reply
from planrun.service.text import last_lines, plain
from planrun.service.view_types import Input, QuestionView


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose(message: str, titles: Sequence[str]) -> int:
    """There is no default, so a stray Enter approves nothing. A unique prefix will do."""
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


def show_detail(detail: str) -> None:
    for line in last_lines(detail, 30).splitlines():
        typer.echo(f"    {line}")


def ask_questions(questions: Sequence[QuestionView]) -> dict[str, Reply]:
    replies = {}
    for question in questions:
        typer.echo(f"\n{question.message}")
        show_detail(question.detail)
        choice = question.choices[choose("What now?", [c.title for c in question.choices])]
        replies[question.id] = Reply(choice.id, text_for(choice.input))
    return replies
