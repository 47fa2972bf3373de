"""Asks every kind about every folder that may hold a project."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable

from planrun.config.projects import aside
from planrun.config.projects.file_names import MARKS
from planrun.config.projects.folder import Folder, Tree
from planrun.config.projects.kinds import KINDS
from planrun.config.projects.model import Detected, Project
from planrun.config.projects.overlaps import without_overlaps
from planrun.engine.messages.check_folders import is_within

_A_MARK = re.compile("|".join(map(fnmatch.translate, MARKS)))


def survey(tree: Tree) -> Detected:
    marked = {folder for path in tree.paths if (folder := _marked_by(path))}
    folders = {folder for folder in marked if not aside.is_foreign(folder)}
    main = {folder for folder in folders if not aside.is_beside(folder)}
    projects = _projects(tree, {"", *main})
    if main != folders and not any(project.has_tests for project in projects):
        wider = _projects(tree, {"", *folders})
        projects = [each for each in wider if each.has_tests or each.folder in ("", *main)]
    return Detected(tuple(without_overlaps(projects, tree)))


def _marked_by(path: str) -> str:
    folder, name = posixpath.split(path)
    if name.endswith(".txt") and posixpath.basename(folder) == "requirements":
        return posixpath.dirname(folder)
    return folder if _A_MARK.match(name) else ""


def _projects(tree: Tree, folders: Iterable[str]) -> list[Project]:
    """The outer ones first, though they are found last."""
    projects: list[Project] = []
    for path in sorted(folders, reverse=True):
        folder = Folder(tree, path, tuple(p for p in projects if is_within(p.folder, path)))
        found = (next(filter(None, (kind.find(folder) for kind in kinds)), None) for kinds in KINDS)
        projects[:0] = (project.from_the_root() for project in found if project)
    return projects
