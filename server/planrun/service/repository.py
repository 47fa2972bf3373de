"""A repository and its runs. A front end holds these only to hand them back to the service."""

from planrun.runtime.runs.repository import NotARepository, Repository, RunHandle

__all__ = ["NotARepository", "Repository", "RunHandle"]
