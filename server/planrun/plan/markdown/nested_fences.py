"""Finds fences that their author nested without making the outer one longer.

To CommonMark the first inner fence's end closes the outer one, and the rest of the sample is read
as part of the plan. A nesting is taken as meant only if every fence in it finds its partner.
"""

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind

_FENCE = late_regex(r"([ \t]*+(?:(?:[-+*]|\d{1,9}[.)])[ \t]++)?)(`{3,}+(?!.*`)|~{3,}+)(.*)")
_HOLDS_MARKDOWN = ("markdown", "md", "mdx")
_LANGUAGE = late_regex(r"[\w+#.-]++")
# An unbalanced nesting is followed to the end of the file, so their number is bounded.
_MAX_UNBALANCED = 10

_Marker = tuple[int, int, str, str]
"""A fence line's number, indentation, marker and info."""


def nested_fences(document: Document) -> dict[int, tuple[int, ...]]:
    """By the line of each outer fence: the lines of the inner markers, and last its own end."""
    markers = [
        (at, len(found[1].expandtabs(4)), found[2], found[3].strip().lower())
        for at, line in enumerate(document.lines)
        if ("```" in line or "~~~" in line) and (found := _FENCE.fullmatch(line))
        if document.kinds[at] is not LineKind.FRONT_MATTER
    ]
    nested, index, unbalanced = {}, 0, 0
    while index < len(markers) and unbalanced < _MAX_UNBALANCED:
        inner = _meant(document, markers, index)
        if inner is None:
            unbalanced += 1
            rest = range(index + 1, len(markers))
            ends = (
                at for at in rest if _rivals(markers[index], markers[at]) and not markers[at][3]
            )
            inner = [next(ends, len(markers))]
        elif len(inner) > 1:
            nested[markers[index][0]] = tuple(markers[at][0] for at in inner)
        index = inner[-1] + 1
    return nested


def _rivals(outer: _Marker, other: _Marker) -> bool:
    """Whether CommonMark would take `other` for the end of `outer`, if it had no info."""
    return other[2].startswith(outer[2]) and other[1] <= outer[1] + 3


def _meant(document: Document, markers: list[_Marker], index: int) -> list[int] | None:
    """The indexes of the markers up to the fence's end. None if they do not pair up."""
    outer = markers[index]
    opened, inner = [outer[3]], []
    for at in range(index + 1, len(markers)):
        line, _, _, info = markers[at]
        if not _rivals(outer, markers[at]) or (info and not _LANGUAGE.match(info)):
            continue
        inner.append(at)
        looks_open = not info and _looks_like_an_opening(document, line)
        if info or (looks_open and opened[-1] in _HOLDS_MARKDOWN):
            may_nest = outer[3] or _looks_like_an_opening(document, outer[0])
            if not may_nest or (len(opened) > 1 and opened[-1] not in _HOLDS_MARKDOWN):
                return None
            opened.append(info)
        elif looks_open and len(inner) > 1:
            return None
        else:
            opened.pop()
            if not opened:
                return (
                    None if len(inner) > 1 and _is_a_stray_end(document, markers, at + 1) else inner
                )
    return None


def _is_a_stray_end(document: Document, markers: list[_Marker], index: int) -> bool:
    """Whether a marker that would open the next fence looks like the end of one."""
    following = markers[index : index + 1]
    return any(
        not info and not "".join(document.lines[line + 1 : line + 2]).strip()
        for line, _, _, info in following
    )


def _looks_like_an_opening(document: Document, line: int) -> bool:
    above = document.lines[line - 1].rstrip(" *") if line else ""
    below = "".join(document.lines[line + 1 : line + 2]).strip()
    is_led_in = not above or above.endswith((":", "：")) or above.startswith("##")
    return is_led_in and bool(below) and not below.startswith(("```", "~~~", "##", "- [ ]"))
