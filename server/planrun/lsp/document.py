"""One version of a Markdown file."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from planrun.plan.markdown.lines import split_lines
from planrun.plan.model import Plan
from planrun.plan.parse import Parsed, Parser, Skeleton


@dataclass(frozen=True)
class FileText:
    uri: str
    path: Path
    text: str
    version: int | None
    """None for a file that is read from disk, since the editor does not have it open."""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def line(self, number: int) -> str:
        """The line with that number, or an empty one past the end."""
        return self.lines[number] if number < len(self.lines) else ""


@dataclass(frozen=True)
class PlanText(FileText):
    """A text that is parsed already, so any thread may read it."""

    plan: Plan

    @classmethod
    def on_disk(cls, path: Path, plan: Plan) -> Self:
        return cls(path.as_uri(), path, plan.text, None, plan)


@dataclass(frozen=True)
class EditorText(FileText):
    """A text that is parsed on demand. Its versions share a parser, so it stays on the loop."""

    parser: Parser = field(default_factory=Parser, compare=False, repr=False)

    @cached_property
    def parsed(self) -> Parsed:
        return self.parser.parse(self.text)

    @property
    def skeleton(self) -> Skeleton:
        """Where the tasks are. This takes under half the time of a full parse."""
        return self.parser.skeleton(self.text)

    @cached_property
    def snapshot(self) -> PlanText:
        """This version, to hand to another thread."""
        return PlanText(self.uri, self.path, self.text, self.version, self.parsed.plan)
