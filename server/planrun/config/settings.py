"""Every setting, with its type and default."""

import re
from string import Formatter
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from planrun.config.approval import ApprovalMode
from planrun.engine.messages.values import MAIN_REVIEW
from planrun.plan.durations import parse_duration

MESSAGE_FIELDS = ("title", "task", "plan", "run")


def _duration(value: object) -> str:
    text = str(value)
    if text != "unlimited" and parse_duration(text) is None:
        raise ValueError('write a duration such as "90s", "60m" or "2h", or "unlimited"')
    return text


def _retries(value: object) -> object:
    if value != "unlimited" and (type(value) is not int or value < 0):
        raise ValueError('write a whole number from 0, or "unlimited"')
    return value


def _template(text: str) -> str:
    for _, name, spec, conversion in Formatter().parse(text):
        if name is not None and (name not in MESSAGE_FIELDS or spec or conversion):
            known = ", ".join(f"{{{field}}}" for field in MESSAGE_FIELDS)
            raise ValueError(f"{{{name}}} is not a field; use {known}")
    return text


def _inside_the_checkout(path: str) -> str:
    if path.startswith(("/", "~")) or ".." in path.split("/"):
        raise ValueError(f"`{path}` must be a path inside the repository, relative to its root")
    return path


def _not_blank(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("it cannot be empty or hold a NUL character")
    return text


Text = Annotated[str, AfterValidator(_not_blank)]
Duration = Annotated[str, BeforeValidator(_duration)]
_BARE_OFF = BeforeValidator(lambda value: "off" if value is False else value)
"""YAML reads a bare `off` as false."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class AgentSettings(Section):
    protocol: Literal["command", "acp"] = "command"
    command: Annotated[list[str], Field(min_length=1)]


class RoleSettings(Section):
    agent: Text | None = None
    model: Text | None = None
    prompt: Text | None = None


class ReviewerRole(RoleSettings):
    fallbacks: list[Text] = []
    """Agents that take over, in order, when the one before cannot give a review."""


class FurtherReviewer(ReviewerRole):
    command: Annotated[list[str], Field(min_length=1)] | None = None
    required: bool = True

    @model_validator(mode="after")
    def _one_way_to_start(self) -> Self:
        if self.agent and self.command:
            raise ValueError("give either `agent` or `command`, not both")
        return self


def _reviewer_names(reviewers: dict[str, FurtherReviewer]) -> dict[str, FurtherReviewer]:
    for name in reviewers:
        if name == MAIN_REVIEW or not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise ValueError(f"name it with one word other than `{MAIN_REVIEW}`, not `{name}`")
    return reviewers


class Roles(Section):
    developer: RoleSettings = RoleSettings()
    tester: RoleSettings = RoleSettings()
    researcher: RoleSettings = RoleSettings()
    reviewer: ReviewerRole = ReviewerRole()
    pm: RoleSettings = RoleSettings()
    techlead: RoleSettings = RoleSettings()


class Budget(Section):
    usd: Annotated[float, Field(gt=0)] | None = None
    tokens: Annotated[int, Field(gt=0)] | None = None
    time: Duration = "unlimited"


def _budget(value: object) -> object:
    return {"usd": value} if type(value) in (int, float) else value


SandboxMode = Literal["required", "auto", "off"]
"""Strictest first."""
Confined = Literal["setup", "hooks", "checks"]


class SandboxSettings(Section):
    mode: Annotated[SandboxMode, _BARE_OFF] = "auto"
    write: list[Text] = []
    read: list[Text] = []
    unconfined: list[Confined] = []

    @property
    def exempt(self) -> tuple[Confined, ...]:
        """`required` makes no exception."""
        return () if self.mode == "required" else tuple(dict.fromkeys(self.unconfined))


class NotifySettings(Section):
    """Either may hold a token, so neither is ever stored or shown."""

    urls: list[Text] = Field(default=[], repr=False)
    command: list[str] = Field(default=[], repr=False)


class PlannerSettings(Section):
    database: Text | None = None


class McpSettings(Section):
    """Which groups of tools the MCP server offers."""

    planner: bool = True
    board: bool = True
    delegation: bool = True


class UsersRules(Section):
    """A repository can only make these stricter than the user has set them."""

    review: Annotated[Literal["final", "task", "off"], _BARE_OFF] = "final"
    proof: Annotated[Literal["report", "required", "off"], _BARE_OFF] = "report"
    land: Literal["auto", "ask", "pr"] = "auto"
    deviations: Literal["note", "confirm"] = "note"
    budget: Annotated[Budget, BeforeValidator(_budget)] = Budget()


class Settings(UsersRules):
    agent: Text | None = None
    model: Text | None = None
    checks: list[Text] | None = None
    extra_checks: list[Text] = []
    setup: list[Text] | None = None
    # `copy` is taken by pydantic.
    copy_files: list[Annotated[Text, AfterValidator(_inside_the_checkout)]] = Field(
        default=[], alias="copy"
    )
    parallel: Annotated[int, Field(ge=1, le=8)] = 3
    parallel_checks: bool = True
    retries: Annotated[int | Literal["unlimited"], BeforeValidator(_retries)] = 3
    timeout: Duration = "60m"
    idle_timeout: Duration = "10m"
    commit_message: Annotated[Text, AfterValidator(_template)] | None = None
    ticks: Literal["live", "landed"] = "live"
    archive: bool = False
    approval: ApprovalMode | None = None
    """None: the user has not chosen yet, and `allowlist` applies."""
    allow: list[Text] = []
    allow_exact: list[Text] = []
    deny: list[Text] = []
    sandbox: SandboxSettings = SandboxSettings()
    notify: NotifySettings = NotifySettings()
    plans: list[Text] = []
    agents: dict[str, AgentSettings] = {}
    roles: Roles = Roles()
    reviewers: Annotated[dict[str, FurtherReviewer], AfterValidator(_reviewer_names)] = {}
    planner: PlannerSettings = PlannerSettings()
    mcp: McpSettings = McpSettings()

    @property
    def timeout_s(self) -> float | None:
        return parse_duration(self.timeout)

    @property
    def idle_timeout_s(self) -> float | None:
        return parse_duration(self.idle_timeout)

    def role(self, name: str) -> RoleSettings:
        found: RoleSettings = getattr(self.roles, name)
        return found

    def reviewer(self, name: str) -> ReviewerRole:
        return self.reviewers.get(name) or self.roles.reviewer


class RepositorySettings(UsersRules):
    """What the user has allowed in one repository. Only their own file can hold this."""

    approval: ApprovalMode | None = None
    allow: list[Text] = []
    allow_exact: list[Text] = []
    sandbox: SandboxSettings = SandboxSettings()
    notify: NotifySettings = NotifySettings()


class UserSettings(Settings):
    repositories: dict[str, RepositorySettings] = {}
