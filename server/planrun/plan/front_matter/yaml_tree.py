"""The front matter as YAML nodes, and where each stands in the file."""

import re
from bisect import bisect_right
from itertools import accumulate

import yaml

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Span

# Models write sentences after these keys with no quotes, colons and backticks included.
_SENTENCE = late_regex(
    r"""^( *+(?:- ++)?(?:name|overview|content): ++)([^\s"'|>].*+)""", re.MULTILINE
)
_QUOTES = ("'", '"')


class YamlTree:
    def __init__(self, document: Document, body: range) -> None:
        lines = document.lines[body.start : body.stop]
        self.source = "\n".join(lines)
        self.root: yaml.Node = yaml.ScalarNode("", "")
        self._document = document
        self._first = body.start
        self._starts = list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))

    def compose(self) -> int | None:
        """Parses into `root`. Returns the offset of a missing quote; other mistakes raise."""
        try:
            self.root = yaml.compose(self.source, yaml.SafeLoader) or self.root
        except yaml.MarkedYAMLError as error:
            masked = _SENTENCE.sub(lambda found: found[1] + "x" * len(found[2]), self.source)
            if masked == self.source:
                raise
            self.root = yaml.compose(masked, yaml.SafeLoader) or self.root
            return max(1, error.problem_mark.index if error.problem_mark else 0)
        return None

    def text_of(self, node: yaml.Node) -> str:
        """A scalar's text; empty for any other node."""
        if not isinstance(node, yaml.ScalarNode):
            return ""
        if node.style:
            return str(node.value).strip()
        # From the source, since the node may hold the mask.
        start, end = node.start_mark.index, node.end_mark.index
        if self.source[start : start + 1] in ("&", "!"):
            return str(node.value)
        return " ".join(self.source[start:end].split())

    def span(self, start: int, end: int) -> Span:
        """The span of two offsets, cut at the line's end. YAML's own line numbers can differ."""
        index = bisect_right(self._starts, start) - 1
        line, offset = self._first + index, self._starts[index]
        length = len(self._document.lines[line])
        return self._document.span(line, start - offset, min(end - offset, length))

    def span_of(self, node: yaml.Node, with_quotes: bool = False) -> Span:
        inset = not with_quotes and isinstance(node, yaml.ScalarNode) and node.style in _QUOTES
        return self.span(node.start_mark.index + inset, node.end_mark.index - inset)

    def last_line(self, node: yaml.Node) -> int:
        # The end of a block lies at whatever follows it, so its last child is asked instead.
        while isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
            child = node.value[-1]
            if isinstance(child, tuple):
                key, value = child
                # A value that is missing, or is an alias, does not stand after its key.
                follows = value.value and value.start_mark.index > key.start_mark.index
                child = value if follows else key
            if child.start_mark.index <= node.start_mark.index:
                break
            node = child
        end = max(node.start_mark.index, node.end_mark.index - 1)
        return self.span(end, end).line
