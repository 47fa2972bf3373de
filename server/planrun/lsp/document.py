"""One version of an open Markdown file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from planrun.plan.lines import split_lines
from planrun.plan.model import Plan
from planrun.plan.parse import parse


@dataclass
class Document:
    uri: str
    path: Path
    text: str
    version: int | None
    """None for a plan that is read from disk, since the editor does not have it open."""

    @cached_property
    def plan(self) -> Plan:
        return parse(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)
