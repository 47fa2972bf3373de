"""Reads and merges the settings of the user, the repository, the plan and the flags.

The models are imported late. They are slow to build, and `status` only names the files.
"""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import platformdirs

from planrun.config import users_rules
from planrun.config.approval import APPROVAL_MODES
from planrun.config.problems import Problem, SettingsError, problems_in
from planrun.plan.diagnostics.garbled_text import how_to_mend
from planrun.plan.encoding import NotText, decode

if TYPE_CHECKING:
    from planrun.config.settings import NotifySettings, Settings

PROJECT_FILE = "planrun.toml"
FRONT_MATTER = "The plan's front matter"

_ALLOWING = ("allow", "allow_exact")
_STRING_OR_ODD_SPACE = re.compile(
    r"""(#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')|[\u00a0\u202f\u3000]""",
    re.DOTALL,
)
_LOOKALIKES = {**dict.fromkeys("“”‘’", "a curly quote"), "＝": "a full-width equals sign"}


def user_file() -> Path:
    return platformdirs.user_config_path("planrun") / "config.toml"


def load_settings(
    root: Path | None,
    front_matter: Mapping[str, object] | None = None,
    flags: Mapping[str, object] | None = None,
) -> "Settings":
    """The merged settings. Raises `SettingsError` with every problem of every layer."""
    from planrun.config.settings import Settings, UserSettings, UsersRules

    user = read_toml(user_file())
    shared: list[tuple[str, Mapping[str, Any]]] = [(FRONT_MATTER, front_matter or {})]
    if root is not None:
        shared.insert(0, (str(root / PROJECT_FILE), read_toml(root / PROJECT_FILE)))
    problems = problems_in(UserSettings, user, str(user_file()))
    for source, values in (*shared, ("What you entered", flags or {})):
        problems += problems_in(Settings, values, source)
    if problems:
        raise SettingsError(*problems)

    here = user.pop("repositories", {}).get(str(root), {})
    user |= users_rules.for_a_repository(user, here, UsersRules.model_fields)
    merged = {**user, **{key: [*user.get(key, []), *here.get(key, [])] for key in _ALLOWING}}
    merged["approval"] = here.get("approval") or user.get("approval")
    if sandbox := _added_up(user.get("sandbox", {}), here.get("sandbox", {})):
        merged["sandbox"] = sandbox
    merged["notify"] = _notify(user, here)
    for _, values in shared:
        merged = _overlay(merged, _without_loosening(values, merged))
    merged |= users_rules.restored(user, merged)
    return Settings.model_validate(_overlay(merged, flags or {}))


def load_notify(root: Path) -> "NotifySettings":
    """Only `[notify]`, so that a mistake in another setting or layer silences nothing."""
    from planrun.config.settings import NotifySettings, UserSettings

    user = read_toml(user_file())
    problems = problems_in(UserSettings, user, str(user_file()))
    if in_the_way := [each for each in problems if _hides_notify(each.key, root)]:
        raise SettingsError(*in_the_way)
    here = user.get("repositories", {}).get(str(root), {})
    return NotifySettings.model_validate(_notify(user, here))


def has_notify_urls() -> bool:
    """Whether the user's file holds tokens, as those URLs do. One that is broken may."""
    try:
        return re.search(r"\burls\b", toml_text(user_file())) is not None
    except (SettingsError, OSError, NotText):
        return True


def _hides_notify(key: tuple[str, ...], root: Path) -> bool:
    places = (("notify",), ("repositories", str(root), "notify"))
    return any(key[: len(place)] == place[: len(key)] for place in places)


def _notify(user: Mapping[str, Any], here: Mapping[str, Any]) -> dict[str, Any]:
    """A repository's URLs are added to the others, and its command replaces the other."""
    everywhere, own = user.get("notify", {}), here.get("notify", {})
    return {**everywhere, **own, "urls": [*everywhere.get("urls", []), *own.get("urls", [])]}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = toml_text(path)
        return tomllib.loads(text)
    except (OSError, NotText) as error:
        message = f"It cannot be read: {error}. Mend the file."
    except tomllib.TOMLDecodeError as error:
        syntax = _STRING_OR_ODD_SPACE.sub("", text)
        odd = next((name for sign, name in _LOOKALIKES.items() if sign in syntax), None)
        hint = f"It has {odd}, which TOML does not take for the plain one." if odd else "Mend it."
        message = f"It cannot be read as TOML: {error}. {hint}"
    raise SettingsError(Problem(str(path), (), message))


def toml_text(path: Path) -> str:
    """A settings file's text. No-break spaces count as spaces, except in a string."""
    try:
        text, encoding = decode(path.read_bytes())
    except FileNotFoundError:
        return ""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for found in _STRING_OR_ODD_SPACE.finditer(text):
        if not found[0].startswith("#") and encoding.hides_utf8(found[0]):
            line = text.count("\n", 0, found.start()) + 1
            message = f"The setting on line {line} is garbled. {how_to_mend(text)}"
            raise SettingsError(Problem(str(path), (), message))
    return _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", text)


def _without_loosening(values: Mapping[str, Any], below: Mapping[str, Any]) -> dict[str, Any]:
    """Drops what would loosen agents' permissions: a repository or plan may be untrusted."""
    from planrun.config.settings import SandboxMode

    guarded = (*_ALLOWING, "approval", "sandbox", "notify")
    kept = {key: value for key, value in values.items() if key not in guarded}
    kept["deny"] = [*below.get("deny", []), *values.get("deny", [])]
    current = APPROVAL_MODES.index(below.get("approval") or "allowlist")
    if values.get("approval") in APPROVAL_MODES[:current]:
        kept["approval"] = values["approval"]
    modes, in_force = get_args(SandboxMode), below.get("sandbox", {}).get("mode", "auto") or "off"
    if (mode := values.get("sandbox", {}).get("mode")) in modes[: modes.index(in_force)]:
        kept["sandbox"] = {"mode": mode}
    return kept


def _added_up(everywhere: Mapping[str, Any], here: Mapping[str, Any]) -> dict[str, Any]:
    lists = {k: [*everywhere.get(k, []), *v] for k, v in here.items() if isinstance(v, list)}
    return {**everywhere, **here, **lists}


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _overlay(merged[key], value) if both_tables else value
    return merged
