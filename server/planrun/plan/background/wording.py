"""What the name of a section, or the words of a passage, say of who needs it."""

import re
from collections.abc import Callable, Iterable, Iterator

from planrun.plan.late_regex import late_regex
from planrun.plan.prose.passages import Passage

_RULES = late_regex(
    r"\b(?:constraints?|conventions?|rules?|guidelines?|guardrails?|invariants?|principles?"
    r"|standards?|requirements|restrictions?|polic(?:y|ies)|non.goals|(?:out of|not in) scope"
    r"|not doing|do not|don.ts|anti.patterns|gotchas|important|critical(?! path)|warnings?"
    r"|development approach|testing strategy|constitution|within each"
    r"|restricciones|reglas|convenciones|regras|contraintes|règles|regeln|vorgaben"
    r"|правила|ограничения)\b|規約|制約|注意|ルール|约束|规范|规则|규칙|제약",
    re.IGNORECASE,
)
_ORDER_OF_WORK = late_regex(
    r"\W*+(?:\d++\W++)?(?:dependenc\w++ (?:(?:&|and) (?:execution|order|parallel)|graph)"
    r"|(?:task|phase|(?:user )?story) dependenc|execution order"
    r"|parallel(?:i[sz]ation)? (?:example|opportunit|execution example|team)|format: .{0,3}\[ID\]"
    r"|(?:time|effort) estimates?|timeline\W*+$|table of contents|progress tracking"
    r"|並列実行[例候]|フォーマット: .{0,3}\[ID\]|進捗トラッキング)",
    re.IGNORECASE,
)
_ORDER_IN_SPEC_KIT = late_regex(
    r"\W*+(?:(?:implementation strategy|dependencies|依存関係)\W*+$|execution flow|実行フロー)",
    re.IGNORECASE,
)
_PURPOSE = late_regex(r"\W*+(?:purpose|overview|goals?|objectives?|summary)\b", re.IGNORECASE)
_RECORD = late_regex(
    r"\W*+(?:outcomes|artifacts and notes|surprises|revision|change ?log|current status"
    r"|phase \d|post.completion|next steps|future)",
    re.IGNORECASE,
)
_EVERY_TASK = late_regex(
    r"\b(?:(?:every|each|all|any)(?: (?:of|the|later|following|subsequent|remaining|other)){0,3}"
    r" (?:task|phase|milestone)s?\b(?! (?:in|of|for) (?:this|the) (?!plan))"
    r"|throughout (?:th(?:is|e) )?(?:whole |entire )?(?:plan|work|project|implementation)"
    r"|(?:whole|entire) plan|plan.wide|from (?:here|now) on"
    r"|(?:global|general) (?:constraints?|rules?|conventions?))"
    r"|(?:すべて|全て)のタスク|全タスク|所有任务|todas las tareas",
    re.IGNORECASE,
)
_BINDS = late_regex(
    r"\b(?:must|shall|never|always|do not|don['’]t|may not|forbidden|not allowed|mandatory"
    r"|(?-i:CRITICAL|IMPORTANT|WARNING)|nunca|siempre|jamais|toujours|niemals|нельзя)\b"
    r"|必ず|禁止|必須|必须|不要|반드시|금지",
    re.IGNORECASE,
)
_LIST_ITEM = late_regex(r"\s*+(?:[-*+]|\d++[.)]) ")
_NAMES_A_PART = late_regex(r"\b(?:T\d{2,}|US ?\d|(?:task|phase|story) \d)", re.IGNORECASE)


def names_rules(heading: str) -> bool:
    """Such as `Constraints`, `Path Conventions` or `Out of scope`."""
    return _RULES.search(heading) is not None or is_for_every_task(heading)


def names_the_order_of_work(heading: str, dialect: str) -> bool:
    """Such as `Parallel Example`. planrun schedules the tasks, so no worker needs these."""
    in_spec_kit = dialect == "speckit" and _ORDER_IN_SPEC_KIT.match(heading)
    return bool(in_spec_kit or _ORDER_OF_WORK.match(heading))


def names_the_purpose(heading: str) -> bool:
    return _PURPOSE.match(heading) is not None


def names_a_record(heading: str) -> bool:
    """Such as `Outcomes & Retrospective`: what has happened, or is to happen after the plan."""
    return _RECORD.match(heading) is not None


def is_for_every_task(text: str) -> bool:
    return _EVERY_TASK.search(text) is not None


def names_a_task_or_phase(text: str) -> bool:
    return _NAMES_A_PART.search(text) is not None


def is_a_rule(text: str) -> bool:
    """Whether a passage demands or forbids something, and not only of a task that it names."""
    return is_for_every_task(text) or bool(_BINDS.search(text) and not names_a_task_or_phase(text))


def saying(is_wanted: Callable[[str], bool], found: Iterable[Passage]) -> Iterator[str]:
    """The wanted passages. One that ends in a colon comes with the list or code that follows."""
    body = [each for each in found if each.kind != "blank"]
    at = 0
    while at < len(body):
        start, at = at, at + 1
        if body[start].kind != "words" or not is_wanted(body[start].text):
            continue
        leads_on = body[start].text.rstrip("* ").endswith((":", "："))
        if leads_on and at < len(body) and not body[at].level:
            at += 1
            while at < len(body) and _LIST_ITEM.match(body[at].text):
                at += 1
        yield "\n".join(each.text for each in body[start:at])
