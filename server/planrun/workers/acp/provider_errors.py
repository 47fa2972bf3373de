"""Tells an error of the model's provider, such as a rate limit, from the agent's own failure."""

import re
from typing import Any, Literal, NamedTuple

from planrun.engine.messages.values import Block
from planrun.workers.acp.fields import at, number_at, one_line, text_at
from planrun.workers.agents.profiles import Agent

Kind = Literal["login", "rate-limit", "transient", "trouble"]

_AUTH_REQUIRED = -32000
_INTERNAL_ERROR = -32603
_LONGEST_ERROR = 4000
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
    "rateLimitExceeded": "rate-limit",
    "contextWindowExceeded": None,
    # opencode's `errorName`
    "ProviderAuthError": "login",
    "ContextOverflowError": None,
}
"""None: the attempt itself went wrong, and a fresh one may do better."""

_STATUS = re.compile(r"(?:status|error|code|http)\W{1,3}([45]\d\d)\b", re.IGNORECASE)
_OVERFLOW = re.compile(r"context (window|length)|prompt is too long", re.IGNORECASE)
_WORDED: tuple[tuple[str, Kind | None], ...] = (
    (r"\b429\b|rate.?limit|too many requests|usage limit|quota", "rate-limit"),
    (r"\b401\b|unauthori[sz]ed|authenticat|api.?key|(invalid|expired) (key|token)", "login"),
)


class ProviderError(NamedTuple):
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
        return Block(self.kind, reason, self.detail or self.said)


class Provider:
    """What the agent's notices say of its provider, during one prompt."""

    def __init__(self) -> None:
        self.fault: ProviderError | None = None
        self._refusals = 0
        self._broken = False

    @property
    def hopeless(self) -> bool:
        """Whether to stop waiting for the agent's own retries.

        One refusal may be a token that is due for renewal. Claude would try for minutes.
        """
        return self._refusals > 1

    def recovered(self) -> None:
        if not self._broken:
            self.fault, self._refusals = None, 0

    def take(self, params: Any) -> bool:
        """Says whether this notification told of trouble, and so is none of the agent's work."""
        update = at(params, "update")
        codex = at(update, "_meta", "codex")
        if at(params, "message", "subtype") == "api_retry":
            status = number_at(params, "message", "error_status")
            said = f"{text_at(params, 'message', 'error')} ({status or 'no response'})"
            self.fault = ProviderError(_by_status(status) or "transient", said)
            self._refusals += status == 401
        elif at(codex, "error", "willRetry"):
            said = " ".join(text_at(codex, "error", k) for k in ("message", "additionalDetails"))
            self.fault = _worded(said.strip(), "transient")
        elif at(codex, "threadStatus", "type") == "systemError":
            # Codex will answer `end_turn` all the same, after the error as a piece of message.
            self._broken = True
            self.fault = self.fault or ProviderError("transient", "its turn broke off")
        elif self._broken and at(update, "sessionUpdate") == "agent_message_chunk":
            self.fault = _worded(text_at(update, "content", "text").strip(), "transient")
        else:
            return False
        return True


def provider_error_of(code: Any, message: str, data: Any, otherwise: Kind) -> ProviderError:
    """Reads a JSON-RPC error. `otherwise` is for an internal error that says no more."""
    more = text_at(data, "details") or text_at(data, "message")
    fault = _worded(": ".join(filter(None, (message, more))), otherwise)
    for key in ("errorKind", "codexErrorInfo", "errorName"):
        if (name := text_at(data, key)) in _NAMED:
            return fault._replace(kind=_NAMED[name])
    if _OVERFLOW.search(fault.said):
        return fault
    statuses = (number_at(data, key) for key in ("status", "statusCode", "httpStatus"))
    if kind := next(filter(None, map(_by_status, (number_at(code), *statuses))), None):
        return fault._replace(kind=kind)
    if code == _INTERNAL_ERROR:
        return fault
    return fault._replace(kind="login" if code == _AUTH_REQUIRED else "trouble")


def _worded(error: str, otherwise: Kind) -> ProviderError:
    error = error[:_LONGEST_ERROR]
    if _OVERFLOW.search(error):
        return ProviderError(None, error)
    if status := _STATUS.search(error):
        return ProviderError(_by_status(int(status[1])), error)
    kinds = (kind for words, kind in _WORDED if re.search(words, error, re.IGNORECASE))
    return ProviderError(next(kinds, otherwise), error)


def _by_status(status: float | None) -> Kind | None:
    if status in (401, 403):
        return "login"
    if status == 429:
        return "rate-limit"
    if status is None or not 400 <= status < 600:
        return None
    return "transient" if status == 408 or status >= 500 else "trouble"
