"""What each outcome means for the task that it belongs to."""

from dataclasses import replace

from msgspec import structs

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import (
    READ_ONLY_ROLES,
    Block,
    Candidate,
    CheckResult,
    Report,
    blocking,
)
from planrun.engine.rules import gates, proof, questions, stated
from planrun.engine.rules.backoff import with_wake_time
from planrun.engine.rules.old_failures import passes
from planrun.engine.rules.verdicts import all_pass, counts_against, describe_failure
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish, fix_tasks, groups, queue, reviews
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun

MAX_DEVIATIONS = 20
_OTHER_CHECKS_ARE_DUE = "The tasks ahead of it have changed which checks are due."
_NO_PROOF = (
    "The checks pass, but no test shows this change. "
    "Add one that fails on the code as it was, and passes with your change."
)


def settle(change: Change, task: TaskRun, effect: fx.Effect, outcome: fx.Outcome) -> None:
    match effect, outcome:
        case fx.Work(), fx.Worked():
            _on_worked(change, task, _adjusted_for_role(task, outcome))
        case _, fx.Lost(reason):
            if task.phase is Phase.WORK:
                change.emit(ev.TaskMoved(task.key, Phase.PENDING))
            if not task.uncertain:
                _block(change, task, Block("transient", reason))
        case _, fx.Stopped():
            pass
        case fx.Verify(_, onto), fx.Verified() | fx.Refused() | fx.Blocked():
            _hold_or_count(change, task, onto, outcome)
        case fx.AskForReport(), fx.Blocked(block) if block.kind != "rate-limit":
            _on_reported(change, task, None)
        case fx.AskForReport(), fx.Reviewed(report):
            _on_reported(change, task, report and _report_for_role(task, report))
        case _, fx.Blocked(block):
            if isinstance(effect, fx.Review) and reviews.fall_back(change, effect, block.reason):
                return
            _block(change, task, block)
        case _, fx.Refused():
            _on_refused(change, task, outcome)
        case fx.Review(), fx.Reviewed():
            _on_judged(change, task, effect, outcome)
        case fx.Accept(), fx.HeadAt():
            _on_accepted(change, task, effect, outcome)
        case _:
            raise ValueError(f"{outcome} cannot come of {effect}")


def deviate(change: Change, key: str, text: str) -> None:
    task = change.run.tasks[key]
    if text and text not in task.deviations and len(task.deviations) < MAX_DEVIATIONS:
        note = f"Task {task.spec.id} departs from the plan: {text}"
        change.emit(ev.Deviated(key, text), ev.Noted(note, task=key))


def _adjusted_for_role(task: TaskRun, worked: fx.Worked) -> fx.Worked:
    report = worked.report
    if worked.status != "ended" or report is None or task.spec.kind != "agent":
        return worked
    waits = questions.block_in(report) or (report.status == "blocked" and report.prerequisite)
    if task.role == "reviewer" and not waits:
        problem = reviews.problem_with(fx.Reviewed(report), worked.work.base)
        if problem:
            reason = f"The review does not count. {problem}"
            return structs.replace(worked, status="failed", report=None, reason=reason)
    return structs.replace(worked, report=_report_for_role(task, report))


def _report_for_role(task: TaskRun, report: Report) -> Report:
    """Finding fault is a tester's and a reviewer's work, and no failure of theirs."""
    finds_fault = task.role in ("tester", "reviewer")
    is_done = finds_fault and report.status == "failed" and blocking(report.findings)
    return replace(report, status="done") if is_done else report


def _on_worked(change: Change, task: TaskRun, worked: fx.Worked) -> None:
    report = worked.report
    gave_up = report is not None and _gave_up(change.run, task, report)
    finished = worked.status == "ended" and not gave_up
    change.emit(ev.WorkSaved(task.key, worked.work, finished, report))
    if report and _stops_short(change, task, report):
        return
    if finished:
        change.emit(ev.TaskMoved(task.key, Phase.VERIFY))
    elif worked.block:
        change.emit(ev.TaskMoved(task.key, Phase.PENDING))
        _block(change, task, worked.block)
    elif worked.status == "stopped":
        change.emit(ev.TaskMoved(task.key, Phase.PENDING, "It was interrupted."))
    else:
        _fail(change, task, worked.reason, worked.detail)


def _gave_up(run: Run, task: TaskRun, report: Report) -> bool:
    block = questions.block_in(report)
    # It may only be saying that a stated check is wrong. The checks show whether that is so.
    goes_on = kind_of(run).is_provisional(task) or stated.had_its_second_go(task)
    return (report.falls_short and not goes_on) or (block is not None and block.kind == "question")


def _stops_short(change: Change, task: TaskRun, report: Report) -> bool:
    """Takes in what a worker says. True if that ends the attempt, whatever its checks would say."""
    if report.deviation:
        deviate(change, task.key, report.deviation)
    if not _gave_up(change.run, task, report):
        return False
    if block := questions.block_in(report):
        change.emit(ev.TaskMoved(task.key, Phase.PENDING))
        _block(change, task, block)
    else:
        how = "failure" if report.status == "failed" else "a block without evidence"
        _fail(change, task, f"The agent reported {how}.", report.summary)
    return True


def _hold_or_count(
    change: Change, task: TaskRun, onto: str, outcome: fx.Verified | fx.Refused | fx.Blocked
) -> None:
    """A failure on top of work that is not accepted may be that work's fault."""
    run = change.run
    counts = queue.is_the_head(run, task, onto)
    match outcome:
        case fx.Blocked(block) if counts:
            _block(change, task, block)
        case fx.Blocked(block):
            change.emit(ev.ResultHeld(task.key, block=block))
        case fx.Refused() if counts:
            _on_refused(change, task, outcome)
        case fx.Refused():
            change.emit(ev.ResultHeld(task.key, refused=outcome))
        case fx.Verified(candidate) if not counts:
            change.emit(ev.ResultHeld(task.key, candidate))
        case fx.Verified(made) if made.assumed and made.assumed != queue.assumptions(run, task):
            change.emit(ev.TaskMoved(task.key, Phase.VERIFY, _OTHER_CHECKS_ARE_DUE))
        case fx.Verified(candidate):
            _on_verified(change, task, candidate)


def _on_refused(change: Change, task: TaskRun, refused: fx.Refused) -> None:
    reason, detail = refused.reason, refused.detail
    if refused.drop_work:
        change.emit(ev.WorkSaved(task.key, None))
    elif refused.work:
        change.emit(ev.WorkSaved(task.key, refused.work, task.worker_finished, task.report))
    if refused.overtaken and task.spec.kind == "agent" and not task.done_by:
        change.emit(ev.AttemptFailed(task.key, reason, detail, final=False, spends_a_retry=False))
    else:
        # A shell task that names its retries may be run again, and nothing else can mend this.
        again = refused.overtaken or not task.worker_finished
        _fail(
            change,
            task,
            reason,
            detail,
            step_succeeded=not again,
            by_the_sandbox=refused.by_the_sandbox,
        )


def _on_verified(change: Change, task: TaskRun, candidate: Candidate) -> None:
    run = change.run
    change.emit(ev.CandidateChecked(task.key, candidate))
    finish.note_flakes(change, candidate.results)
    if questions.owes_a_report(run, run.tasks[task.key], candidate):
        change.emit(ev.ReportAsked(task.key))
    else:
        _judge(change, run.tasks[task.key], candidate)


def _on_reported(change: Change, task: TaskRun, report: Report | None) -> None:
    assert task.candidate is not None
    change.emit(ev.ReportGiven(task.key, report))
    if not (report and _stops_short(change, task, report)):
        _judge(change, change.run.tasks[task.key], task.candidate)


def _judge(change: Change, task: TaskRun, candidate: Candidate) -> None:
    run = change.run
    failed = [result for result in candidate.results if counts_against(run, task, result)]
    missed = stated.missed(task, candidate.results)
    if send_back(change, task, failed):
        return
    if failed:
        said, refused = (describe_failure(failed[0]), failed[0].output), bool(failed[0].refused)
        _fail(change, task, *said, step_succeeded=True, by_the_sandbox=refused)
    elif missed and _can_write(run, task) and not stated.had_its_second_go(task):
        told = stated.told_to_worker(missed)
        change.emit(ev.AttemptFailed(task.key, *told, False, False, for_stated=True))
    elif not missed and (report := _gave_up_on_its_second_go(task)):
        _fail(change, task, "The agent reported failure.", report.summary)
    elif not missed and _goes_back_for_proof(run, task, candidate):
        change.emit(ev.AttemptFailed(task.key, _NO_PROOF, "", False, False, for_proof=True))
    elif run.policy.review and _gets_own_review(run, task):
        change.emit(ev.TaskMoved(task.key, Phase.JUDGE))
    else:
        change.emit(ev.TaskMoved(task.key, Phase.ACCEPT))


def _can_write(run: Run, task: TaskRun) -> bool:
    has_worker = task.spec.kind == "agent" and not kind_of(run).only_checks(task)
    return has_worker and task.role not in READ_ONLY_ROLES and not task.done_by


def _gave_up_on_its_second_go(task: TaskRun) -> Report | None:
    says_failed = task.report is not None and task.report.falls_short
    return task.report if says_failed and stated.had_its_second_go(task) else None


def _goes_back_for_proof(run: Run, task: TaskRun, candidate: Candidate) -> bool:
    is_due = _can_write(run, task) and not task.asked_for_proof
    return is_due and proof.is_lacking(run, task, candidate)


def _gets_own_review(run: Run, task: TaskRun) -> bool:
    if gates.doubtful_no_change(task):
        return not task.done_by
    return run.policy.review_tasks and task.has_agent_work and not task.is_fix_task


def _on_judged(change: Change, task: TaskRun, effect: fx.Review, outcome: fx.Reviewed) -> None:
    if problem := reviews.problem_with(outcome, effect.commit):
        change.emit(ev.ReviewRefused(task.key, problem))
        given_up = len(task.refused_reviews) + 1 >= reviews.MAX_TRIES
        if given_up and not reviews.fall_back(change, effect, problem):
            # Unreviewed, it meets a gate if it changed nothing, and the run's review in any case.
            change.emit(ev.TaskMoved(task.key, Phase.ACCEPT, problem))
        return
    findings = outcome.report.findings if outcome.report else ()
    change.emit(ev.TaskReviewed(task.key, findings))
    objections = blocking(findings)
    if objections and not gates.doubtful_no_change(task):
        _fail(change, task, "The review found problems that block the task.", objections)
    else:
        change.emit(ev.TaskMoved(task.key, Phase.ACCEPT, objections))


def _on_accepted(change: Change, task: TaskRun, effect: fx.Accept, head: fx.HeadAt) -> None:
    assert task.candidate is not None
    run, results, commit = change.run, task.candidate.results, head.commit
    own = "" if commit == effect.onto else commit
    joined = task.entry.conflict.joined if task.entry.conflict else None
    change.emit(ev.HeadMoved(commit, 0 if head.plan_behind else effect.text_version, joined))
    passed = tuple(r.command for r in results if r.source == "plan" and passes(run, r))
    all_passed = all_pass(run, results)
    if all_passed and (found := task.candidate.examination):
        groups.share(change, found, task.spec.checks)
    change.emit(ev.TaskAccepted(task.key, own, effect.verdict))
    if passed:
        change.emit(ev.ChecksPassed(commit, passed, final=False, all_passed=all_passed))
    for behind in list(run.tasks.values()):
        if (place := behind.place) and place.held and queue.is_the_head(run, behind, place.onto):
            _hold_or_count(change, behind, place.onto, place.held)


def _block(change: Change, task: TaskRun, block: Block) -> None:
    timed = with_wake_time(block, task.blocks.count(block.kind), change.now)
    change.emit(ev.TaskBlocked(task.key, timed))


def _fail(
    change: Change,
    task: TaskRun,
    reason: str,
    detail: str,
    *,
    step_succeeded: bool = False,
    by_the_sandbox: bool = False,
) -> None:
    spec = task.spec
    retries = spec.retries
    if retries is None:
        retries = change.run.policy.retries if spec.kind == "agent" else 0
    spent = retries != "unlimited" and task.failures >= retries
    # An agent that was told of a refusal, and met the same one again, cannot mend it.
    spent |= by_the_sandbox and reason == task.failure
    # A shell step that succeeded has had its side effects, so only a person asks for more.
    final = spent or (spec.kind != "agent" and step_succeeded) or bool(task.done_by)
    change.emit(ev.AttemptFailed(task.key, reason, detail, final))


def send_back(change: Change, task: TaskRun, failed: list[CheckResult]) -> bool:
    """True if that settles the attempt. `failed` are the results that count against it."""
    run = change.run
    if task.spec.kind != "agent" or task.done_by or any(r.source == "setup" for r in failed):
        return False
    found = blocking(task.report.findings if task.report else ())
    if kind_of(run).only_checks(task):
        return _from_checks(change, task, failed)
    if task.role == "tester" and (failed or found):
        return _from_tester(change, task, failed, found)
    if task.role == "reviewer" and found and _follows_changes(run, task):
        if fix_tasks.can_fix(run):
            change.emit(ev.WorkSaved(task.key, None), ev.TaskMoved(task.key, Phase.PENDING))
            fix_tasks.add(change, "review", reviews.FOUND_PROBLEMS, found)
        else:
            change.emit(ev.AttemptFailed(task.key, reviews.FOUND_PROBLEMS, found, final=True))
        return True
    return False


def _from_checks(change: Change, task: TaskRun, failed: list[CheckResult]) -> bool:
    assert task.candidate is not None
    results = task.candidate.results
    # Elsewhere "no tests yet" is no failure. Here it would leave only the worker's word.
    if not failed and any(passes(change.run, result) for result in results):
        return False
    if not (against := failed or results):
        return False
    change.emit(ev.TaskMoved(task.key, Phase.PENDING))
    reason = f"You said that it was done. {describe_failure(against[0])}"
    fix_tasks.add(change, "checks", reason, against[0].output)
    return True


def _from_tester(change: Change, task: TaskRun, failed: list[CheckResult], found: str) -> bool:
    """Its tests and the developer's fix are accepted together, so the run's head is never red."""
    if task.spec.expect_fail or not change.run.policy.has_developer:
        return False
    checks = [f"{describe_failure(result)}\n{result.output}" for result in failed]
    detail = "\n\n".join(filter(None, (found, *checks)))
    reason = "The tester found failures, which go to a developer."
    change.emit(ev.TestsHandedOver(task.key))
    change.emit(ev.AttemptFailed(task.key, reason, detail, final=False, spends_a_retry=False))
    return True


def _follows_changes(run: Run, task: TaskRun) -> bool:
    """A review of code that the run did not write is an answer, not an order to change it."""
    earlier = (run.tasks[key] for key in graph.with_dependencies(run, task.entry.needs))
    return any(other.verdict and other.candidate and other.candidate.digest for other in earlier)
