"""Matches the tasks and steps of an edited plan to an earlier version's, by content only.

A wrong match would tick work that was not done; a missed one only leaves a box open. So every
rule after the first needs evidence that the two are the same.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from planrun.plan.late_regex import late_regex
from planrun.plan.model import TaskSpec
from planrun.plan.similarity import differ_by_typos, words

# How far apart, among those still unmatched, a typo is looked for. It keeps the search linear.
_WINDOW = 20
_DEPENDS_ON = late_regex(r"^[-+* \t_]*+depends[ _-]?on\b.*", re.IGNORECASE | re.MULTILINE)
_WAITS_FOR = late_regex(r"\((?:depends|dependencies|blocked by|requires|after)\b[^()]*+", re.I)
_SPECKIT_ID = late_regex(r"\bT\d++[a-z]?\b")
_STEP_NUMBER = late_regex(r"^\W*+(?:step \d[\w.]*+|\d++(?>(?:\.\d++)+))", re.IGNORECASE)


class _Pairs:
    def __init__(self, old_count: int, new_count: int) -> None:
        self.found: dict[int, int] = {}
        self.old = dict.fromkeys(range(old_count))
        self.new = dict.fromkeys(range(new_count))

    def add(self, old: int, new: int) -> None:
        self.found[old] = new
        del self.old[old], self.new[new]

    def groups(
        self, old_keys: Sequence[Hashable], new_keys: Sequence[Hashable]
    ) -> list[tuple[list[int], list[int]]]:
        """The unmatched indexes on each side that share a key, unless the key is empty."""
        by_key: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index in self.old:
            by_key[old_keys[index]][0].append(index)
        for index in self.new:
            by_key[new_keys[index]][1].append(index)
        return [group for key, group in by_key.items() if key and all(group)]

    def add_in_order(self, olds: Sequence[int], news: Sequence[int]) -> None:
        for old, new in zip(olds, news, strict=False):
            self.add(old, new)

    def add_alike(self, alike: Callable[[int, int], bool]) -> None:
        """Pairs each old and new index that resemble each other and no third."""
        news = list(self.new)
        candidates = [
            (old, new)
            for place, old in enumerate(self.old)
            for new in news[max(0, place - _WINDOW) : place + _WINDOW]
            if alike(old, new)
        ]
        old_uses = Counter(old for old, _ in candidates)
        new_uses = Counter(new for _, new in candidates)
        for old, new in candidates:
            if old_uses[old] == new_uses[new] == 1:
                self.add(old, new)


def match_tasks(old: Sequence[TaskSpec], new: Sequence[TaskSpec]) -> dict[int, int]:
    """Index in `old` to index in `new`, one to one. A task that is gone has no entry."""
    pairs = _Pairs(len(old), len(new))
    for olds, news in pairs.groups([t.fingerprint for t in old], [t.fingerprint for t in new]):
        by_id = {new[index].id: index for index in news}
        # The same number of identical tasks under other ids: renumbered, so keep their order.
        if len(olds) != len(news) or all(old[index].id in by_id for index in olds):
            for index in olds:
                if old[index].id in by_id:
                    pairs.add(index, by_id.pop(old[index].id))
        pairs.add_in_order([i for i in olds if i in pairs.old], [i for i in news if i in pairs.new])
    if not pairs.old or not pairs.new:
        return pairs.found

    old_titles, new_titles = [_title(task) for task in old], [_title(task) for task in new]
    for olds, news in pairs.groups(old_titles, new_titles):
        if len(olds) == len(news) == 1:
            pairs.add(olds[0], news[0])
    old_bodies, new_bodies = Counter(map(_body, old)), Counter(map(_body, new))
    for olds, news in pairs.groups([task.id for task in old], [task.id for task in new]):
        before, after = old[olds[0]], new[news[0]]
        boilerplate = old_bodies[_body(before)] > 1 or new_bodies[_body(after)] > 1
        if _reworded(before, after, boilerplate):
            pairs.add(olds[0], news[0])
    pairs.add_alike(
        lambda one, other: (
            bool(old_titles[one])
            and old_titles[one] != new_titles[other]
            and differ_by_typos(old_titles[one], new_titles[other])
        )
    )
    return pairs.found


def _title(task: TaskSpec) -> tuple[str, ...]:
    """The words of a task's title. Empty if the title was made up from its id."""
    return () if task.title == f"Task {task.id}" else _words(task.title)


def _words(sentence: str) -> tuple[str, ...]:
    """The words, without the ids in `(depends on T012)`, which renumbering rewrites."""
    return words(_WAITS_FOR.sub(lambda clause: _SPECKIT_ID.sub("", clause[0]), sentence))


def _body(task: TaskSpec) -> tuple[str, ...]:
    return words(_DEPENDS_ON.sub("", task.text.partition("\n")[2]))


def _reworded(old: TaskSpec, new: TaskSpec, boilerplate: bool) -> bool:
    """Whether two tasks with one id are the same task, and not a new one that took the id."""
    before, after = _title(old), _title(new)
    if before and differ_by_typos(before, after):
        return True
    body = _body(old)
    if not boilerplate and len(body) >= 3 and differ_by_typos(body, _body(new)):
        return True
    only_words_added = set(before) <= set(after) or set(after) <= set(before)
    shared_steps = match_steps([s.text for s in old.steps], [s.text for s in new.steps])
    return only_words_added and old.shell == new.shell and bool(shared_steps)


def match_steps(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Maps old step indexes to new: by text, then ignoring step numbers, then ignoring typos."""
    if list(old) == list(new):
        return {index: index for index in range(len(old))}
    pairs = _Pairs(len(old), len(new))
    for olds, news in pairs.groups([(text,) for text in old], [(text,) for text in new]):
        pairs.add_in_order(olds, news)
    old_words = [_words(_STEP_NUMBER.sub("", text)) for text in old]
    new_words = [_words(_STEP_NUMBER.sub("", text)) for text in new]
    for olds, news in pairs.groups(old_words, new_words):
        pairs.add_in_order(olds, news)
    pairs.add_alike(lambda one, other: differ_by_typos(old_words[one], new_words[other]))
    return pairs.found
