"""A folder beside the user's checkout, such as another repository, that a relative path leads to.

It is linked in unasked only for a confined command. Through the link, any other could change the
user's own files.
"""

import os
import posixpath
import re
import shlex
from pathlib import Path

from planrun.advice import Advice
from planrun.runtime.causes.failure import Failure, paths_in
from planrun.runtime.causes.setting_lines import set_to
from planrun.runtime.detection import detect
from planrun.runtime.sandbox.choice import backend_for

_DEEPEST_LINK = 2
"""Further up, the link would be among the lanes of other repositories. A confined setup can
write only right beside its lane."""


def missing_sibling(failure: Failure) -> str | None:
    missing = [*failure.missing_paths, *failure.missing_modules]
    for name in missing:
        if sibling := _sibling_at(failure, failure.folder, name):
            return f"It did not find {sibling}. {_why_and_mend(failure, sibling)}"
    if not missing and not failure.is_silent:
        return None
    words = {_plain(part) for name in missing for part in (name, *re.split("[/.]", name)[:1])}
    sources = [(name, failure.folder, text) for name, text in failure.scripts]
    if missing:
        sources += [(p, posixpath.dirname(p), text) for p, text in failure.manifests.items()]
        for path, text in failure.mentioned.items():
            sources += [
                (path, folder, text) for folder in (failure.folder, posixpath.dirname(path))
            ]
    for source, folder, text in sources:
        for line in (line for line in text.splitlines() if "../" in line):
            for path in paths_in(line):
                sibling = _sibling_at(failure, folder, path)
                if sibling and (not missing or words & _names_for(failure, sibling, line, path)):
                    likely = f"It probably needs {sibling}, which {source}"
                    return f"{likely} names. {_why_and_mend(failure, sibling)}"
    return None


def _sibling_at(failure: Failure, folder: str, name: str) -> str | None:
    """Such as `../shared-lib`, if `name` leads into that, and only the checkout has it."""
    # A tracked link may lead out of the lane too.
    path = os.path.relpath(os.path.realpath(failure.lane / folder / name), failure.lane.resolve())
    found = re.match(r"(\.\./)+[^/]+", path)
    if found and failure.only_the_checkout_has(found[0]):
        return found[0] if os.path.exists(failure.checkout / path) else None
    return None


def _names_for(failure: Failure, sibling: str, line: str, path: str) -> set[str]:
    """What an import may call it: by its folder, by a module in it, or as the manifest does."""
    folder = failure.checkout / sibling / path.partition(posixpath.basename(sibling))[2].strip("/")
    modules = (file.stem for each in (folder, folder / "src") for file in each.glob("[!.]*"))
    key = re.findall(r"[@\w][\w./-]*", line.partition(path)[0])[-2:]
    return set(map(_plain, (Path(sibling).name, *modules, *key))) - {""}


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _why_and_mend(failure: Failure, sibling: str) -> str:
    why = "That is beside your checkout, and a lane is in another folder."
    ctx = failure.ctx
    if sibling.count("../") > (1 if backend_for(ctx.settings, "setup") else _DEEPEST_LINK):
        return f"{why} To work in your checkout, {Advice.START_IN_PLACE}"
    link = shlex.join(["ln", "-sfn", os.path.normpath(failure.checkout / sibling), sibling])
    setup = ctx.settings.setup
    if setup is None:
        setup = [step.command for step in detect(failure.checkout, untracked=False).setup]
    return f"{why} To let lanes use yours, {set_to(ctx, 'setup', [link, *setup])}."
