"""A uv workspace, whose members share the environment at its root."""

from fnmatch import fnmatchcase

from planrun.config.detect.manifests import section, strings
from planrun.config.projects.folder import Folder
from planrun.config.projects.python.declared import PYPROJECT


def root_of(folder: Folder) -> Folder | None:
    parents = folder.parents() if folder.has(PYPROJECT) else ()
    return next((root for root in parents if _is_member(folder.path, root)), None)


def members_of(root: Folder) -> list[Folder]:
    inner = dict.fromkeys(p.folder for p in root.inner if p.installed_by == root.path)
    return [Folder(root.tree, path) for path in inner if _is_member(path, root)]


def _is_member(path: str, root: Folder) -> bool:
    workspace = section(root.table(PYPROJECT), "tool", "uv", "workspace")

    def is_in(key: str) -> bool:
        patterns = (root.at(pattern).path for pattern in strings(workspace.get(key)))
        return any(fnmatchcase(path, p) and path.count("/") == p.count("/") for p in patterns)

    return is_in("members") and not is_in("exclude")
