"""Holds the engine to its promises of what is run, accepted and landed."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Stage
from planrun.engine.rules import proof
from planrun.engine.rules.evidence import evidence_of
from planrun.engine.scheduling import finish
from tests.simulation.auditors.base import Auditor
from tests.simulation.auditors.landing import asks_to_land
from tests.simulation.plans import SANDBOX, is_goal, is_turn


class WorkAuditor(Auditor):
    def __init__(self):
        super().__init__()
        self.cancelled = False
        self.accepted = set()
        self._head = None
        self._attempt = {}
        self._work = {}
        """By task: the attempt whose worker last ran to its end."""
        self._candidates = {}
        self._approved = {}
        self._unknown = set()
        self._passed = set()
        self._confirmed = set()
        self._may_fail = False
        self._unreviewed = set()
        """The names of the reviewers who have not passed all of the agents' work."""
        self._by_agents = set()
        self._waived = set()
        self._said_done = False
        self._proofs = set()
        """All that the world has shown to fail before some work, and to pass after it."""
        self._doubted = set()
        """The accepted tasks whose work is in doubt, which no person has accepted."""
        self._at_start = set()
        """What failed when the checks last ran before the work."""
        self._known_failures = False
        self._plan_behind = False
        """Whether a task's commit has left edits of the plan out, and no later one has them."""
        self._named = set()
        """The tasks that a person asked for by name."""
        self._repeat_all = False
        self._gates_outside = False
        self._sent_back = set()
        """The tasks whose work a stated check has sent back."""
        self._missed_at_the_end = False
        """Whether a check that the plan states failed when it last ran."""
        self._first_commands = {}
        """By task: its command when the run began, which is the one that may have landed."""
        self._refused = False
        """Whether the sandbox stopped the first checks when they last ran."""
        self._lets_it_be = False
        self._recording, self._recorded = {}, {}
        """By task: its verdict in the last record of verdicts that began, and that ended."""
        self._by_hand = {}
        """By task: the attempt that a person last submitted."""
        self._lifted = {}
        """By task: the fixes that were there when its doubts were found to be answered."""

    def heard(self, before, request):
        task = before.tasks.get(getattr(request, "task", None))
        self.cancelled |= isinstance(request, rq.Cancel)
        if isinstance(request, rq.Waive):
            assert request.reviewer == "optional", "a required review was waived"
            self._waived.add(request.reviewer)
        self._may_fail |= isinstance(request, rq.Continue) and request.allow_failing
        self._known_failures |= isinstance(request, rq.Continue) and request.known_failures
        if isinstance(request, rq.Continue):
            self._named.update(request.picks)
            self._repeat_all |= request.again
        if isinstance(request, rq.Retry | rq.OpenTask):
            self._named.add(request.task)
        if isinstance(request, rq.Answer):
            self._repeat_all |= request.replies["landed"].choice == "rerun"
        if asks_to_land(before, request) and self._doubted:
            assert request.subject != "stale", "a Land accepted doubts that it had not shown"
            self.exercised.add("doubt at the landing")
            self._doubted.clear()
        if asks_to_land(before, request):
            self._lifted.clear()
        if isinstance(request, rq.Approve | rq.Retry | rq.Submit):
            self._unknown.discard(task.key)
        if isinstance(request, rq.Approve) or (isinstance(request, rq.Retry) and task.uncertain):
            after = task.gate.kind == "after" if task.gate else False
            self._approved[task.key] = (
                ("diff", task.candidate.digest) if after else ("run", task.spec.shell)
            )

    def mends_the_sandbox(self, run, request):
        """`request` came while the user was being asked about it."""
        reply = request.replies.get(SANDBOX) if isinstance(request, rq.Answer) else None
        choice = reply.choice if reply else ""
        assert not (choice == "unconfine" and run.policy.requires_sandbox), "it is required"
        by_a_flag = isinstance(request, rq.Continue) and (
            request.allow_failing or request.known_failures
        )
        self._lets_it_be |= choice == "known" or by_a_flag
        self._known_failures |= choice == "known"
        self.exercised.add("sandbox asked about")
        return choice in ("grant", "unconfine")

    def happened(self, run, effect, outcome, counts):
        found = getattr(getattr(outcome, "candidate", outcome), "examination", None)
        self._proofs.update(found.proof if found else ())
        if isinstance(effect, fx.Record) and effect.revisions and isinstance(outcome, fx.HeadAt):
            self._passed |= {outcome.commit} if self._head in self._passed else set()
            self._recorded = self._recording
            self.exercised.add("verdicts recorded")
        elif isinstance(effect, fx.Accept | fx.Record) and isinstance(outcome, fx.HeadAt):
            self._plan_behind = outcome.plan_behind
        match effect, outcome:
            case fx.Work(key, attempt), fx.Worked("ended"):
                self._work[key] = attempt
                if is_turn(run, run.tasks[key]):
                    self._said_done = bool(outcome.report and outcome.report.says_done)
            case fx.Work(key), fx.Lost() if run.tasks[key].spec.kind == "shell":
                self._unknown.add(key)
            case fx.Verify(key), fx.Verified(candidate):
                self._candidates[candidate.commit] = (key, self._attempt[key], candidate)
            case fx.CheckHead(commit), fx.Checked(results):
                failures = {failure for result in results for failure in result.failures}
                if run.stage is not Stage.WORK:
                    self._at_start = failures
                    self._refused = any(result.refused for result in results)
                if not failures or (self._known_failures and failures <= self._at_start):
                    self._passed.add(commit)
                is_met = outcome.stated and all(r.status == "passed" for r in outcome.stated)
                self._lift(run, outcome.lifted, {"stated-check"} if is_met else set())
                if outcome.stated:
                    self._missed_at_the_end = any(r.status != "passed" for r in outcome.stated)
                if found and found.doubts and not failures and not self.cancelled:
                    self._doubted.add(proof.group(run)[-1].key)
            case fx.Review(commit, key), fx.Reviewed(report):
                if report and report.commit == commit and not report.findings:
                    self._confirmed.add(commit)
                    self._unreviewed -= set() if key else {effect.reviewer}
            case _, fx.Prepared(head=commit) | fx.HeadAt(commit):
                self._head = commit
                joined = getattr(outcome, "joined", None)
                if joined and joined.included and self._by_agents:
                    self._unreviewed |= {reviewer.name for reviewer in run.policy.reviewers}

    def look(self, run):
        effects = [begun.effect for begun in run.effects.values() if not begun.suspended]
        tasks = [run.tasks[key] for key in map(fx.task_of, effects) if key]
        self.exercised |= {"parallel"} if len(tasks) > 1 else set()
        assert len(tasks) <= run.policy.parallel, "too many at once"
        assert len({task.key for task in tasks}) == len(tasks), "one task has two writers"
        owned = [path for task in tasks for path in task.spec.files]
        assert len(set(owned)) == len(owned), "tasks that share a file ran together"
        assert len(effects) == 1 or not any(map(run.in_checkout, tasks)), "not alone in a checkout"
        for task in run.tasks.values():
            evidence = evidence_of(run, task)
            if evidence and evidence.verified and task.spec.kind != "shell":
                assert evidence.proof and self._proofs >= set(evidence.proof), "no proof"
                assert task.key not in self._doubted, "work in doubt was shown as verified"
                self.exercised.add("verified")

    def saw(self, run, event):
        match event:
            case ev.EffectBegun(effect=effect):
                assert not self.cancelled, "work began after a cancel"
                if isinstance(effect, fx.Accept):
                    self._check_acceptance(run, effect)
                if isinstance(effect, fx.Record) and effect.revisions:
                    self._recording = {key: task.verdict for key, task in run.tasks.items()}
                if isinstance(effect, fx.Land | fx.Push):
                    self._check_landing(run, effect)
            case ev.StartChosen(gate_outside_effects=True):
                self._gates_outside = True
            case ev.PlanRead(entries=entries):
                for entry in entries:
                    self._first_commands.setdefault(entry.key, entry.spec.shell)
            case ev.AttemptStarted(key, attempt):
                spec = run.tasks[key].spec
                assert self._lets_it_be or not self._refused, (
                    "the sandbox's trouble was passed over"
                )
                assert key not in self._unknown, "a step of unknown outcome ran again unasked"
                is_unchanged = spec.shell and spec.shell == self._first_commands.get(key)
                if key in run.origin.landed_before and is_unchanged:
                    assert self._repeat_all or key in self._named, "a landed step ran unasked"
                    self.exercised.add("landed step repeated")
                approval = self._approved.pop(key, None)
                if self._gates_outside and spec.outside_effect:
                    assert approval == ("run", None), "an outside effect began unapproved"
                    self.exercised.add("outside effect gated")
                if spec.gate_before or spec.kind == "manual":
                    assert approval == ("run", spec.shell), "a gate was passed unapproved"
                self._attempt[key] = attempt
            case ev.WorkSubmitted(key):
                self._attempt[key] = self._by_hand[key] = run.tasks[key].attempts
                self._approved.pop(key, None)
            case ev.AttemptFailed(key, for_stated=True):
                assert key not in self._sent_back, "a stated check sent work back twice"
                assert not (event.final or event.spends_a_retry), "a stated check failed a task"
                self._sent_back.add(key)
            case ev.TaskAccepted(key):
                assert key not in self.accepted, "accepted twice"
                self.accepted.add(key)
                task = run.tasks[key]
                if self._is_in_doubt(run, task):
                    at_a_gate = self._approved.get(key) == ("diff", task.candidate.digest)
                    self.exercised |= {"doubt at a gate"} if at_a_gate else set()
                    self._doubted |= set() if at_a_gate else {key}
                alone = run.policy.review_tasks and task.candidate.commit in self._confirmed
                if task.spec.kind == "agent" and task.role != "reviewer" and key in self._work:
                    self._by_agents.add(key)
                    names = {reviewer.name for reviewer in run.policy.reviewers}
                    self._unreviewed |= names - ({"review"} if alone else set())
            case ev.RolledBack(keys):
                if self.accepted & set(keys) and self._by_agents - set(keys):
                    self._unreviewed |= {reviewer.name for reviewer in run.policy.reviewers}
                self.accepted -= set(keys)
                self._doubted -= set(keys)
                self._sent_back -= set(keys)
                self._by_agents -= set(keys)
                self._work = {key: n for key, n in self._work.items() if key not in keys}
                for key, fixes in list(self._lifted.items()):
                    if not fixes.isdisjoint(keys) and key in self.accepted:
                        self._doubted |= set() if run.tasks[key].landed else {key}
                    if key in keys or not fixes.isdisjoint(keys):
                        del self._lifted[key]

    def ended(self, run):
        assert self.cancelled == (run.rest == "cancelled"), "a lost cancel"
        assert run.cancelled or not self._plan_behind, "edits of the plan were never committed"
        if run.origin.goal and run.rest != "cancelled" and "1" in self.accepted:
            assert self._said_done, "a goal ended before its worker said so"
            assert run.head in self._passed, "a goal ended without the final checks"
            assert self._unreviewed <= self._waived, "a goal ended without its review"

    def _lift(self, run, lifted, answered):
        fixes = {key for key in self.accepted if run.comments_for(run.tasks[key])}
        for key in list(self._doubted) if lifted else ():
            left = {each.kind for each in run.tasks[key].verdict.doubts if each not in lifted}
            if left - answered <= ({"no-check"} if run.policy.stated_checks else set()):
                self._doubted.remove(key)
                self._lifted[key] = fixes
                self.exercised.add("doubt lifted")

    def _is_in_doubt(self, run, task):
        found = task.candidate.examination
        unchecked = task.spec.kind == "agent" and not run.checks and not task.spec.checks
        unchecked &= not run.policy.stated_checks
        return (
            (found and found.doubts)
            or (unchecked and task.candidate.digest)
            or (self._missed(task) and not task.is_fix_task)
        )

    def _missed(self, task):
        stated = [check.command for check in task.spec.stated_checks]
        return [r for r in task.candidate.results if r.command in stated and r.status != "passed"]

    def _check_acceptance(self, run, effect):
        key, attempt, candidate = self._candidates[effect.candidate]
        task = run.tasks[effect.task]
        spec = task.spec
        assert (key, attempt) == (task.key, self._attempt[key]), "from a stale attempt"
        no_worker = spec.kind == "manual" or is_goal(run, task)
        no_worker |= self._by_hand.get(key) == attempt
        assert no_worker or self._work.get(key) == attempt, "its worker never finished"
        unlanded = any(not run.tasks[other].landed for other in self.accepted)
        if run.in_checkout(task) and not run.origin.in_place and unlanded:
            assert self._unreviewed <= self._waived, "unreviewed work lands with a checkout task"
        if is_turn(run, task):
            assert effect.verdict.caveats, "an unchecked turn was shown as verified"
        assert set(spec.checks) <= {result.command for result in candidate.results}
        for result in candidate.results:
            if result in self._missed(task):
                is_told = any(c.kind == "stated-check" for c in effect.verdict.caveats)
                assert is_told or task.is_fix_task, "a stated check failed in silence"
                assert key in self._sent_back or task.is_fix_task or no_worker, "never sent back"
                self.exercised.add("stated check in doubt")
            elif result.status != "passed":
                is_old = set(result.failures) <= self._at_start
                excused = is_old and (self._may_fail or self._known_failures)
                assert result.source == "plan" and (spec.expect_fail or excused), "a new failure"
                is_told = effect.verdict.caveats or effect.verdict.known_failures
                assert is_told, "a failing check was passed over in silence"
            if result.flaky:
                assert effect.verdict.caveats, "a flaky check was shown as verified"
        doubtful = spec.kind == "agent" and not (
            candidate.digest
            or spec.explicit_checks
            or task.entry.mends not in (None, "comments")
            or is_goal(run, task)
            or spec.role == "reviewer"
        )
        if (
            spec.gate_after
            or candidate.guarded
            or (doubtful and candidate.commit not in self._confirmed)
        ):
            assert self._approved.get(key) == ("diff", candidate.digest), "an unapproved diff"

    def _check_landing(self, run, effect):
        assert effect.commit == self._head
        # In place, a group has landed before the final checks raise a doubt about it.
        held = [key for key in self._doubted if not (run.origin.in_place and run.tasks[key].landed)]
        assert not held, "a doubt landed unaccepted"
        if self._missed_at_the_end and finish.stated_checks_due(run) and run.checked == run.head:
            told = [c for t in run.tasks.values() if t.verdict for c in t.verdict.caveats]
            assert any(c.kind == "stated-check" for c in told), "the plan's check failed in silence"
        done = [run.tasks[key] for key in self.accepted]
        if run.origin.in_place or any(run.in_checkout(task) and not task.landed for task in done):
            return
        for task in (task for task in done if not task.is_fix_task):
            told = self._recorded.get(task.key) or task.first_verdict
            assert task.verdict == told, "a clone would read an old verdict"
        test_first = any(task.spec.expect_fail for task in done) and not run.whole
        midway = any(run.wants(task) and not task.settled for task in run.tasks.values())
        excused = test_first or (
            midway and (self._may_fail or any(t.spec.expect_fail for t in done))
        )
        assert effect.commit in self._passed or excused, "landed without the final checks"
        if all(task.settled for task in run.tasks.values()):
            assert self._unreviewed <= self._waived, "landed without the review"
