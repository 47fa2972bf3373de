"""The result of reading the front matter."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from planrun.plan.model import Diagnostic, Span

if TYPE_CHECKING:
    from planrun.plan.front_matter.yaml_tree import YamlTree


@dataclass(slots=True)
class FrontMatter:
    tree: YamlTree | None = None
    ours: bool = False
    """Whether it has a `planrun:` key, readable or not."""
    settings: dict[str, object] | None = None
    reading: str | None = None
    """The value of `reading`, which is the parser's and so is not among `settings`."""
    spans: dict[tuple[str, ...], Span] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
