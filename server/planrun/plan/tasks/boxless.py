"""Tasks with no box to tick, and whether an edited one still asks for the same work.

No box shows that such a task is done, so a wrong "same" would pass over work in silence. Only its
number, its attributes, a typo and a box that repeats its title may differ.
"""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from planrun.plan.late_regex import late_regex
from planrun.plan.model import TaskSpec
from planrun.plan.similarity import differ_by_typos, words

# Commits hold digests of what these leave, so neither follows the table of attributes.
_ATTRIBUTE = late_regex(
    r"[-+*\s_]*+(?:check|(?i:depends[ _-]?on)|files|risk|confirm|role|where|expect|skip|agent"
    r"|model|timeout|retries)[*_]*+:"
)
_BOX = late_regex(r"\s*+(?:[-+*]|\d++[.)])\s++\[.?\](.*)")
_NUMBERED = late_regex(r"Task \d\S*")
_TOKEN = late_regex(r"(?<![\w-])[-+]\d\w*+|\w++|[<>=!]=|[<>=%]|&&|\|\|")
_LONGEST_LABEL = 30
_LONGEST_SHORT_WORD = 6


class Wording(NamedTuple):
    title: tuple[str, ...]
    """Empty if the title was made up from the id."""
    body: tuple[str, ...]
    """A shell step's command, or else the words that follow the title."""


def is_boxless(spec: TaskSpec) -> bool:
    """Whether a run that does the task leaves no tick. A person's task gets its boxes ticked."""
    return not (spec.can_be_ticked or (spec.kind == "manual" and spec.steps))


def title_step(spec: TaskSpec) -> int | None:
    """The task's only step for a run, if that merely repeats its title."""
    steps = [at for at, step in enumerate(spec.steps) if spec.kind == "manual" or not step.manual]
    repeats = len(steps) == 1 and differ_by_typos(
        words(spec.steps[steps[0]].text), words(spec.title)
    )
    return steps[0] if repeats else None


def may_have_been_boxless(spec: TaskSpec) -> bool:
    return is_boxless(spec) or title_step(spec) is not None


def same_work(then: TaskSpec, now: TaskSpec) -> bool:
    """Whether doing `then` has done `now`, which is the same task in a later text."""
    if then.shell != now.shell or then.kind != now.kind or not may_have_been_boxless(now):
        return False
    return bool(now.shell) or all(map(has_only_typos, wording_of(then), wording_of(now)))


def has_only_typos(then: tuple[str, ...], now: tuple[str, ...]) -> bool:
    """Stricter than `differ_by_typos`: to that, `https` is a typo of `http`, and `now` of `not`."""
    pairs = (pair for pair in zip(then, now, strict=True) if pair[0] != pair[1])
    return (
        len(then) == len(now)
        and differ_by_typos(then, now)
        and all(
            sorted(one) == sorted(other) or min(len(one), len(other)) > _LONGEST_SHORT_WORD
            for one, other in pairs
        )
    )


def tokens(text: str) -> tuple[str, ...]:
    """The words, and the signs that tell `n > 10` from `n <= -10`."""
    return tuple(_TOKEN.findall(text.casefold()))


@lru_cache(maxsize=4096)
def wording_of(spec: TaskSpec) -> Wording:
    title = tokens(spec.title)
    own_title = () if spec.title == f"Task {spec.id}" or _NUMBERED.fullmatch(spec.title) else title
    if spec.shell:
        return Wording(own_title, (spec.shell,))
    first, *rest = spec.text.split("\n")
    if (step := title_step(spec)) is not None:
        repeated = tokens(spec.steps[step].text)
        rest = [
            line for line in rest if not ((box := _BOX.match(line)) and tokens(box[1]) == repeated)
        ]
    text = tokens("\n".join([first, *(line for line in rest if not _ATTRIBUTE.match(line))]))
    if not own_title:
        return Wording((), text[len(tokens(first)) :] if rest else text)
    # What stands before the title is the task's label and number.
    starts = (at for at in range(_LONGEST_LABEL) if text[at : at + len(title)] == title)
    if (start := next(starts, None)) is not None:
        return Wording(own_title, text[start + len(title) :])
    number = tokens(spec.id)
    return Wording(own_title, tuple(w for at, w in enumerate(text) if at > 4 or w not in number))


@lru_cache(maxsize=8192)
def digest_of(said: tuple[str, ...]) -> str:
    return sha256(" ".join(said).encode("utf-8", "surrogatepass")).hexdigest()[:12]


class Digests(NamedTuple):
    """What a commit says of its task's content, since it may have no plan to look that up in."""

    plan_title: str
    title: str
    body: str


def digests_of(spec: TaskSpec, plan_title: str) -> Digests:
    return Digests(*map(digest_of, (words(plan_title), *wording_of(spec))))
