"""The settings that a run keeps in its journal, which any version of planrun may have written."""

from typing import Any

from planrun.config.settings import Settings

Stored = dict[str, Any]

_CHOSEN = "chosen"
"""Beside the values is the part of them that the user wrote. The rest were defaults."""
_NOT_STORED = {"planner", "mcp", "notify"}
"""No run goes by these, and they may hold a password or a token."""
_FIRST_DEFAULTS = {
    "parallel": 3,
    "retries": 3,
    "timeout": "60m",
    "idle_timeout": "10m",
    "review": "final",
    "land": "auto",
    "archive": False,
    "deviations": "note",
    "time": "unlimited",
    "protocol": "command",
    "required": True,
}
"""The defaults of the versions that stored no `chosen`. A stored format: never change these."""


def dump(settings: Settings) -> Stored:
    return {**_values(settings), _CHOSEN: _values(settings, only_chosen=True)}


def load(stored: Stored) -> Settings:
    """A setting that this version lacks is dropped, and a new one has its default.

    The exception is the sandbox: a run whose first checks had none goes on without, until `amend`.
    """
    return Settings.model_validate({"sandbox": {"mode": "off"}, **stored}, extra="ignore")


def with_flags(stored: Stored, flags: Stored) -> Stored:
    return {**stored, **flags, _CHOSEN: {**_chosen(stored), **flags}}


def were_edited(stored: Stored, today: Settings) -> bool:
    """Whether a setting that the user wrote, then or now, differs from what the run goes by.

    So an upgrade that adds a setting, drops one or changes a default is no edit.
    """
    # A command that is allowed for good is in force at once, with nothing to adopt.
    now = {**_values(today), "allow_exact": stored.get("allow_exact", [])}
    then = _values(load(stored))
    return any(_differs(then, now, chosen) for chosen in (_chosen(stored), dump(today)[_CHOSEN]))


def _values(settings: Settings, *, only_chosen: bool = False) -> Stored:
    return settings.model_dump(by_alias=True, exclude=_NOT_STORED, exclude_unset=only_chosen)


def _chosen(stored: Stored) -> Stored:
    return stored[_CHOSEN] if _CHOSEN in stored else _without_first_defaults(stored)


def _without_first_defaults(table: Stored) -> Stored:
    return {
        key: _without_first_defaults(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value != _FIRST_DEFAULTS.get(key) and (value != [] or key in ("checks", "setup"))
    }


def _differs(then: object, now: object, chosen: object) -> bool:
    if isinstance(then, dict) and isinstance(now, dict) and isinstance(chosen, dict):
        return any(_differs(then.get(key), now.get(key), chosen[key]) for key in chosen)
    return then != now
