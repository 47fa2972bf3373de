"""Holds a repository and a plan to the rules that the user has set for themselves."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from planrun.plan.durations import parse_duration

_STRICTEST_FIRST = {
    "proof": ("required", "report", "off"),
    "review": ("task", "final", "off"),
    "deviations": ("confirm", "note"),
}


def for_a_repository(
    general: Mapping[str, Any], here: Mapping[str, Any], keys: Iterable[str]
) -> dict[str, Any]:
    """The user's exceptions for it. A limit that its budget does not name still holds."""
    found = {key: here[key] for key in keys if key in here}
    if "budget" in general and "budget" in found:
        found["budget"] = _as_table(general["budget"]) | _as_table(found["budget"])
    return found


def restored(user: Mapping[str, Any], merged: Mapping[str, Any]) -> dict[str, Any]:
    """The values that `merged` must take, to be at least as strict as what `user` has set."""
    found: dict[str, Any] = {}
    for key, order in _STRICTEST_FIRST.items():
        if key in user:
            found[key] = min((each[key] or "off" for each in (user, merged)), key=order.index)
    if user.get("land") in ("ask", "pr") and merged["land"] != "ask":
        # Whoever wants to be asked has chosen no push, and whoever wants a request no merge.
        found["land"] = user["land"]
    if "budget" in user:
        found["budget"] = _lowest(_as_table(user["budget"]), _as_table(merged["budget"]))
    if "extra_checks" in user:
        found["extra_checks"] = [*dict.fromkeys([*user["extra_checks"], *merged["extra_checks"]])]
    if "mcp" in user:
        found["mcp"] = merged["mcp"] | {group: on for group, on in user["mcp"].items() if not on}
    if user.get("reviewers"):
        found["reviewers"] = merged["reviewers"] | user["reviewers"]
        if "review" not in user and merged.get("review") in ("off", False):
            found["review"] = "final"
    return found


def _as_table(budget: Any) -> dict[str, Any]:
    return dict(budget) if isinstance(budget, Mapping) else {"usd": budget}


def _lowest(own: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    def amount(key: str, limit: Any) -> float:
        number = parse_duration(str(limit)) if key == "time" else limit
        return inf if number is None else number

    return other | {k: v for k, v in own.items() if amount(k, v) < amount(k, other.get(k))}
