"""A question waits for its reply, no reply is lost, and silence is asked about once."""

from collections import defaultdict

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import SETTLED
from tests.simulation.auditors.base import Auditor
from tests.simulation.plans import is_turn


class QuestionAuditor(Auditor):
    def __init__(self):
        super().__init__()
        self._open = {}
        """By task: the question that nobody has dealt with."""
        self._replies = defaultdict(list)
        self._silent = set()
        """The tasks whose worker gave no report in this attempt."""
        self._asked = set()
        """Those whose worker has since had its say."""
        self._proven = set()
        """The candidates that have a proof."""

    def heard(self, before, request):
        match request:
            case rq.ReplyToWorker(key, text):
                assert text.startswith(self._open.pop(key)), "a reply went to another question"
                self._replies[key].append(text)
                self.exercised.add("reply")
            case rq.Retry(key) | rq.HandBack(key) | rq.Submit(key) if key in self._open:
                del self._open[key]
                self.exercised.add("question passed over")

    def happened(self, run, effect, outcome, counts):
        if isinstance(outcome, fx.Verified):
            found = outcome.candidate.examination
            self._proven |= {outcome.candidate.commit} if found and found.proof else set()
        if not (counts and isinstance(effect, fx.Work | fx.AskForReport)):
            return
        key, report = effect.task, getattr(outcome, "report", None)
        if report and report.question:
            self._open[key] = report.question
        if report and report.missing:
            self._silent.add(key)
        cannot = isinstance(outcome, fx.Blocked) and outcome.block.kind != "rate-limit"
        if isinstance(effect, fx.AskForReport) and (cannot or isinstance(outcome, fx.Reviewed)):
            self._asked.add(key)
            self.exercised.add("report asked for")

    def saw(self, run, event):
        match event:
            case ev.AttemptFailed(key):
                assert key not in self._open, "a question failed its attempt"
            case ev.AttemptStarted(key) | ev.WorkSubmitted(key):
                self._silent.discard(key)
                self._asked.discard(key)
            case ev.TaskMoved(key, to) if to in SETTLED:
                self._open.pop(key, None)
            case ev.RolledBack(keys):
                self._open = {key: each for key, each in self._open.items() if key not in keys}
            case ev.EffectBegun(effect=effect) if key := fx.task_of(effect):
                assert key not in self._open, "a task went on past its question"
                self._check(run, run.tasks[key], effect)

    def look(self, run):
        for key, question in () if run.cancelled else self._open.items():
            asked = run.tasks[key].question
            assert asked and asked.reason == question, "a question was lost"

    def ended(self, run):
        for text in (text for replies in self._replies.values() for text in replies):
            assert sum(text in note for note in run.notes) == 1, "a reply is not noted once"

    def _check(self, run, task, effect):
        if isinstance(effect, fx.Work):
            told = [each.reply for each in task.exchanges if each.reply]
            assert told == self._replies[task.key], "a reply did not reach the worker once"
        if isinstance(effect, fx.AskForReport):
            assert task.key in self._silent, "asked for a report that was not owed"
            assert task.key not in self._asked, "asked for its report twice"
        if isinstance(effect, fx.Accept) and task.key in self._silent - self._asked:
            is_excused = effect.candidate in self._proven or is_turn(run, task)
            assert is_excused, "accepted with no report, no proof and no asking"
