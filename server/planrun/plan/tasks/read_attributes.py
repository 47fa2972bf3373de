"""Reads one task's attributes, and reports those that are misplaced or malformed."""

from difflib import get_close_matches
from typing import Any

from planrun.plan.attributes.depends_on import read_references
from planrun.plan.attributes.files import list_below, owned_paths, paths_in
from planrun.plan.attributes.misspellings import check_unknown
from planrun.plan.attributes.syntax import AttributeValues, LabelledLine, read_labelled
from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.inline import as_code
from planrun.plan.model import Diagnostic, Edit, Fix, Severity, Span


def read_attributes(document: Document, task: TaskOutline) -> AttributeValues:
    return _AttributeReader(document, task).read()


class _AttributeReader:
    def __init__(self, document: Document, task: TaskOutline) -> None:
        self.document = document
        self.task = task
        self.found = AttributeValues()
        self.at_head = True
        self.line = task.title_end
        """The last line read; a value can take more than one."""

    def read(self) -> AttributeValues:
        document = self.document
        in_opening_paragraph = self.task.item is not None
        while self.line < self.task.end_line:
            self.line += 1
            kind = document.kinds[self.line]
            if kind is not LineKind.TEXT or self.line in document.item_at:
                in_opening_paragraph = False
            if kind in (LineKind.BLANK, LineKind.HTML):
                continue
            label = read_labelled(document, self.line)
            if label and self._take(label):
                if self.at_head and self.found.first is None:
                    self.found.first = (label.line, label.prefix)
                self.found.marks_a_plan |= _marks_a_plan(label)
            elif not in_opening_paragraph:
                self.at_head = False
        return self.found

    def _take(self, label: LabelledLine) -> bool:
        """Whether the line was meant as an attribute, rightly written or not."""
        name = label.name
        if self.task.inferred and not _is_plainly_an_attribute(label):
            return False
        if name is None:
            if diagnostic := check_unknown(label, self.at_head):
                self.found.diagnostics.append(diagnostic)
            return diagnostic is not None
        if name == "files":
            self._keep(name, label, self._files(label))
            return True
        if name == "dependsOn":
            return self._dependencies(label)
        row = ATTRIBUTES[name]
        value = self._fenced(label) or row.grammar.read(label.value)
        if not self.at_head and not row.anywhere:
            if value is not None and (name != "skip" or label.key.islower()):
                self.found.misplaced.append(label)
            return False
        if value is None:
            return self._malformed(name, label)
        if not row.repeats and name in self.found.values:
            message = f"This task already has `{name}:`. Keep only one of them."
            self._report(label.key_span, "error", "duplicate-attribute", message)
            return True
        self._keep(name, label, value if isinstance(value, list) else [value])
        return True

    def _keep(self, name: str, label: LabelledLine, values: list[Any]) -> None:
        self.found.values.setdefault(name, []).extend(values)
        self.found.spans.setdefault(name, label.value_span if label.value else label.key_span)
        self.found.lines.setdefault(name, []).append(label.line)

    def _files(self, label: LabelledLine) -> list[str]:
        if label.value:
            return paths_in(label.value)
        entries, self.line = list_below(self.document, label, self.task.end_line)
        return [path for entry in entries for path in owned_paths(entry)]

    def _dependencies(self, label: LabelledLine) -> bool:
        references = read_references(label)
        if references is not None:
            self._keep("dependsOn", label, [references])
        elif " " in label.key:
            return False
        else:
            message = f"`dependsOn:` takes {ATTRIBUTES['dependsOn'].grammar.expected}."
            span = label.value_span if label.value else label.key_span
            self._report(span, "error", "bad-attribute", message)
        return True

    def _fenced(self, label: LabelledLine) -> list[str] | None:
        if label.value or not _takes_command(label):
            return None
        below = self.document.next_filled(label.line, self.task.end_line)
        fence = None if below is None else self.document.fences.get(below)
        if fence is None or not fence.closed or fence.end_line > self.task.end_line:
            return None
        self.line = fence.end_line
        command = self.document.code(fence).strip("\n")
        return [command] if command.strip() else None

    def _malformed(self, name: str, label: LabelledLine) -> bool:
        grammar = ATTRIBUTES[name].grammar
        span = label.value_span if label.value else label.key_span
        message = f"`{name}:` takes {grammar.expected}."
        if not label.value and not self.at_head:
            return False
        severity: Severity = "warning"
        if name == "confirm":
            self._keep(name, label, ["yes"])
            message += " As it stands, the run asks before this task."
        elif not label.is_sentence:
            severity = "error"
        elif self.at_head and (grammar.is_command or name == "risk"):
            message += " As it stands, the line is read as prose."
        else:
            return False
        self._report(span, severity, "bad-attribute", message, *_value_fixes(name, label))
        return True

    def _report(self, span: Span, severity: Severity, code: str, message: str, *fixes: Fix) -> None:
        self.found.diagnostics.append(Diagnostic(span, severity, code, message, fixes))


def _is_plainly_an_attribute(label: LabelledLine) -> bool:
    """Whether it is one even in prose that was not written for planrun."""
    if label.name == "risk":
        return ATTRIBUTES["risk"].grammar.read(label.value) is not None
    return label.name == "files" or (label.key[0].islower() and " " not in label.key)


def _takes_command(label: LabelledLine) -> bool:
    return label.name is not None and ATTRIBUTES[label.name].grammar.is_command


def _marks_a_plan(label: LabelledLine) -> bool:
    if _takes_command(label) and label.value.startswith("`"):
        return True
    as_documented = label.key[0].islower() and " " not in label.key
    # Skip writes its line into any list, so that one says nothing of the author's intent.
    return label.key == "DependsOn" or (as_documented and label.name not in (None, "skip"))


def _value_fixes(name: str, label: LabelledLine) -> tuple[Fix, ...]:
    grammar = ATTRIBUTES[name].grammar
    if grammar.is_command and label.value and "`" not in label.value:
        edit = Edit(label.value_span, as_code(label.value))
        return (Fix("Put the command in backticks", (edit,)),)
    choices = grammar.samples if grammar.is_choice else ()
    near = get_close_matches(label.value[:20].lower(), choices, n=1)
    return tuple(Fix(f"Change to `{word}`", (Edit(label.value_span, word),)) for word in near)
