"""A file of the user's checkout that no commit holds, and so no lane."""

import glob
import os
import posixpath
import re
from collections.abc import Sequence
from itertools import islice

from planrun.config.detect.manifests import small_text
from planrun.repo import untracked
from planrun.runtime.causes.failure import Failure, paths_in
from planrun.runtime.causes.setting_lines import set_to
from planrun.runtime.checkout_paths import BUILT
from planrun.secrets.file_names import is_secret_by_name

_MODULE_ENDINGS = ("", ".py", ".ts", ".tsx", ".js", ".mjs", ".cjs", ".json", ".rs", ".rb")
_SETTINGS = re.compile(r"\.(ya?ml|toml|json|ini|cfg|conf|properties)$")
_VARIABLE = re.compile(r"(?m)^[ \t]*(?:export[ \t]+)?([A-Z][A-Z0-9_]{2,})[ \t]*=")
_KEY = re.compile(r"""(?m)^[ \t{\[]*["']?(\w{3,})["']?[ \t]*[=:\]]""")
_GO_NAME = re.compile(r"(?m)^(?:func|type|var|const) (\w+)")
_IS_UNSET = re.compile(
    r"(?i)KeyError|not (set|found|defined|present|provided|configured)|unset|undefined|missing"
    r"|required|unbound|must be|is empty|\bset the\b|please set|parameter null"
)
_READ_WITHOUT_DEFAULT = re.compile(
    r"""(?:environ(?:\.get)?|getenv|\.env)[.(\[]["']?(\w++)["']?+[)\]]?+"""
    r"""(?!\s*(?:,\s*["'\d]|\|\||\?\?|or ))"""
)
_MOST_FOLDERS, _MOST_NAMED = 200, 5


def named_as_missing(failure: Failure) -> str | None:
    found = [path for name in failure.missing_paths for path in _lacking(failure, name, ("",))]
    for module in failure.missing_modules:
        paths = _lacking(failure, _as_a_path(module), _MODULE_ENDINGS)
        # One module of a generated folder imports the next.
        found += [_whole(failure, path) for path in paths]
    # A folder may be named only as a part of a file's path.
    found = [p for p in dict.fromkeys(found) if not any(o.startswith(f"{p}/") for o in found)]
    if not found:
        return None
    if len(found) > _MOST_NAMED:
        found = list(dict.fromkeys(_whole(failure, path) for path in found))[:_MOST_NAMED]
    return f"It did not find {', '.join(found)}. {why_and_mend(failure, found)}"


def defines_a_missing_name(failure: Failure) -> str | None:
    """Only a name is ever shown, and never its value."""
    complaints = "\n".join(filter(_IS_UNSET.search, failure.lines))
    # Any dict raises a KeyError.
    is_of_a_dict = not re.search(r"environ|[ /<]os(\.py|>)", failure.output)
    unset = re.sub(r"KeyError.*", "", complaints) if is_of_a_dict else complaints
    words = set(re.findall(r"\w+", unset))
    if re.search(r"\b(None|undefined)\b", failure.output):
        words.update(_READ_WITHOUT_DEFAULT.findall(failure.output))
    # pydantic puts a variable's name in lower case, on the line above.
    words |= {name.upper() for name in re.findall(r"(\w+)\n +[Ff]ield required", failure.output)}
    keys = set(re.findall(r"(?:KeyError: '|No section: '|undefined: (?:\w+\.)?)(\w+)", complaints))
    for path in _lacking_files(failure) if words or keys else ():
        if is_secret_by_name(path) or path.endswith(".envrc"):
            pattern, wanted = _VARIABLE, words.difference(failure.env)
        elif _SETTINGS.search(path) or path.endswith(".go"):
            pattern, wanted = _GO_NAME if path.endswith(".go") else _KEY, keys
        else:
            continue
        defined = pattern.findall(small_text(failure.checkout / path)) if wanted else []
        if name := next((name for name in defined if name in wanted), None):
            likely = f"It probably needs {path}, which defines {name}."
            return f"{likely} {why_and_mend(failure, [path])}"
    return None


def named_by_the_command(failure: Failure) -> str | None:
    """A command also names the files that it writes, so this is only for one that gives no clue."""
    for source, text in () if failure.names_tests else failure.scripts:
        for path in (path for name in paths_in(text) for path in _lacking(failure, name, ("",))):
            is_input = is_secret_by_name(path) or _SETTINGS.search(path)
            if failure.is_silent or (is_input and posixpath.basename(path) in failure.output):
                likely = f"It may need {path}, which {source} names."
                return f"{likely} {why_and_mend(failure, [path])}"
    return None


def why_and_mend(failure: Failure, paths: Sequence[str]) -> str:
    them = "it" if len(paths) == 1 else "them"
    copies = [*failure.ctx.settings.copy_files, *map(glob.escape, paths)]
    copy = set_to(failure.ctx, "copy", copies)
    if not any(_has_to_do_with(path, failure.ignored) for path in paths):
        mend = f"To bring {them} in, " if any(map(is_secret_by_name, paths)) else ""
        mend = mend or f"Commit {them}, or "
        return f"Your checkout has {them} uncommitted, and a lane has only commits. {mend}{copy}."
    why = f"Your checkout has {them}, but git ignores {them}, so a lane does not."
    if any(BUILT.intersection(path.split("/")) for path in paths):
        # A copy would have the checks test the user's old build, whatever a task changes.
        return f"{why} If a build makes {them}, put the build's command before this one."
    return f"{why} To bring {them} in, {copy}."


def _as_a_path(module: str) -> str:
    if re.fullmatch(r"\w+(\.\w+)+", module):
        return module.replace(".", "/")
    # An alias for the source folder, or the name of a Go module, comes before the path.
    return re.sub(r"^[@~]/|^\w[\w-]*\.[\w.-]+/([\w.-]+/[\w.-]+/(?=.)|[\w.-]+/)", "", module)


def _lacking(failure: Failure, name: str, endings: Sequence[str]) -> list[str]:
    """The uncommitted path that `name` means, if any. The output seldom says from which folder."""
    if os.path.isabs(name):
        name, folders = os.path.relpath(name, failure.lane), ["."]
    else:
        above = (each for path in failure.uncommitted for each in untracked.folders_above(path))
        folders = [failure.folder, ".", *islice(dict.fromkeys(above), _MOST_FOLDERS)]
        name = re.sub(r"^(\.\.?/)+", "", name)
    for path in (posixpath.normpath(f"{at}/{name}{end}") for at in folders for end in endings):
        if failure.only_the_checkout_has(path) and _is_uncommitted(failure, path):
            return [path]
    return []


def _is_uncommitted(failure: Failure, path: str) -> bool:
    is_generated = any(map(failure.is_generated, (*untracked.folders_above(path), path)))
    return not is_generated and _has_to_do_with(path, failure.uncommitted)


def _has_to_do_with(path: str, entries: list[str]) -> bool:
    """Whether it is one of them, is in one, or holds one."""
    folder = f"{path}/"
    return untracked.is_under(path, entries) or any(each.startswith(folder) for each in entries)


def _whole(failure: Failure, path: str) -> str:
    """The uncommitted folder that `path` is in, or else itself."""
    folders = [each for each in untracked.folders_above(path) if each in failure.uncommitted]
    return folders[-1].removesuffix("/") if folders else path


def _lacking_files(failure: Failure) -> list[str]:
    """Those nearest to where the command ran come first."""
    found = [path for path in failure.uncommitted if not path.endswith("/")]
    for folder in islice((p for p in failure.uncommitted if p.endswith("/")), _MOST_FOLDERS):
        inside = islice((failure.checkout / folder).glob("*"), 50)
        found += [f"{folder}{file.name}" for file in inside]

    def distance(path: str) -> tuple[bool, int, str]:
        is_elsewhere = (posixpath.dirname(path) or ".") != failure.folder
        return is_elsewhere, path.count("/"), path

    return sorted(filter(failure.only_the_checkout_has, found), key=distance)
