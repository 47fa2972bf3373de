"""What an agent is started with, and where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

Json = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class AgentConfig:
    """One layer of an agent's configuration. Later layers win."""

    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    config: Json = field(default_factory=dict)
    """Merged into the JSON that the profile's `config_variable` holds."""
    session: Json = field(default_factory=dict)
    """The `_meta` of `session/new`."""
    mode: str | None = None
    """For `session/set_mode`."""
    loads: tuple[str, ...] = ()
    """The rule files in its working folder that it then loads by itself."""


class Place(NamedTuple):
    """Where an agent is about to work."""

    workdir: Path
    checkout: Path
    """The user's own. Settings that start programs come from here, out of a worker's reach."""
    scratch: Path
    """A private folder, for files that the agent is handed."""
    env: Mapping[str, str]
    read_only: bool = False
    briefing: Path | None = None
    """The folder of the files that its prompt points to, if that is outside `workdir`."""

    def folder(self, variable: str, default: str) -> Path:
        """The folder that `variable` names, or else `default` under HOME."""
        return Path(self.env.get(variable) or Path(self.env.get("HOME") or Path.home(), default))


def merged(below: Json, above: Json) -> Json:
    """The keys of `above` come last, because in opencode the last rule that matches wins."""
    result = {key: value for key, value in below.items() if key not in above}
    for key, value in above.items():
        both = isinstance(value, Mapping) and isinstance(below.get(key), Mapping)
        result[key] = merged(below[key], value) if both else value
    return result
