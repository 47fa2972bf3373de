"""What the name of a section says of its content: work, criteria, or something beside the work."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import without_bold

Content = Literal["criteria", "beside", "work", "other"]

FILE_ACTION = late_regex(r"\W*?\[(?:NEW|MODIFY|DELETE|RENAME|MOVE)\]")
"""How Antigravity names the section of one file."""
_NUMBER = late_regex(r"[\W_]*+(?:\d++(?>(?:\.\d++)*)[.):]?\s[\W_]*+)?")
NOT_WORK = late_regex(
    r"\b(?:success|acceptance|validation|completion|exit|done) (?:criteria|metrics)\b"
    r"|^\W*+(?:acceptance|criteria|(?:validation|review|verification|pre.merge) checklist)\W*+$"
    r"|\bpost.(?:completion|merge)\b|\bdefinition of done\b|\bout of scope\b|\bopen questions\b"
    r"|\bconstitution check\b|\bvalidation commands\b|^\W*+execution notes|^\W*+progress tracking"
    r"|成功基準|完了基準|受け?入れ?(?:基準|条件)|検証チェックリスト|验收标准|成功标准|критерии",
    re.IGNORECASE,
)
"""The names under which not even a labelled box is work."""
_CRITERIA = late_regex(
    r"\b(?:success|acceptance|validation|verification|completion|exit|done) (?:criteri|metrics)"
    r"|\bdefinition of done\b|\bdone when\b|\bquality gates?\b|\bvalidation commands\b"
    r"|^(?:(?:final|automated|manual|overall|end.to.end|post.\w++) )?"
    r"(?:acceptance|criteria|verif(?:y|ication)|validation|test(?:ing)? (?:plan|strategy))"
    r"(?:$|\s*+[(:/&—-]| (?:and|checklist|plan|steps|loop|gates?|strategy|commands|checks)\b)"
    r"|\b(?:validation|verification|testing) strategy\b"
    r"|\b(?:final|validation|verification|review|pre.merge|quality|testing|QA) checklist\b"
    r"|^manual (?:test|check)|^how to (?:test|verify)"
    r"|\bcrit[eéè]r\w++ d[e'’]|^(?:verificaci[oó]n|verificação|vérification|verifi\w+ung)"
    r"|^weryfikacja"
    r"|(?:erfolgs|akzeptanz|abnahme)kriterien|\bkryteria\b|критерии|^(?:проверка|план верификации)$"
    r"|成功基準|完了(?:基準|条件)|受け?入れ?(?:基準|条件)|^検証|验收|驗收|成功标准|^验证|^驗證"
    r"|(?:성공|완료|수락|인수) ?(?:기준|조건)|^검증",
    re.IGNORECASE,
)
_BESIDE = late_regex(
    r"(?:overview|(?:executive )?summary|introduction|context|background|motivation|purpose|why"
    r"|problems?(?: statement| analysis)?|root causes?|goals?|non.goals|objectives?|scope"
    r"|requirements|constraints|assumptions|prerequisites|dependencies|architecture|testing"
    r"|notes|references|timeline|estimates?|conclusion|glossary|faq|checklist|rollout|impact)"
    r"(?:$|\s*+[(:/&,—-]| and\b)"
    r"|(?:current|existing|desired|target) (?:(?:end )?state|behaviou?r|implementation|arch)"
    r"|not in scope|what we(?:'re| are) not|future|follow.ups?\b|later\b|rollback"
    r"|not doing|rejected|(?:\w++ ){0,2}(?:analysis|flow)$|how it works|(?:\w++ to )?reproduc"
    r"|(?:per.task )?pseudo.?code"
    r"|tech(?:nology)? stack|risks?\b|next steps|checklist summary|summary checklist"
    r"|alternatives|options\b|(?:open )?questions|user review|appendix"
    r"|table of contents|anti.patterns|edge cases|gotchas|known (?:issues|gotchas)"
    r"|(?:\w++ )?(?:findings|decisions|discoveries|considerations|principles|benefits|notes)\b"
    r"|(?:security|deployment|rollout|release) checklist|(?:functional|technical) requirements"
    r"|contexto|contexte|kontext|контекст|背景|概要|概述|개요|riesgos|riscos|risques|risiken|риски",
    re.IGNORECASE,
)
_NOT_NOW = late_regex(
    r"\b(?:future|later|follow.ups?|rollback|alternatives?|rejected|not doing|non.goals|reproduce"
    r"|(?:out of|not in) scope|pseudo.?code|how it works)\b",
    re.IGNORECASE,
)
_ORDERS_WORK = late_regex(
    r"\W*+(?:add|write|create|implement|update|remove|delete|rename|move|replace|fix|refactor"
    r"|extract|change|migrate|document)\b(?!:)",
    re.IGNORECASE,
)
_WORK = late_regex(
    r"\b(?:changes|modifications|implementation|tasks|steps|to.?dos?|roadmap|phases|milestones"
    r"|work (?:items|plan|breakdown)|(?:task|work) (?:list|breakdown)|action items|fixes"
    r"|what to do|remaining"
    r"|execution (?:order|plan)|files to (?:modify|change|create))\b"
    r"|^(?:the |proposed |detailed |recommended |action )?(?:plan|approach|solution|fix)\b"
    r"|\b(?:implementa[cç]\w++|implémentation|implementierung\w*+|umsetzung\w*+|cambios|mudanças"
    r"|alterações|änderungen|tareas|tarefas|tâches|aufgaben|pasos|passos|étapes|schritte|kroki)\b"
    r"|реализаци|изменени|задачи|шаги|実装|変更|修正|修改|手順|实现|实施|步骤|實作|구현|변경",
    re.IGNORECASE,
)
_PLAN_TITLE = late_regex(
    r"^\W*+(?:plan[oe]?|план|PR[DP]|計画|计划|계획)\b|\b(?:implementation|refactor\w*+|fix) plan\b"
    r"|実装計画|实施计划|实现计划|구현 계획",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def content_of(name: str) -> Content:
    name = without_bold(name[:200]).rstrip(":： ")
    if FILE_ACTION.match(name):
        return "other"
    name = name[number.end() :] if (number := _NUMBER.match(name)) else name
    if _CRITERIA.search(name):
        return "criteria"
    if _BESIDE.match(name) or NOT_WORK.search(name):
        return "beside"
    return "work" if _WORK.search(name) else "other"


def is_criteria(name: str) -> bool:
    return content_of(name) == "criteria"


def is_beside_work(name: str) -> bool:
    return content_of(name) in ("criteria", "beside")


def is_not_for_now(name: str) -> bool:
    """Whether a section holds what is not to be done, however its parts are numbered."""
    return _NOT_NOW.search(name[:200]) is not None


def opens_with_an_order(document: Document, heading: Heading) -> bool:
    """Whether a section starts with a verb that builds something, as `Add a validator` does."""
    line = document.next_filled(heading.end_line, heading.section_end)
    if line is None or document.kinds[line] is not LineKind.TEXT:
        return False
    item = document.item_at.get(line)
    return _ORDERS_WORK.match(item.text if item else document.lines[line]) is not None


def sections_around(document: Document, line: int) -> Iterator[Heading]:
    """The headings whose sections hold a line, innermost first, without the file's title."""
    heading = document.heading_above(line)
    while heading and not (heading.level == 1 and heading is document.headings[0]):
        yield heading
        heading = heading.parent


def criteria_heading(document: Document, line: int) -> Heading | None:
    return next((h for h in sections_around(document, line) if is_criteria(h.text)), None)


def content_at(document: Document, line: int) -> Content:
    """What the sections around a line say of it. One in Verification or Risks is never work."""
    contents = [content_of(heading.text) for heading in sections_around(document, line)]
    if "criteria" in contents:
        return "criteria"
    return next((content for content in contents if content != "other"), "other")


def content_above(document: Document, heading: Heading) -> Content:
    """As `content_at`, but for the heading's own name."""
    return content_at(document, heading.parent.line) if heading.parent else "other"


def is_titled_a_plan(document: Document) -> bool:
    return any(_PLAN_TITLE.search(heading.text[:200]) for heading in document.headings[:1])
