"""Tells a corrected typo from different words. When in doubt, they are different."""

from planrun.plan.late_regex import late_regex

_WORD = late_regex(r"\w+")
_LONGEST_WORD = 40


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def within_edits(one: str, other: str, edits: int) -> bool:
    """Whether `edits` insertions, deletions, changes or swaps can turn `one` into `other`."""
    if one == other:
        return True
    if edits == 0 or abs(len(one) - len(other)) > edits:
        return False
    shared = 0
    while one[shared : shared + 1] == other[shared : shared + 1]:
        shared += 1
    one, other = one[shared:], other[shared:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[:2][::-1]:
        rests.append((one[2:], other[2:]))
    return any(within_edits(left, right, edits - 1) for left, right in rests)


def differ_by_typos(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Compares word by word, since `Create a.txt` and `Create b.txt` are close as strings."""
    if len(one) != len(other):
        return "".join(one) == "".join(other)
    return all(_same_word(left, right) for left, right in zip(one, other, strict=True))


def _same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    longest = max(len(one), len(other))
    if not (one + other).isalpha() or longest > _LONGEST_WORD:
        return False
    if longest < 3:
        return one == other[::-1]
    # Two edits at the start are a prefix that changes the meaning: `install`, `uninstall`.
    return within_edits(one, other, 2 if longest >= 8 and one[:2] == other[:2] else 1)
