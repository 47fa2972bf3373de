"""Opens or updates a branch's pull request through `gh` or `glab`.

Every call names its repository and branches, and `--fill` is never given. That is what keeps the
tools from choosing a remote, pushing, forking or asking.
"""

import json
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlencode

from planrun.workers.remote_address import Address, address_of

Call = Callable[[Sequence[str], str], tuple[bool, str]]
"""Runs argv with that input. Gives whether it exited 0, and then its stdout, or else all output."""

ENVIRONMENT = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_FORCE_TTY": "",
    "GLAB_NO_PROMPT": "true",
    "GLAB_CHECK_UPDATE": "false",
    "GIT_TERMINAL_PROMPT": "0",
    "NO_COLOR": "1",
    "CLICOLOR_FORCE": "0",
}

_CUT = "_This report was too long for a pull request, so its end was cut._\n\n"
_TITLE_LENGTH, _CAUSE_LENGTH = 255, 400
_OTHER_FORGES = re.compile(r"bitbucket|codeberg|gitea|forgejo|\bsr\.ht$|\bazure\.com$")
_SSH_ON_PORT_443 = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_URL_LINE = re.compile(r"(?m)^\s*(https?://\S+)\s*$")
_GLAB_RECOVERY = re.compile(r"(?m)^.*(?:recovery file|--recover).*$")
_QUICK_ACTION = re.compile(r"(?m)^(?=/\w+(?:\s|$))")


class PullRequest(NamedTuple):
    branch: str
    """Pushed already."""
    base: str
    """The name that the branch to merge into has on its remote."""
    title: str
    body: str
    push_url: str
    """Of the remote that has `branch`. It may be a local path, and may hold credentials."""
    base_url: str
    """Of the remote that has `base`, which is another one for a fork."""
    url: str = ""
    """Of the request, if an earlier call gave one."""
    may_follow: tuple[str, ...] = ()
    """The states in which an earlier request does not stand in the way of a new one."""


class Published(NamedTuple):
    url: str
    """Empty if no request is known to be open."""
    problem: str
    """Empty if all went well. Otherwise the cause, and what to do by hand."""


class _Found(NamedTuple):
    url: str
    state: str
    """`open`, `closed` or `merged`."""


class _Failed(Exception):
    pass


class _Tool(ABC):
    name: str
    forge: str
    body_bytes: int

    def __init__(
        self, request: PullRequest, call: Call, head: Address | None, base: Address | None
    ) -> None:
        self.request, self._call, self.base = request, call, base
        is_fork = head and base and head.project.lower() != base.project.lower()
        self.fork = head if is_fork else None

    @abstractmethod
    def requests(self) -> list[_Found]:
        """The branch's requests in any state, newest first, and into any base: it can be edited."""

    @abstractmethod
    def state_of(self, url: str) -> str: ...

    @abstractmethod
    def create(self) -> str:
        """Gives what the tool printed."""

    @abstractmethod
    def update(self, url: str) -> None: ...

    @abstractmethod
    def page_to_open(self, base: Address) -> str: ...

    @abstractmethod
    def repository(self, address: Address) -> str: ...

    def run(self, *words: str, stdin: str = "") -> str:
        repository = ("--repo", self.repository(self.base)) if self.base else ()
        succeeded, output = self._call([self.name, *words, *repository], stdin)
        if not succeeded:
            said = _without_credentials(_GLAB_RECOVERY.sub("", output), self.request)
            cause = said[-_CAUSE_LENGTH:].rstrip(".")
            raise _Failed(f"`{self.name} {' '.join(words[:2])}` failed: {cause or 'no output'}.")
        return output

    def objects(self, *words: str) -> list[dict[str, Any]]:
        try:
            value = json.loads(self.run(*words))
        except ValueError:
            return []
        listed = value if isinstance(value, list) else [value]
        return [each for each in listed if isinstance(each, dict)]

    @property
    def title(self) -> str:
        return " ".join(_plain(self.request.title).split())[:_TITLE_LENGTH] or self.request.branch

    def fitted(self, body: str) -> str:
        """The notice goes first, where a code block that the cut leaves open cannot swallow it."""
        if len(data := body.encode()) <= self.body_bytes:
            return body
        return _CUT + data[: self.body_bytes - len(_CUT)].decode(errors="ignore")


class _Gh(_Tool):
    name, forge = "gh", "github"
    # GitHub takes 65,536 characters, and no way of counting them finds more than there are bytes.
    body_bytes = 65_536

    def requests(self) -> list[_Found]:
        wanted = ("--head", self.request.branch, "--state", "all")
        fields = "url,state,isCrossRepository,headRepositoryOwner"
        listed = self.objects("pr", "list", *wanted, "--json", fields)
        return [_Found(e["url"], _state(e)) for e in listed if e.get("url") and self._is_ours(e)]

    def _is_ours(self, listed: dict[str, Any]) -> bool:
        """`--head` also finds the branches of that name in other people's forks."""
        if self.fork is None:
            return not listed.get("isCrossRepository")
        owner = (listed.get("headRepositoryOwner") or {}).get("login", "")
        return bool(owner.lower() == self.fork.owner.lower())

    def state_of(self, url: str) -> str:
        return _state(next(iter(self.objects("pr", "view", url, "--json", "state")), {}))

    def create(self) -> str:
        branches = ("--head", self._head, "--base", self.request.base)
        text = ("--title", self.title, "--body-file", "-")
        return self.run("pr", "create", *branches, *text, stdin=self._body)

    def update(self, url: str) -> None:
        self.run("pr", "edit", url, "--body-file", "-", stdin=self._body)

    def page_to_open(self, base: Address) -> str:
        span = f"{quote(self.request.base)}...{quote(self._head, safe='/:')}"
        return f"{base.url}/compare/{span}?expand=1"

    def repository(self, address: Address) -> str:
        return f"{address.host}{address.port}/{address.project}"

    @property
    def _head(self) -> str:
        return f"{self.fork.owner}:{self.request.branch}" if self.fork else self.request.branch

    @property
    def _body(self) -> str:
        return self.fitted(_plain(self.request.body))


class _Glab(_Tool):
    name, forge = "glab", "gitlab"
    # The body is an argument, and Linux takes none of 128 KiB.
    body_bytes = 120_000

    def requests(self) -> list[_Found]:
        wanted = ("--source-branch", self.request.branch, "--all")
        return [
            _Found(each["web_url"], _state(each))
            for each in self.objects("mr", "list", *wanted, "--output", "json")
            if each.get("web_url")
            and (each.get("source_project_id") != each.get("target_project_id")) == bool(self.fork)
        ]

    def state_of(self, url: str) -> str:
        return _state(next(iter(self.objects("mr", "view", _number(url), "--output", "json")), {}))

    def create(self) -> str:
        branches = ("--source-branch", self.request.branch, "--target-branch", self.request.base)
        # Without `--head`, glab picks the source among the remotes, whatever `--repo` says.
        head = ("--head", source.url) if (source := self.fork or self.base) else ()
        text = ("--title", self.title, "--description", self._body)
        return self.run("mr", "create", *branches, *head, *text, "--yes")

    def update(self, url: str) -> None:
        self.run("mr", "update", _number(url), "--description", self._body)

    def page_to_open(self, base: Address) -> str:
        branches = {"source_branch": self.request.branch, "target_branch": self.request.base}
        query = urlencode({f"merge_request[{key}]": name for key, name in branches.items()})
        return f"{(self.fork or base).url}/-/merge_requests/new?{query}"

    def repository(self, address: Address) -> str:
        return address.url

    @property
    def _body(self) -> str:
        # GitLab obeys a line such as `/merge` in the user's name, and an agent may have written it.
        body = self.fitted(_QUICK_ACTION.sub(r"\\", _plain(self.request.body)))
        # For glab, a lone dash opens an editor, and nothing at all means no change.
        return f"{body}\n" if body in ("", "-") else body


def publish(request: PullRequest, call: Call, path: str) -> Published:
    """Safe to repeat, since it opens a request only if the forge lists none for the branch.

    `path` is the PATH to look for the tools on.
    """
    addresses = {url: _address(url, call, path) for url in {request.push_url, request.base_url}}
    head, base = addresses[request.push_url], addresses[request.base_url]
    tools = [kind(request, call, head, base) for kind in _tools_for(base)]
    page = tools[0].page_to_open(base) if base and len(tools) == 1 else base and base.url
    to_open = f"Open a pull request from {request.branch} into {request.base} " + (
        f"at {page}" if page else "on the remote's forge."
    )
    causes = []
    for tool in (tool for tool in tools if shutil.which(tool.name, path=path)):
        try:
            found = tool.requests()
        except _Failed as failure:
            # If the host's name says nothing, it may be the other tool's.
            causes.append(str(failure))
        else:
            return _publish_with(tool, found, to_open)
    names = " or ".join(f"`{tool.name}`" for tool in tools)
    absent = f"There is no {names} on PATH." if tools else "The remote is not GitHub or GitLab."
    return _by_hand(" ".join(causes) or absent, request.url, to_open)


def _publish_with(tool: _Tool, found: list[_Found], to_open: str) -> Published:
    url = tool.request.url
    try:
        if url and all(each.url != url for each in found):
            found = [*found, _Found(url, tool.state_of(url))]
        still_open = [each.url for each in found if each.state == "open"]
        if still_open:
            url = url if url in still_open else still_open[0]
            tool.update(url)
            return Published(url, "")
        if found and found[0].state not in tool.request.may_follow:
            # Someone chose to end it, so whether there is to be another is theirs to say.
            ended = f"{found[0].url} was {found[0].state}, so it was not updated."
            return _by_hand(ended, "", to_open)
        url = _create(tool)
    except _Failed as failure:
        return _by_hand(str(failure), url, to_open)
    return Published(url, "")


def _create(tool: _Tool) -> str:
    try:
        if printed := _URL_LINE.findall(tool.create()):
            return _USER_INFO.sub("", printed[-1])
        # glab exits 0 and does nothing if it knows none of the remotes' hosts.
        failure = _Failed(f"`{tool.name}` gave no address of a new request.")
    except _Failed as error:
        failure = error
    # The answer may have been lost, or a call from before a crash may have got there first.
    with suppress(_Failed):
        for each in tool.requests():
            if each.state == "open":
                return each.url
    raise failure


def _by_hand(cause: str, url: str, to_open: str) -> Published:
    advice = f"The branch is pushed; edit the description by hand at {url}" if url else to_open
    return Published(url, f"{cause} {advice}")


def _tools_for(base: Address | None) -> list[type[_Tool]]:
    both: list[type[_Tool]] = [_Gh, _Glab]
    host = base.host.lower() if base else ""
    if named := [kind for kind in both if kind.forge in host]:
        return named
    if host.endswith(".ghe.com"):
        return [_Gh]
    # Either tool would send its token to any host that it is given.
    return [] if _OTHER_FORGES.search(host) else both


def _address(url: str, call: Call, path: str) -> Address | None:
    """The tools look up an alias in ssh's settings for a remote, but not for `--repo`."""
    if (address := address_of(url)) is None or not address.over_ssh:
        return address
    host = address.host
    if shutil.which("ssh", path=path):
        succeeded, settings = call(["ssh", "-G", host], "")
        if succeeded and (named := re.search(r"(?m)^hostname (\S+)$", settings)):
            host = named[1]
    return address._replace(host=_SSH_ON_PORT_443.get(host, host))


def _state(listed: dict[str, Any]) -> str:
    state = str(listed.get("state")).lower()
    return state if state in ("closed", "merged") else "open"


def _number(url: str) -> str:
    """glab's manual takes a number or a branch, and no URL."""
    return found[1] if (found := re.search(r"/(\d+)/?$", url)) else url


def _plain(text: str) -> str:
    """Text that can be an argument, with one kind of line break."""
    return re.sub(r"\r\n?", "\n", text.replace("\0", "")).encode(errors="replace").decode()


def _without_credentials(output: str, request: PullRequest) -> str:
    output = _USER_INFO.sub("", output)
    for url in (request.push_url, request.base_url):
        for info in _USER_INFO.findall(url) if url.startswith("http") else ():
            secret = info[:-1].partition(":")[2] or info[:-1]
            for form in filter(None, (secret, unquote(secret))):
                output = output.replace(form, "***")
    return " ".join(output.split())
