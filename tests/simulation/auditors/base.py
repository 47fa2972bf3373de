"""What an auditor is told. It goes by what the world and the user really did."""


class Auditor:
    def __init__(self):
        self.exercised = set()

    def heard(self, before, request):
        """It was not refused, and its events were seen. `before` is the run without them."""

    def happened(self, run, effect, outcome, counts):
        """The engine has yet to hear of it. It does not count if the effect was given up."""

    def saw(self, run, event):
        """`run` has all events of the decision."""

    def look(self, run):
        """All that can begin has begun."""

    def ended(self, run):
        """It has landed, or is cancelled."""
