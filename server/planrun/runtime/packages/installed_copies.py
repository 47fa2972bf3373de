"""Finds the folders of a lane that setup installed as copies, which no edit there would reach."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse

from planrun.config.detect.manifests import section, table_of

_A_PATH = re.compile(r"(?:file:|(?=\.\.?/))(.+)")


def sources_of(lane: Path, package_folders: Iterable[str], manifests: Iterable[str]) -> list[str]:
    """As paths from the lane's root. `manifests` are its `package.json` files."""
    places = [lane / folder for folder in package_folders]
    found = {*(each for place in places for each in _of_python(place))}
    found.update(each for name in manifests for each in _of_node(lane, Path(name)))
    inside = (os.path.relpath(source.resolve(), lane.resolve()) for source in found)
    return sorted(path for path in inside if not path.startswith(".."))


def _of_python(virtualenv: Path) -> Iterator[Path]:
    """Installers record where a package came from, as PEP 610 has it."""
    for file in virtualenv.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
        origin = table_of(file)
        url = urlparse(str(origin.get("url")))
        if url.scheme == "file" and not section(origin, "dir_info").get("editable"):
            yield Path(unquote(url.path))


def _of_node(lane: Path, manifest: Path) -> Iterator[Path]:
    """npm links such a package, and the other managers copy it. An example's is not installed."""
    package, folders = table_of(lane / manifest), [lane / each for each in manifest.parents]
    # Yarn's Plug'n'Play keeps its copies in a cache.
    has_pnp = any((folder / ".pnp.cjs").exists() for folder in folders)
    for name, wanted in (
        section(package, "dependencies") | section(package, "devDependencies")
    ).items():
        if found := _A_PATH.fullmatch(str(wanted)):
            source, places = folders[0] / found[1], (up / "node_modules" / name for up in folders)
            installed = next(filter(os.path.exists, places), source)
            if has_pnp or os.path.realpath(installed) != os.path.realpath(source):
                yield source
