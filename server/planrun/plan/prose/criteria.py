"""Parts a plan's success criteria from the rest of the prose outside its tasks."""

import re
from collections import Counter

from planrun.plan.late_regex import late_regex
from planrun.plan.prose.clauses import unlabelled
from planrun.plan.prose.passages import passages, section_end

_HEADING = late_regex(
    r"(?:(?:overall|final|global) )?(?:(?:success|acceptance|completion|exit) (?:criteria|metrics)"
    r"|definition of done|done when|validation (?:checklist|and acceptance)|acceptance)\W*+$",
    re.IGNORECASE,
)
_ELEMENT = late_regex(r"[ \t]*+<(success_criteria|verification)>")


def split_criteria(prose: str) -> tuple[str, str]:
    """The background, and the criteria. A heading that each phase repeats stays with its phase."""
    found = list(passages(prose))
    titles = {at: unlabelled(each.text).lower() for at, each in enumerate(found) if each.level}
    counts = Counter(titles.values())
    parts: tuple[list[str], list[str]] = ([], [])
    stop = 0
    for at, passage in enumerate(found):
        if at >= stop and at in titles and counts[titles[at]] == 1 and _HEADING.match(titles[at]):
            stop = section_end(found, at)
        elif at >= stop and passage.is_prose and (element := _ELEMENT.match(passage.text)):
            closing = (n for n in range(at, len(found)) if f"</{element[1]}>" in found[n].text)
            stop = next(closing, len(found)) + 1
        parts[at < stop].append(passage.text)
    return "\n".join(parts[0]).strip(), "\n".join(parts[1]).strip()
