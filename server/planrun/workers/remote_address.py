"""Where a git remote is on the web, going by its URL."""

import re
from typing import NamedTuple

_WITH_SCHEME = re.compile(r"([a-z+]+)://(?:[^/]*@)?(\w[\w.-]*)(:\d+)?:?/(.+)", re.IGNORECASE)
_SCP_LIKE = re.compile(r"(?:[^/:]*@)?(\w[\w.-]*):(?!//)(.+)")
_PROJECT = re.compile(r"[\w.~-]+(?:/[\w.~-]+)+")


class Address(NamedTuple):
    """It never holds the URL's credentials."""

    scheme: str
    host: str
    port: str
    """With its colon, or empty. That of ssh or git's own protocol says nothing of the web's."""
    project: str
    over_ssh: bool

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}{self.port}/{self.project}"

    @property
    def owner(self) -> str:
        return self.project.partition("/")[0]


def address_of(url: str) -> Address | None:
    """None for a local path, and for any URL that names no owner and project."""
    if found := _WITH_SCHEME.fullmatch(url):
        scheme, host, port, path = found[1].lower(), found[2], found[3] or "", found[4]
    elif found := _SCP_LIKE.fullmatch(url):
        scheme, host, port, path = "ssh", found[1], "", found[2]
    else:
        return None
    project = path.strip("/").removesuffix(".git")
    if scheme == "file" or not _PROJECT.fullmatch(project):
        return None
    if scheme in ("http", "https"):
        return Address(scheme, host, port, project, over_ssh=False)
    return Address("https", host, "", project, over_ssh="ssh" in scheme)
