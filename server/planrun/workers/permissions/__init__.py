"""Decides what an agent may do unasked. It knows neither the protocol nor the queue."""

from planrun.workers.permissions.rules import Mode, Rules, Ruling, ToolRequest, describe, judge

__all__ = ["Mode", "Rules", "Ruling", "ToolRequest", "describe", "judge"]
