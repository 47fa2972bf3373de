"""The approval modes. They stand apart so that naming one loads no validation."""

from typing import Literal, get_args

ApprovalMode = Literal["ask", "allowlist", "ai", "external", "all"]
APPROVAL_MODES: tuple[ApprovalMode, ...] = get_args(ApprovalMode)
"""Strictest first."""
