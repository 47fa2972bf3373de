"""Copies of the checklists that were replaced or deleted while a chat may have needed them."""

from hashlib import sha256
from pathlib import Path

from planrun.store.atomic_write import write_atomically
from planrun.store.chat.checklist.markdown import as_markdown
from planrun.store.chat.checklist.model import Checklist
from planrun.store.chat.folders import located, make_ignored

_MARKS = {"completed": "x", "in_progress": "-"}


def keep(root: Path, stem: str, checklist: Checklist) -> Path:
    """`stem` is the name of the conversation's file, without `.md`."""
    boxes = (f"- [{_MARKS.get(state, ' ')}] {as_markdown(text)}" for text, state in checklist.steps)
    data = "\n".join([f"# {as_markdown(checklist.title)}", "", *boxes, ""]).encode(errors="replace")
    path = located(root, "planner", "displaced", stem, f"{sha256(data).hexdigest()[:16]}.md")
    make_ignored(located(root, "planner"))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)
    return path


def has_any(root: Path, stem: str) -> bool:
    return located(root, "planner", "displaced", stem).exists()
