"""The approval modes, in a module of their own so that naming one does not load pydantic."""

from typing import Literal, get_args

ApprovalMode = Literal["ask", "allowlist", "ai", "external", "all"]
APPROVAL_MODES: tuple[ApprovalMode, ...] = get_args(ApprovalMode)
"""Strictest first."""
