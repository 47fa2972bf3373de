"""Reads the settings from the YAML, within size limits, and reports what is wrong."""

import re

import yaml

from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.front_matter.yaml_tree import YamlTree
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Severity

_MAX_CHARACTERS = 100_000
_MAX_VALUES = 10_000
_MAX_DEPTH = 20
_OUR_KEY = late_regex(r"""[ \t{]*+["']?planrun["']?[ \t]*+:""")
_TODOS = late_regex(r"^todos:[ \t]*+\n\s*+-", re.MULTILINE)
_NEEDS_QUOTES = "This is not valid YAML, so other tools may refuse it. Put the text in quotes."


class FrontMatterReader:
    def __init__(self, document: Document, body: range) -> None:
        self.document = document
        lines = document.lines[body.start : body.stop]
        self.tree = YamlTree(document, body)
        self.found = FrontMatter(ours=any(_OUR_KEY.match(line) for line in lines))
        self.values_left = _MAX_VALUES

    def read(self) -> FrontMatter:
        try:
            self._load()
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            self._refuse(error.problem or "it is not valid YAML", mark.index if mark else 0)
        except RecursionError:
            self._refuse("it is nested too deep", 0)
        except Exception as error:  # PyYAML lets through what `int` or `date` raise on a bad value.
            self._refuse(str(error).partition("\n")[0], 0)
        return self.found

    def _load(self) -> None:
        if len(self.tree.source) > _MAX_CHARACTERS:
            raise ValueError(f"it is over the limit of {_MAX_CHARACTERS:,} characters")
        if forgiven := self.tree.compose():
            self._report(forgiven, "warning", _NEEDS_QUOTES)
        self.found.tree = self.tree
        root = self.tree.root
        pairs = root.value if isinstance(root, yaml.MappingNode) else []
        ours = [(key, value) for key, value in pairs if key.value == "planrun"]
        self.found.ours = bool(ours)
        if not ours:
            return
        key, node = ours[-1]
        if len(ours) > 1:
            raise _problem("`planrun` is given twice", key)
        self.found.spans[()] = self.tree.span_of(key, with_quotes=True)
        self._survey(node, (), 0)
        settings = yaml.SafeLoader("").construct_document(node)
        if settings is not None and not isinstance(settings, dict):
            raise _problem("`planrun:` takes `key: value` lines, indented under it", key)
        self.found.settings = settings or {}
        if "reading" in self.found.settings:
            self.found.reading = str(self.found.settings.pop("reading"))

    def _survey(self, node: yaml.Node, path: tuple[str, ...], depth: int) -> None:
        """Records where the keys stand, and enforces the limits with aliases expanded."""
        self.values_left -= 1
        if self.values_left < 0 or depth > _MAX_DEPTH:
            limit = f"{_MAX_VALUES:,} values or {_MAX_DEPTH} levels"
            raise _problem(f"the settings expand past the limit of {limit}", node)
        if isinstance(node, yaml.SequenceNode):
            for child in node.value:
                self._survey(child, path, depth + 1)
        elif isinstance(node, yaml.MappingNode):
            seen: set[str] = set()
            for key, child in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise _problem("a setting's name must be a word", key)
                if key.value in seen:
                    raise _problem(f"`{key.value}` is given twice", key)
                seen.add(key.value)
                if key.value != "<<":
                    key.tag = "tag:yaml.org,2002:str"
                self.found.spans[(*path, key.value)] = self.tree.span_of(key, with_quotes=True)
                self._survey(child, (*path, key.value), depth + 1)
        elif path == ("review",) and node.value == "off":
            # YAML 1.1 reads this documented value as False.
            node.tag = "tag:yaml.org,2002:str"

    def _refuse(self, problem: str, offset: int) -> None:
        ours = self.found.ours
        lost = "settings" if ours else "todos" if _TODOS.search(self.tree.source) else None
        effect = f"Mend it, or its {lost} would be lost." if lost else "It is ignored until mended."
        message = f"The front matter cannot be read: {problem}. {effect}"
        self._report(offset, "error" if lost else "warning", message)

    def _report(self, offset: int, severity: Severity, message: str) -> None:
        span = self.document.span(self.tree.span(offset, offset).line)
        self.found.diagnostics.append(Diagnostic(span, severity, "bad-front-matter", message))


def _problem(text: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=text, problem_mark=node.start_mark)
