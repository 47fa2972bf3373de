"""What a Python project's manifests say that it needs, whichever manager they are written for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from packaging.utils import canonicalize_name

from planrun.config.detect.manifests import ini_section, parse_table, section, strings
from planrun.config.projects.folder import Folder

PYPROJECT = "pyproject.toml"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
_SETUP_EXTRA = re.compile(r"""["']?\b(dev|tests?|testing)["']?\s*[:=]\s*[\[(\w]""")


def name_of(requirement: str) -> str:
    found = _NAME.match(requirement.strip())
    return canonicalize_name(found[0]) if found else ""


@lru_cache(maxsize=8)
def _versions_in(lock: str) -> Mapping[str, Sequence[str]]:
    """Projects are detected for each lane and task, and a lock file is slow to parse."""
    packages = parse_table("lock.toml", lock).get("package")
    found: dict[str, list[str]] = {}
    listed = packages if isinstance(packages, list) else ()
    for package in (each for each in listed if isinstance(each, dict)):
        source = section(package, "source")
        versions = found.setdefault(name_of(str(package.get("name"))), [])
        versions += [str(package.get("version"))] if "registry" in source or not source else []
    return found


@dataclass(frozen=True)
class Declared:
    folder: Folder

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return self.folder.table(PYPROJECT)

    @property
    def tool(self) -> dict[str, Any]:
        return section(self.pyproject, "tool")

    @property
    def has_setup_script(self) -> bool:
        """A package may have a module of that name too."""
        return "setup(" in self.folder.text("setup.py") and not self.folder.has("__init__.py")

    @property
    def is_packaged(self) -> bool:
        # pip will say what is wrong with the file.
        is_broken = "[project]" in self.folder.text(PYPROJECT) and not self.pyproject
        return is_broken or "build-system" in self.pyproject or self.has_setup_script

    @property
    def is_a_project(self) -> bool:
        return self.is_packaged or "project" in self.pyproject or "poetry" in self.tool

    @property
    def has_own_package(self) -> bool:
        """False for an application that says so, or that Poetry would find no package in."""
        poetry = section(self.tool, "poetry")
        if False in (poetry.get("package-mode"), section(self.tool, "uv").get("package")):
            return False
        module = self.name.replace("-", "_")
        places = (module, f"src/{module}")
        is_there = any(self.folder.has_folder(p) or self.folder.has(f"{p}.py") for p in places)
        is_built_by_poetry = "poetry" in str(
            self.pyproject.get("build-system", poetry and "poetry")
        )
        return is_there or "packages" in poetry or not is_built_by_poetry

    @cached_property
    def manifest(self) -> str | None:
        if self.has_setup_script and "project" not in self.pyproject:
            return "setup.py"
        if self.is_a_project or self.groups:
            return PYPROJECT
        return self.folder.has("Pipfile", *self.requirement_files)

    @cached_property
    def requirement_files(self) -> list[str]:
        return self.folder.matching(
            "*requirements*.txt", "requirements/*.txt", "test*/requirements*.txt"
        )

    @property
    def name(self) -> str:
        tables = (section(self.pyproject, "project"), section(self.tool, "poetry"))
        return str(canonicalize_name(next((str(t["name"]) for t in tables if "name" in t), "")))

    @cached_property
    def dependencies(self) -> list[str]:
        listed = strings(section(self.pyproject, "project").get("dependencies"))
        listed += _from_table(section(self.tool, "poetry", "dependencies"))
        return [*listed, *_from_table(section(self._pipfile, "packages"))]

    @cached_property
    def extras(self) -> dict[str, list[str]]:
        tables = section(self.tool, "poetry", "extras")
        tables = tables | section(self.pyproject, "project", "optional-dependencies")
        found = {name: strings(listed) for name, listed in tables.items()}
        in_ini = ini_section(self.folder.text("setup.cfg"), "options.extras_require") or {}
        found |= {name: text.split("\n") for name, text in in_ini.items()}
        # `setup.py` is a program, so only the usual names are looked for.
        script = self.folder.text("setup.py") if "extras" in self.folder.text("setup.py") else ""
        return {name: list[str]() for name in _SETUP_EXTRA.findall(script)} | found

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        standard = section(self.pyproject, "dependency-groups")
        found = {name: list(_with_included(standard, name, ())) for name in standard}
        poetry = section(self.tool, "poetry")
        others = [
            *(
                (n, _from_table(section(poetry, "group", n, "dependencies")))
                for n in section(poetry, "group")
            ),
            ("dev", _from_table(section(poetry, "dev-dependencies"))),
            ("dev", strings(section(self.tool, "uv").get("dev-dependencies"))),
            ("dev", strings(section(self.tool, "rye").get("dev-dependencies"))),
            ("dev", _from_table(section(self._pipfile, "dev-packages"))),
            *((n, strings(v)) for n, v in section(self.tool, "pdm", "dev-dependencies").items()),
        ]
        for name, listed in others:
            if listed:
                found[name] = [*found.get(name, ()), *listed]
        return found

    @cached_property
    def locked(self) -> Mapping[str, Sequence[str]]:
        """The versions of each package in the lock file. One that is not from an index has none."""
        file = self.folder.has("uv.lock", "poetry.lock", "pdm.lock")
        return _versions_in(self.folder.text(file) if file else "")

    def pinned(self, requirements: Iterable[str]) -> list[str]:
        """Each name that the lock file has one version of, at that version."""
        found = list(requirements)
        versions = {name: self.locked.get(name, []) for name in map(name_of, found)}
        pins = {f"{name}=={each[0]}" for name, each in versions.items() if len(each) == 1}
        bare = {name_of(pin) for pin in pins}
        conditional = {name_of(each) for each in found if ";" in each}
        pins = {pin for pin in pins if name_of(pin) not in conditional}
        return [*(each for each in found if each not in bare - conditional), *sorted(pins)]

    @cached_property
    def local_packages(self) -> list[str]:
        """The paths of those in the same repository, which pip would look for in an index."""
        sources = section(self.tool, "poetry", "dependencies") | section(self.tool, "uv", "sources")
        tables = {name_of(name): each for name, each in sources.items() if isinstance(each, dict)}
        paths = [str(table["path"]) for table in tables.values() if "path" in table]
        if members := {name for name, table in tables.items() if table.get("workspace")}:
            manifests = (p for p in self.folder.tree.paths if p.endswith(f"/{PYPROJECT}"))
            places = (Folder(self.folder.tree, path.rpartition("/")[0]) for path in manifests)
            paths += (self.folder.way_to(p.path) for p in places if Declared(p).name in members)
        return [path if path.startswith(".") else f"./{path}" for path in paths]

    @cached_property
    def _pipfile(self) -> dict[str, Any]:
        return parse_table("Pipfile.toml", self.folder.text("Pipfile"))


def _with_included(groups: dict[str, Any], name: str, above: tuple[str, ...]) -> Iterator[str]:
    listed = groups.get(name)
    for entry in listed if isinstance(listed, list) and name not in above else ():
        if isinstance(entry, dict):
            yield from _with_included(groups, str(entry.get("include-group")), (*above, name))
        else:
            yield str(entry)


def _from_table(table: dict[str, Any]) -> list[str]:
    """Poetry's and Pipenv's `name = constraint`, as pip would take them."""
    found = []
    for name, value in table.items():
        options = value if isinstance(value, dict) else {"version": value}
        if name != "python" and not options.keys() & {"optional", "path", "git", "url", "python"}:
            extras = ",".join(strings(options.get("extras")))
            versions = as_specifier(str(options.get("version", "")))
            found.append(f"{name}{f'[{extras}]' if extras else ''}{versions}")
    return found


def as_specifier(constraint: str) -> str:
    """A constraint of Poetry's in the standard form. Empty for one that has no such form."""
    found = re.fullmatch(r"([\^~]?)(\d+(?:\.\d+)*)", constraint.replace(" ", ""))
    if not found:
        is_standard = re.fullmatch(r"((==|[<>!~]=|[<>])[\w.*]+,?)+", constraint.replace(" ", ""))
        return constraint.replace(" ", "") if is_standard else ""
    mark, version = found.groups()
    parts = [int(part) for part in version.split(".")]
    first = next((at for at, part in enumerate(parts) if part), len(parts) - 1)
    at = first if mark == "^" else min(1, len(parts) - 1)
    limit = ".".join(map(str, [*parts[:at], parts[at] + 1]))
    return f">={version},<{limit}" if mark else f"=={version}"
