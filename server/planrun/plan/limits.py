"""How large a plan may be."""

MAX_PLAN_BYTES = 5 * 1024 * 1024
MAX_TASKS = 10_000
MAX_NESTING = 50

TOO_LARGE = "The plan is over the limit of 5 MB. Split it into smaller plans."


class PastLimit(Exception):
    """Ends a parse early; `parse` turns it into the plan's only diagnostic."""

    def __init__(self, code: str, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.line = line
