"""Cursor: the tasks are the `todos` of the front matter, and a `status` stands for a box."""

import yaml

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.attributes.insertion import insertion
from planrun.plan.attributes.syntax import AttributeValues
from planrun.plan.attributes.table import ATTRIBUTES, NO_REASON
from planrun.plan.dialects.outline import Entry, Outline, TaskOutline
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.front_matter.yaml_tree import YamlTree
from planrun.plan.limits import check_dependency_count
from planrun.plan.markdown.document import Document
from planrun.plan.model import Box, Diagnostic, Edit, Slot, Span

_DONE = ("completed", "complete", "done")
_CANCELLED = ("cancelled", "canceled")
_OPEN = ("pending", "in_progress", "in-progress", "error")
_DEPENDENCIES = ("dependencies", "dependson")

_Fields = dict[str, tuple[yaml.Node, yaml.Node]]


def recognise(document: Document, front_matter: FrontMatter) -> Outline | None:
    tree = front_matter.tree
    if tree is None:
        return None
    top = _fields(tree.root)
    holders = [top, *map(_fields, _list(top, "phases"))]
    # By position, since an alias would bring one entry in twice.
    entries = {node.start_mark.index: node for fields in holders for node in _list(fields, "todos")}
    tasks = []
    count = 0
    diagnostics = []
    for _, node in sorted(entries.items()):
        if task := _outline(document, tree, node):
            tasks.append(task)
            count += len(task.waits_for)
            check_dependency_count(count, task.line)
        else:
            message = "This todo is not run. Give it an `id`, a `content` and a `status`."
            diagnostics.append(Diagnostic(tree.span_of(node), "warning", "not-a-task", message))
    if not tasks:
        return None
    title, context = (_text(tree, top, key) for key in ("name", "overview"))
    return Outline("cursor", tasks, True, [], diagnostics, title, context, "todos")


def _fields(node: yaml.Node) -> _Fields:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value.lower(): (key, value) for key, value in pairs if isinstance(key.value, str)}


def _list(fields: _Fields, key: str) -> list[yaml.Node]:
    if key not in fields:
        return []
    node = fields[key][1]
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    return [node] if node.value and not node.tag.endswith(":null") else []


def _text(tree: YamlTree, fields: _Fields, key: str) -> str:
    return tree.text_of(fields[key][1]) if key in fields else ""


def _outline(document: Document, tree: YamlTree, node: yaml.Node) -> TaskOutline | None:
    fields = _fields(node)
    label, content = _text(tree, fields, "id"), _text(tree, fields, "content")
    if not label and not content:
        return None
    title = " ".join((content or label).split())
    line = tree.span_of(node).line
    last = document.last_filled(line, tree.last_line(node))
    attributes = _attributes(tree, fields)
    box, unskip = _status(tree, fields, title, attributes)
    if "skip" in fields:
        unskip.append(_removal(document, tree, node, *fields["skip"]))
    settings = (
        f"{name}: {value}"
        for name, values in attributes.values.items()
        for value in values
        if name != "skip"
    )
    text = "\n".join([content or label, *settings])
    label_span = tree.span_of(fields["id"][1] if label else node)
    task = TaskOutline(" ".join(label.split()) or None, label_span, title, line, last, last)
    slot = _slot(tree, node, last)
    new_box = None if "status" in fields else insertion(document, slot, "status: pending")
    task.entry = Entry(text, box, attributes, slot, tuple(unskip), new_box)
    task.in_turn = not any(key in fields for key in _DEPENDENCIES)
    task.waits_for = tuple(
        Reference(tree.text_of(need) or "?", tree.span_of(need))
        for key in _DEPENDENCIES
        for need in _list(fields, key)
    )
    return task


def _status(
    tree: YamlTree, fields: _Fields, title: str, attributes: AttributeValues
) -> tuple[Box | None, list[Edit]]:
    """The box, and the edit that reopens a cancelled todo."""
    status = _text(tree, fields, "status")
    span = tree.span_of(fields["status"][1]) if status else None
    if span is None or span.end_column - span.column != len(status):
        return None, []
    box = Box(span, status.lower() in _DONE, title, words=("completed", "pending"))
    if status.lower() in _CANCELLED:
        attributes.values.setdefault("skip", ["cancelled"])
        return box, [Edit(span, "pending")]
    if not box.ticked and status.lower() not in _OPEN:
        message = f"`{status}` is read as open. Write `completed` if it is done, or `pending`."
        attributes.diagnostics.append(Diagnostic(span, "warning", "unknown-mark", message))
    return box, []


def _attributes(tree: YamlTree, fields: _Fields) -> AttributeValues:
    found = AttributeValues()
    for name, row in ATTRIBUTES.items():
        key = (row.yaml_name or name).lower()
        if key not in fields or key in _DEPENDENCIES:
            continue
        span = found.spans[name] = tree.span_of(fields[key][1])
        texts = [tree.text_of(node) for node in _list(fields, key)]
        if name == "skip":
            found.values[name] = [" ".join(texts) or NO_REASON]
        elif row.grammar.is_command or name == "files":
            found.values[name] = [text for text in texts if text]
        elif (value := row.grammar.read(" ".join(texts))) is not None:
            found.values[name] = [value]
        else:
            message = f"`{name}:` takes {row.grammar.expected}."
            found.diagnostics.append(Diagnostic(span, "error", "bad-attribute", message))
    return found


def _slot(tree: YamlTree, node: yaml.Node, last: int) -> Slot:
    first_key = tree.span_of(node.value[0][0], with_quotes=True)
    if _is_inline(node):
        return Slot(first_key.line, in_yaml=True, column=first_key.column)
    return Slot(last, " " * first_key.column, in_yaml=True)


def _removal(
    document: Document, tree: YamlTree, entry: yaml.Node, key: yaml.Node, value: yaml.Node
) -> Edit:
    """Takes a key and its value out of an entry."""
    start = tree.span_of(key, with_quotes=True)
    keys = [each for each, _ in entry.value]
    if key is keys[0] or (_is_inline(entry) and key is not keys[-1]):
        following = tree.span_of(keys[keys.index(key) + 1], with_quotes=True)
        return Edit(Span(start.line, start.column, following.line, following.column), "")
    if _is_inline(entry):
        end = tree.span_of(value, with_quotes=True)
        return Edit(Span(start.line, start.column, end.line, end.end_column), "")
    above, last = document.span(start.line - 1), document.span(tree.last_line(value))
    return Edit(Span(above.line, above.end_column, last.line, last.end_column), "")


def _is_inline(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and bool(node.flow_style)
