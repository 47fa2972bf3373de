"""The members of a Node workspace, and which of them must be built before another is tested."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

import yaml

from planrun.config.detect.manifests import section, strings
from planrun.config.projects.folder import Folder
from planrun.config.projects.node.managers import MANIFEST, manager_of

_NEEDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_A_TEST_FILE = re.compile(r"(^|/)(_*tests?_*/.*\.|[^/]*[._](test|spec)\.|test\.)[cm]?[jt]sx?$")


def root_of(folder: Folder) -> Folder | None:
    """The workspace that installs this package."""
    return next((root for root in folder.parents() if _is_member(folder.path, root)), None)


def members_of(root: Folder) -> list[Folder]:
    if not _patterns(root):
        return []
    places = (root.at(name).path for name in root.files if name.endswith(f"/{MANIFEST}"))
    paths = (posixpath.dirname(place) for place in places)
    return [Folder(root.tree, path) for path in paths if _is_member(path, root)]


def needs_of(folder: Folder) -> set[str]:
    package = folder.table(MANIFEST)
    return {name for key in _NEEDS for name in section(package, key)}


def test_files(folder: Folder) -> list[str]:
    return [name for name in folder.files if _A_TEST_FILE.search(name)]


def to_build_for(folder: Folder, root: Folder) -> list[Folder]:
    """The other members that it needs, and that have no code until they are built. In order."""
    by_name = {str(member.table(MANIFEST).get("name")): member for member in members_of(root)}
    seen = {folder.path}

    def needed_by(member: Folder) -> Iterator[Folder]:
        for other in (by_name[name] for name in sorted(needs_of(member)) if name in by_name):
            if other.path not in seen:
                seen.add(other.path)
                yield from needed_by(other)
                yield other

    return [member for member in needed_by(folder) if output_folder(member)]


def output_folder(folder: Folder) -> str | None:
    """The untracked folder that its `build` script makes its entry point in."""
    package = folder.table(MANIFEST)
    entries = str([package.get(key) for key in ("main", "module", "exports", "bin")])
    places = re.findall(r"'(?:\./)?([\w-]+)/[^']*\.[cm]?js'", entries)
    unbuilt = next((place for place in places if not folder.has_folder(place)), None)
    return unbuilt if "build" in section(package, "scripts") else None


def tests_its_build(folder: Folder) -> bool:
    if not (output := output_folder(folder)):
        return False
    configs = folder.matching("vite*.config.*", "jest.config.*", "tsconfig.json", MANIFEST)
    has_aliases = any(re.search(r'alias|moduleNameMapper|"paths"', folder.text(c)) for c in configs)
    own_names = [
        r"\.\./?",
        *([] if has_aliases else [re.escape(str(folder.table(MANIFEST).get("name")))]),
    ]
    imports = rf"""(from|require\(|import\()\s*['"]({"|".join(own_names)})['"]"""
    # The last is in the manifest of a test that installs the package.
    uses = re.compile(rf'\.\./{output}\b|{imports}|": "(file:|link:)?\.\.[./]*"')
    manifests = (name for name in folder.files if re.match(rf"tests?/.*{MANIFEST}$", name))
    return any(uses.search(folder.text(name)) for name in (*test_files(folder)[:200], *manifests))


def _patterns(root: Folder) -> list[str]:
    if root.has("pnpm-workspace.yaml"):
        try:
            listed = yaml.load(root.text("pnpm-workspace.yaml"), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            return []
    else:
        listed = root.table(MANIFEST).get("workspaces")
        # pnpm does not read that key.
        listed = None if listed and manager_of(root).name == "pnpm" else listed
    return strings(listed.get("packages") if isinstance(listed, dict) else listed)


def _is_member(path: str, root: Folder) -> bool:
    def matches(written: str) -> bool:
        pattern = root.at(written).path
        is_as_deep = "**" in pattern or pattern.count("/") == path.count("/")
        return is_as_deep and any(fnmatchcase(path, pattern.replace("**/", s)) for s in ("*/", ""))

    patterns = _patterns(root)
    is_left_out = any(matches(each[1:]) for each in patterns if each.startswith("!"))
    return not is_left_out and any(map(matches, patterns))
