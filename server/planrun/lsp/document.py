"""One version of an open Markdown file."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from planrun.plan.markdown.lines import split_lines
from planrun.plan.model import Plan
from planrun.plan.parse import Parsed, Parser
from planrun.plan.structure import Skeleton


@dataclass
class Document:
    uri: str
    path: Path
    text: str
    version: int | None
    """None for a plan that is read from disk, since the editor does not have it open."""
    parser: Parser = field(default_factory=Parser, compare=False, repr=False)
    """Handed on from version to version by `dataclasses.replace`."""

    @cached_property
    def parsed(self) -> Parsed:
        return self.parser.parse(self.text)

    @property
    def skeleton(self) -> Skeleton:
        """Ready in well under half the time."""
        return self.parser.skeleton(self.text)

    @property
    def plan(self) -> Plan:
        return self.parsed.plan

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def line(self, number: int) -> str:
        """Empty past the end."""
        return self.lines[number] if number < len(self.lines) else ""
