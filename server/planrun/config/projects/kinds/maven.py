"""A Maven build, with its modules."""

import re

from planrun.config.projects.build_wrappers import program_for
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project

_FILE = "pom.xml"
_LINTERS = {
    "maven-checkstyle-plugin": "checkstyle:check",
    "spotless-maven-plugin": "spotless:check",
}


def find(folder: Folder) -> Project | None:
    if not folder.has(_FILE) or any(folder.path in _modules(p) for p in folder.parents()):
        return None
    maven, text = f"{program_for(folder, 'mvnw', 'mvn')} -B", _text(folder)
    checks = [folder.step(f"{maven} test", _FILE)]
    goals = (goal for plugin, goal in _LINTERS.items() if plugin in text)
    checks += (folder.step(f"{maven} {goal}", _FILE, optional=True) for goal in goals)
    own = re.sub(r"(?s)<parent>.*?</parent>", "", text)
    names = re.findall(r"<artifactId>\s*([^<\s]+)", own)[:1]
    return Project(folder.path, (), tuple(checks), tuple(names), "java")


def _modules(folder: Folder) -> list[str]:
    named = re.findall(r"<(?:module|subproject)>\s*([^<\s]+)", _text(folder))
    return [folder.at(name.removesuffix(_FILE)).path for name in named]


def _text(folder: Folder) -> str:
    return re.sub(r"(?s)<!--.*?-->", "", folder.text(_FILE))
