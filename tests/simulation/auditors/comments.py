"""A comment goes to one task, whose worker is told of it, and holds the landing until then."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Phase
from tests.simulation.auditors.base import Auditor
from tests.simulation.auditors.landing import is_for_the_checkout


class CommentAuditor(Auditor):
    def __init__(self):
        super().__init__()
        self._texts = []
        """Of all that were heard. A comment's id is its place here, from 1."""
        self._unsent = set()
        self._sent = {}
        """By id: its task, until that is accepted or the user gives it up."""
        self._untold = set()
        """Those of `_sent` that no attempt has begun with."""
        self._just_sent = False

    def heard(self, before, request):
        by_the_user = isinstance(request, rq.Continue) and not request.from_chat
        assert by_the_user or not self._just_sent, "comments were sent unasked"
        self._just_sent = False
        match request:
            case rq.AddComment(text):
                self._texts.append(text)
                self._unsent.add(len(self._texts))
            case rq.WithdrawComment(number):
                assert number in self._unsent, "a comment was withdrawn from its task"
                self._unsent.remove(number)
                self.exercised.add("comment withdrawn")
            case rq.Continue() if by_the_user:
                assert not self._unsent, "a comment was left unsent"

    def saw(self, run, event):
        match event:
            case ev.CommentsSent(ids, key):
                assert self._unsent >= set(ids), "a comment was sent twice"
                self._unsent -= set(ids)
                self._untold |= set(ids)
                self._sent |= dict.fromkeys(ids, key)
                self._just_sent = True
                is_new = run.tasks[key].entry.mends == "comments"
                self.exercised.add("comment to a fix" if is_new else "comment to its task")
            case ev.TaskMoved(key, Phase.DISCARDED) if self._of(key):
                self._unsent |= self._of(key)
                self._close(key)
                self.exercised.add("comment returned")
            case ev.EffectBegun(effect=fx.Work(key)):
                told = {each.text for each in run.comments_for(run.tasks[key])}
                assert told >= {self._texts[n - 1] for n in self._of(key)}, "a comment is not told"
                self._untold -= self._of(key)
            case ev.WorkSubmitted(key):
                self._untold -= self._of(key)
            case ev.TaskAccepted(key):
                assert not self._untold & self._of(key), "accepted without a look at its comment"
                self._close(key)
            case ev.TaskMoved(key, Phase.SKIPPED):
                self._close(key)
            case ev.RolledBack(keys):
                for key in keys:
                    self._close(key)
            case ev.EffectBegun(effect=fx.Land() | fx.Push()) if not is_for_the_checkout(run):
                assert not self._unsent, "it went past an unsent comment"
                assert not self._sent, "it went past a comment that is not dealt with"

    def look(self, run):
        assert {each.id for each in run.unsent_comments} == self._unsent, "a comment was lost"

    def ended(self, run):
        assert run.cancelled or not (self._unsent or self._sent), "it ended past a comment"

    def _of(self, key):
        return {number for number, task in self._sent.items() if task == key}

    def _close(self, key):
        self._sent = {number: task for number, task in self._sent.items() if task != key}
