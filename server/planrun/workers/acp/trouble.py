"""Tells the provider's trouble from the agent's failure, by structure and never by its prose."""

from dataclasses import dataclass
from typing import Any, Literal

from planrun.engine.values import Block
from planrun.workers.acp.fields import at, number_at, one_line, text_at
from planrun.workers.agents import Agent

Kind = Literal["login", "rate-limit", "transient", "trouble"]

_AUTH_REQUIRED = -32000
_INTERNAL_ERROR = -32603
_NAMED: dict[str, Kind | None] = {
    # Claude's `errorKind`
    "authentication_failed": "login",
    "oauth_org_not_allowed": "login",
    "cloud_credential_error": "login",
    "rate_limit": "rate-limit",
    "billing_error": "trouble",
    "account_on_hold": "trouble",
    "verification_required": "trouble",
    "model_not_found": "trouble",
    "invalid_request": None,
    "max_output_tokens": None,
    # Codex's `codexErrorInfo`
    "unauthorized": "login",
    "usageLimitExceeded": "rate-limit",
    "contextWindowExceeded": None,
    # opencode's `errorName`
    "ProviderAuthError": "login",
    "ContextOverflowError": None,
}
"""None: the attempt itself went wrong, and a fresh one may do better."""


@dataclass(frozen=True, slots=True)
class Fault:
    kind: Kind | None
    said: str
    detail: str = ""

    def block(self, agent: Agent) -> Block | None:
        if self.kind is None:
            return None
        who = agent.profile.title if agent.profile else f"The agent `{agent.name}`"
        login = agent.profile.login if agent.profile else "log in with its own command"
        said = one_line(self.said, 200).rstrip(".")
        reason = {
            "login": f"{who} is not logged in, or its key was refused. To mend that, {login}.",
            "rate-limit": f"{who} has reached a rate limit.",
            "transient": f"{who} met an error that may pass: {said}.",
            "trouble": f"{who} cannot work: {said}.",
        }[self.kind]
        return Block(self.kind, reason, self.detail or self.said[:4000])


def fault_of(code: Any, message: str, data: Any, otherwise: Kind) -> Fault:
    """Reads a JSON-RPC error. `otherwise` is for an internal error that says no more."""
    said = ": ".join(filter(None, (message, text_at(data, "details") or text_at(data, "message"))))
    for key in ("errorKind", "codexErrorInfo", "errorName"):
        if (name := text_at(data, key)) in _NAMED:
            return Fault(_NAMED[name], said)
    statuses = (number_at(data, key) for key in ("status", "statusCode", "httpStatusCode"))
    if kind := next(filter(None, map(_by_status, (number_at(code), *statuses))), None):
        return Fault(kind, said)
    if code == _AUTH_REQUIRED:
        return Fault("login", said)
    return Fault(otherwise if code == _INTERNAL_ERROR else "trouble", said)


def retry_in(params: Any) -> Fault | None:
    """Reads the notice of an agent that is trying its provider again."""
    if at(params, "message", "subtype") == "api_retry":
        status = number_at(params, "message", "error_status")
        said = f"{text_at(params, 'message', 'error')} ({status or 'no response'})"
        return Fault(_by_status(status) or "transient", said)
    return None


def _by_status(status: float | None) -> Kind | None:
    if status in (401, 403):
        return "login"
    if status == 429:
        return "rate-limit"
    if status is None or not 400 <= status < 600:
        return None
    return "transient" if status == 408 or status >= 500 else "trouble"
