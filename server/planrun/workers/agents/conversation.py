"""A person's replies and comments, in the words that an agent is given."""

from collections.abc import Iterable

from planrun.engine.messages.conversation import Comment, Exchange
from planrun.plan.markdown.fences import fenced


def exchanges_text(exchanges: Iterable[Exchange]) -> str:
    parts = []
    for each in exchanges:
        offered = f" (options: {'; '.join(each.options)})" if each.options else ""
        reply = each.reply or "None was given. Decide it yourself, and say what you chose."
        parts.append(f"Question: {each.question}{offered}\nThe user's reply: {reply}")
    return "\n\n".join(parts)


def comments_text(comments: Iterable[Comment]) -> str:
    parts = []
    for each in comments:
        lead = f"Comment {each.id}:"
        if place := each.place:
            line = fenced(place.quote, "text")
            lead = f"Comment {each.id}, on {place}, which then read:\n\n{line}"
        parts.append(f"{lead}\n\n{each.text}")
    return "\n\n".join(parts)
