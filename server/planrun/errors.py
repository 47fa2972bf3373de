"""The one kind of error that a front end shows to a person as it is."""


class PlanrunError(Exception):
    """Something the user can mend. The message names the cause and the next step."""
