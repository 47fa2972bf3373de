"""Takes out of a text what a plan tells the tool that it was written for, which planrun replaces.

Only wording that is surely that goes. Samples stay as they are, to the byte.
"""

import re
from collections.abc import Iterator

from planrun.plan.markdown.checkboxes import BOX_LINE
from planrun.plan.model import Step, TaskSpec
from planrun.plan.prose.clauses import unlabelled
from planrun.plan.prose.commit_messages import GIT_COMMIT, WRITTEN_FILE, read_command
from planrun.plan.prose.git_steps import PUSH_COMMAND, asks_to_push, is_planruns
from planrun.plan.prose.passages import Passage, passages, section_end

_FOR_A_PERSON = "(left for a person)"
_PUSH_FOR_A_PERSON = "(any push or pull request is left for a person)"

_PLAN = r"(?:this|the) (?:exec)?plan(?: file| document)?"
_WHOLE_PASSAGE = re.compile(
    r"for (?:agentic workers|claude|codex|agents?|ai agents?)\b.{0,200}"
    r"(?:sub-skill|superpowers:|executing-plans|subagent-driven)|required sub-skill\b"
    r"|plan complete and saved to\b|(?:two )?execution options:?$"
    r"|(?:subagent-driven|parallel session|inline execution) ?(?:\((?:this|sep|recomm)|[-–—:] )"
    r"|which approach\?$",
    re.IGNORECASE,
)
_SENTENCES = (
    r"use (?:the )?`?superpowers:(?:executing-plans|subagent-driven|finishing-a-dev"
    r"|using-git-work)",
    rf"{_PLAN} is a living document|{_PLAN} (?:must be|is) maintained in accordance with",
    r"(?:maintain|keep) this (?:document|(?:exec)?plan) (?:in accordance with|up to date|current)",
    r"(?:the sections|keep(?: the)?) `?(?-i:Progress)\b.*\b(?:up[ -]to[ -]date|current|updated)\b",
    r"(?:mark|tick|check off) .{0,50}(?:\[x\]|boxes|tasks|items|steps).{0,30}"
    rf"(?:immediately when done|as you (?:go|complete|finish)|in {_PLAN}|in `?\S*tasks\.md)",
    r"change completed task checkboxes\b|steps use checkbox\b",
    r"add newly discovered tasks with\b|document issues/blockers with\b",
    rf"update (?:{_PLAN}|plan) (?:when|if|as) (?:scope|implementation|you|work)\b",
    r"keep plan in sync with\b",
    r"(?:after completing this phase.{0,80}, )?(?:pause|stop) here (?:for|and wait|until)\b"
    r".*\b(?:human|user|manual|approval|confirmation)",
    r"stop at any checkpoint to validate\b",
    r"commit (?:after|at the end of) (?:each|every) (?:task|step|phase)\b|commit "
    r"(?:frequently|often)\W*+$",
    r"frequent commits\W*+$",
    rf"(?:execute|implement|run) {_PLAN} (?:task[- ]by[- ]task|in an? (?:\w++ ){{0,2}}worktree)",
    r"(?:work (?:in|on)|create|use|set up) (?:an? |the )?(?:\w++ ){0,2}(?:branch|worktree)\b.{0,40}"
    r"\b(?:before (?:you )?(?:start|begin)|for (?:this|all) (?:plan|work|feature|changes?|tasks))",
    r"(?:do all work|work) in an? (?:dedicated|isolated|separate|new) (?:git )?worktree\W*+$",
    r"after completion, create \S*summary\.md",
)
_SENTENCE = re.compile(
    r"(?:(?:critical|important|(?:implementation )?note|required): )?"
    f"(?:{'|'.join(_SENTENCES)})",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s++(?=[A-Z*`])")
_BULLET = re.compile(r"[ \t>]*+(?:[-*+] ++|\d++[.)] ++)?")
# A plain bullet that says "Commit the changes" may be what the product is to do.
_A_STEP = re.compile(r"[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?(?:#|\*\*|[^\W\d]++ \d++[:.])")
_ELEMENT = re.compile(r"[ \t]*+<(execution_context|resume-signal|output)>")
_HAND_OFF = re.compile(r"execution (?:hand-?off|options|choice)$", re.IGNORECASE)
_OF_ANOTHER_TOOL = re.compile(r"sub-?agent|executing-plans|superpowers", re.IGNORECASE)
_BEFORE_A_COMMIT = re.compile(r"[ \t$]*+(?:git add [^;&|\n]*+(?:&&|;)\s*+)?")
_AFTER_A_COMMIT = re.compile(r"[ \t]*+(?:(?:&&|;) *+git push[^;&|\n]*+)?(?:\n|\Z)")
_ADDS_OR_PUSHES = re.compile(
    r"(?m)^[ \t$]*+git (?:add (?!-f|--force|--chmod)|push\b)(?>(?:\\\n|[^;&|\n])*)(?:\n|\Z)"
)


def without_orchestration(text: str) -> str:
    """For the prose outside the tasks."""
    return _cleaned(text, None)


def task_for_an_agent(spec: TaskSpec) -> str:
    """A task's text without what planrun does itself, and with a person's steps marked."""
    return _cleaned(spec.text, spec) if spec.kind == "agent" else spec.text.strip()


def steps_for_an_agent(spec: TaskSpec) -> dict[int, str]:
    """By number, as a report's `steps_left` counts them, so planrun's own leave a gap."""
    return {
        number: f"{step.text} {_whose(step)}".rstrip()
        for number, step in enumerate(spec.steps, 1)
        if not step.by_planrun
    }


def _whose(step: Step) -> str:
    return _PUSH_FOR_A_PERSON if step.pushes else _FOR_A_PERSON if step.manual else ""


def _cleaned(text: str, spec: TaskSpec | None) -> str:
    found = list(passages(text))
    gone = set(_for_another_tool(found))
    persons = {unlabelled(step.text): step for step in spec.steps if step.manual} if spec else {}
    planruns = {unlabelled(step.text) for step in spec.steps if step.by_planrun} if spec else set()
    texts: list[str | None] = []
    for at, passage in enumerate(found):
        kept: str | None = passage.text
        if at in gone:
            kept = None
        elif passage.kind == "commands" and spec:
            kept = _without_git(passage)
        elif passage.is_prose and (at or not spec):
            words, is_box = unlabelled(passage.text), BOX_LINE.match(passage.text)
            commands = _commands_below(found, at)
            names_git = GIT_COMMIT.search(f"{words}\n{commands}") or "git push" in words
            is_step = spec and not is_box and (names_git or _A_STEP.match(passage.text))
            if step := persons.get(words):
                kept = f"{kept} {_whose(step)}"
            elif words in planruns or (is_step and is_planruns(words, commands)):
                kept = None
            elif is_step and asks_to_push(words):
                kept = f"{kept} {_PUSH_FOR_A_PERSON}"
            elif passage.kind == "words" and not is_box:
                kept = _without_sentences(passage.text)
        texts.append(kept)
    return _joined(found, texts)


def _for_another_tool(found: list[Passage]) -> Iterator[int]:
    """The passages of GSD's elements and of superpowers' hand-off."""
    stop = 0
    for at, passage in enumerate(found):
        if at < stop or not passage.is_prose:
            continue
        if element := _ELEMENT.match(passage.text):
            closing = (n for n in range(at, len(found)) if f"</{element[1]}>" in found[n].text)
            stop = next(closing, len(found)) + 1
            within = " ".join(each.text for each in found[at:stop])
            is_closed = within.rstrip().endswith(f"</{element[1]}>")
            if is_closed and (element[1] != "output" or "SUMMARY" in within):
                yield from range(at, stop)
        elif passage.level and _HAND_OFF.match(unlabelled(passage.text)):
            stop = section_end(found, at)
            if any(_OF_ANOTHER_TOOL.search(each.text) for each in found[at:stop]):
                yield from range(at, stop)


def _commands_below(found: list[Passage], at: int) -> str:
    below = next((each for each in found[at + 1 : at + 4] if each.kind != "blank"), None)
    return below.code if below and below.kind == "commands" else ""


def _without_sentences(text: str) -> str | None:
    if _WHOLE_PASSAGE.match(unlabelled(text)):
        return None
    bullet = "".join(_BULLET.findall(text)[:1])
    every = _SENTENCE_END.split(text[len(bullet) :])
    kept = [sentence for sentence in every if not _SENTENCE.match(unlabelled(sentence))]
    if len(kept) == len(every):
        return text
    return bullet + " ".join(kept) if kept else None


def _without_git(fence: Passage) -> str | None:
    """A fence of commands, without those that stage, commit or push. None if no other is left."""
    code = fence.code
    if not (GIT_COMMIT.search(code) or PUSH_COMMAND.search(code)) or WRITTEN_FILE.search(code):
        return fence.text
    kept, start = "", 0
    while commit := GIT_COMMIT.search(code, start):
        line = max(start, code.rfind("\n", 0, commit.start()) + 1)
        end = read_command(code, commit.end())[1]
        after = _AFTER_A_COMMIT.match(code, end)
        if after and _BEFORE_A_COMMIT.fullmatch(code, line, commit.start()):
            kept, start = kept + code[start:line], after.end()
        else:
            kept, start = kept + code[start:end], end
    kept = _ADDS_OR_PUSHES.sub("", kept + code[start:]).rstrip()
    is_empty = all(line.strip()[:1] in ("", "#") for line in kept.split("\n"))
    return None if is_empty else fence.text.replace(code, kept, 1)


def _joined(found: list[Passage], texts: list[str | None]) -> str:
    """Leaves out the headings whose sections were emptied, and the blank lines of what went."""
    emptied = {
        at
        for at, passage in enumerate(found)
        if at and passage.level
        if (below := texts[at + 1 : section_end(found, at)]) and None in below and not any(below)
    }
    lines: list[str] = []
    for at, text in enumerate(texts):
        if text is not None and at not in emptied and (text.strip() or (lines and lines[-1])):
            lines.append(text if text.strip() else "")
    return "\n".join(lines).strip()
