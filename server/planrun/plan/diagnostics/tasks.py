"""Diagnostics about one task as a whole."""

import re
from collections.abc import Iterator, Sequence

from planrun.plan.attributes.insertion import insertion
from planrun.plan.attributes.syntax import LabelledLine
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Edit, Fix, Task


def check_task(
    document: Document, outline: TaskOutline, task: Task, misplaced: Sequence[LabelledLine]
) -> Iterator[Diagnostic]:
    for label in misplaced:
        yield _misplaced(document, task, label)
    shell = task.spec.shell
    if shell and task.spec.role == "human":
        message = "A task with `role: human` is done by a person. Remove `shell:` or `role:`."
        yield Diagnostic(task.attribute_spans["shell"], "error", "bad-attribute", message)
    elif shell and not task.spec.in_checkout and (effect := needs_checkout(shell)):
        yield _needs_checkout(document, task, effect)
    if task.spec.outside_effect and not task.done and task.skip is None:
        yield _ungated(document, task)


def _ungated(document: Document, task: Task) -> Diagnostic:
    message = (
        f"This task {task.spec.outside_effect}, and an agent would start on it unasked. "
        "Add `confirm: yes` to be asked first, or `confirm: no` if that is fine."
    )
    fixes = tuple(
        Fix(f"Add `{line}`", (insertion(document, task.slot, line),))
        for line in ("confirm: yes", "confirm: no")
    )
    return Diagnostic(task.span, "info", "outside-effect", message, fixes)


def _misplaced(document: Document, task: Task, label: LabelledLine) -> Diagnostic:
    message = f"`{label.name}:` has no effect here. Move it to the head of the task."
    moved = insertion(document, task.slot, f"{label.name}: {label.value}")
    fix = Fix("Move to the head of the task", (moved, Edit(document.whole_line(label.line), "")))
    fixes = (fix,) if label.value else ()
    return Diagnostic(label.key_span, "warning", "misplaced-attribute", message, fixes)


def _needs_checkout(document: Document, task: Task, effect: str) -> Diagnostic:
    message = (
        f"This task {effect}, but it would run in a separate worktree, before the work has "
        "reached your branch. Add `where: checkout` to run it in your checkout."
    )
    edit = insertion(document, task.slot, "where: checkout")
    if written := task.attribute_spans.get("where"):
        edit = Edit(written, "checkout")
    fixes = () if task.slot.in_yaml else (Fix("Add `where: checkout`", (edit,)),)
    return Diagnostic(task.attribute_spans["shell"], "error", "needs-checkout", message, fixes)


_TOKEN = late_regex(
    r"""\#[^\n]*+|(?P<separator>[;&|()`\n])|\d?[<>]++&?[ \t]*+[^\s;&|()]*+"""
    r"""|(?P<word>(?>(?:[^\s;&|()`<>'"\\]++|\\.|'[^']*+'?|"(?>(?:[^"\\]++|\\.)*)"?)+))""",
    re.DOTALL,
)
_HERE_DOCUMENT = late_regex(r"""(?<!<)<<-?[ \t]*+["'\\]?([A-Za-z_]\w*+)""")
_BEFORE_PROGRAM = late_regex(
    r"\w++=.*|-.*|\d++[smh]?|[!{]|if|then|elif|else|while|until|do"
    r"|sudo|env|command|exec|time|timeout|nohup|xargs",
    re.DOTALL,
)
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_TAG_WITHOUT_CREATING = late_regex(
    r"-[ldv]|-n\d*|--(?:list|delete|verify|(?:no-)?contains|(?:no-)?merged|points-at)(?:=.*)?"
)
_CHECKOUT_OF_FILES = {"--", "-p", "--patch", "--ours", "--theirs"}
_FILE_NAME = late_regex(r"^\.|\*|/$|\.[A-Za-z]{2,4}$")


def needs_checkout(script: str, depth: int = 0) -> str | None:
    """What the script does that belongs in the user's checkout, worded to follow "This task"."""
    for words in _commands(script):
        programs = (at for at, word in enumerate(words) if not _BEFORE_PROGRAM.fullmatch(word))
        start = next(programs, 0)
        program, arguments = words[start].rpartition("/")[2], words[start + 1 :]
        effect = None
        if program == "git":
            effect = _git_effect(arguments)
        elif program in ("sh", "bash", "zsh") and len(arguments) > 1 and depth < 3:
            takes_script = re.fullmatch(r"-[a-z]*c", arguments[0])
            effect = needs_checkout(arguments[1], depth + 1) if takes_script else None
        if effect:
            return effect
    return None


def _commands(script: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.finditer(_without_here_documents(script).replace("\\\n", " ")):
        if word := token["word"]:
            words.append(word[1:-1] if word[0] in "'\"" and word[0] == word[-1] else word)
        elif token["separator"] and words:
            yield words
            words = []
    if words:
        yield words


def _without_here_documents(script: str) -> str:
    kept = []
    terminator = None
    for line in script.split("\n"):
        if terminator is None:
            kept.append(line)
            opening = _HERE_DOCUMENT.search(line)
            terminator = opening[1] if opening else None
        elif line.strip() == terminator:
            terminator = None
    return "\n".join(kept)


def _git_effect(words: list[str]) -> str | None:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _GIT_OPTIONS_WITH_VALUE else 1
    if at >= len(words):
        return None
    command, arguments = words[at], words[at + 1 :]
    options = set(arguments)
    names = [word for word in arguments if word == "-" or not word.startswith("-")]
    if options & {"-h", "--help"}:
        return None
    if command == "push" and not options & {"-n", "--dry-run"}:
        return "pushes"
    if command == "tag" and names and not any(map(_TAG_WITHOUT_CREATING.fullmatch, options)):
        return "creates a tag"
    if command == "switch" or (command == "checkout" and _switches(options, names)):
        return "switches branch"
    return None


def _switches(options: set[str], names: list[str]) -> bool:
    if options & {"-b", "-B", "--orphan", "--detach"}:
        return True
    return not options & _CHECKOUT_OF_FILES and len(names) == 1 and not _FILE_NAME.search(names[0])
