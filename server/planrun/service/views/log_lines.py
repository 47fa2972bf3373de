"""Events as lines for a person to read."""

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.check_folders import folder_of
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.values import Candidate, CheckResult
from planrun.engine.messages.verdict import Verdict
from planrun.engine.rules import kept, test_names
from planrun.engine.rules.evidence import Evidence, evidence_for
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling.reviews import called
from planrun.engine.state.run import Run
from planrun.service.evidence.wording import claim_of
from planrun.service.text import one_line
from planrun.service.views.questions import repeated_steps, request_wording, ungated_effects
from planrun.service.views.sandbox import announcement

FILES_LISTED = 200


def task_named(event: ev.Event) -> str | None:
    """The key of the task that an event is about."""
    if isinstance(event, ev.EffectBegun):
        return fx.task_of(event.effect)
    if isinstance(event, ev.PermissionAsked):
        return event.permission.task
    if isinstance(event, ev.WorkKept):
        return event.kept.task
    key = getattr(event, "task", None)
    return key if isinstance(key, str) else None


def narrate(run: Run, event: ev.Event) -> str | None:
    """An event as a line of the log. None for one that is only the engine's bookkeeping."""
    text, key = _words(run, event), task_named(event)
    if text is None:
        return None
    width = 20_000 if isinstance(event, ev.WorkKept) else 600
    return one_line(f"Task {run.tasks[key].spec.id}: {text}" if key else text, width)


def strayed(candidate: Candidate) -> str:
    paths = candidate.strayed
    more = " and more" if len(paths) > 8 else ""
    return f"changed files outside its `files:`: {', '.join(paths[:8])}{more}"


def left_out(result: CheckResult) -> str:
    what = "The setup" if result.source == "setup" else "The check"
    said = f"{what} `{result.command}` failed at the start, so this run leaves it out."
    return f"{said} {result.cause}".rstrip()


def collided(why: str) -> str:
    return (
        f"{one_line(why, 300)}. This run's checks take turns from here on. If they share a port "
        "or a database, set `parallel_checks = false` in planrun.toml."
    )


def _accepted(evidence: Evidence) -> str:
    at = f" at {evidence.commit[:7]}" if evidence.commit else ""
    if evidence.caveats or evidence.spec.kind == "agent" or evidence.done_by:
        label, detail = claim_of(evidence)
        return f"{label}{at}: {detail}"
    return f"done{at}, passed {', '.join(evidence.checks)}" if evidence.checks else f"done{at}"


def _met_stated(run: Run, verdict: Verdict) -> bool:
    return any(check.command in verdict.checks for check in run.policy.stated_checks)


def _words(run: Run, event: ev.Event) -> str | None:
    match event:
        case ev.RunStarted(origin):
            where = f" against {run.origin.checkout}," if origin.plan_outside else ""
            started = f"Run {origin.id} of {origin.plan} started{where} on {origin.branch}."
            return " ".join(filter(None, (started, repeated_steps(run), ungated_effects(run))))
        case ev.SandboxChosen(sandbox):
            return announcement(sandbox)
        case ev.RunPrepared(dirty=dirty) if dirty:
            return f"Your uncommitted changes are not part of the run: {', '.join(dirty[:5])}"
        case ev.EffectBegun(effect=fx.CheckHead(commit)) if run.checks:
            may_narrow = run.stage is Stage.WORK and any(map(folder_of, run.detected))
            which = "the projects that the run can affect" if may_narrow else ", ".join(run.checks)
            return f"Checking {commit[:7]}: {which}"
        case ev.ChecksSpared(commands):
            return f"Not run again, having just passed on this code: {', '.join(commands)}"
        case ev.ChecksCollided(why):
            return collided(why)
        case ev.TaskMoved(_, Phase.VERIFY, reason) if reason:
            return f"is checked again. {reason}"
        case ev.ChecksLeftOut(results):
            return "\n".join(map(left_out, results))
        case ev.EffectBegun(effect=fx.Review(commit, _, name)):
            return f"{called(name)} started on {commit[:7]}."
        case ev.AttemptStarted(key, attempt, role):
            again = f" (attempt {attempt})" if attempt > 1 else ""
            return f"{role} started{again}: {run.tasks[key].spec.title}".lstrip()
        case ev.WorkSaved(key, finished=True, report=report) if run.tasks[key].spec.kind == "agent":
            return f"its worker ended{f': {report.summary}' if report and report.summary else '.'}"
        case ev.ReportAsked():
            return "its worker gave no report, and is asked for one"
        case ev.ReportGiven(report=report):
            return f"its worker reports: {report.summary or report.status}" if report else None
        case ev.Replied(exchange=exchange):
            return (
                f"{'answered' if exchange.reply else 'left to decide for itself'} by {exchange.by}"
            )
        case ev.TaskOpened(by=by):
            return f"taken over by {by}" if by else "handed back"
        case ev.WorkSubmitted(by=by):
            return f"submitted by {by}"
        case ev.Commented(comment):
            where = f" on {comment.place}" if comment.place else ""
            return f"Comment {comment.id} by {comment.by}{where}."
        case ev.CommentWithdrawn(number):
            return f"Comment {number} was withdrawn."
        case ev.CommentsSent(numbers):
            return f"is given comment {', '.join(map(str, numbers))}"
        case ev.TaskAdded(entry) if entry.conflict:
            return entry.spec.text.partition("\n")[0]
        case ev.HeadMoved(commit, _, joined) if joined and joined.rewritten:
            return (
                f"{run.origin.base_branch} was rewritten, so the run is replayed as {commit[:7]}."
            )
        case ev.HeadMoved(_, _, joined) if joined and joined.included:
            return f"Taken in from its branch: {'; '.join(name for _, name in joined.included)}"
        case ev.CandidateChecked(candidate=candidate) if candidate.strayed:
            return strayed(candidate)
        case ev.WorkKept():
            return kept.describe(event.kept, FILES_LISTED)
        case ev.TaskMoved(key, Phase.TICKED) if run.tasks[key].passed_over:
            return "ticked by hand, so the run passes it over"
        case ev.AttemptFailed(reason=reason, final=final):
            return f"{'failed' if final else 'attempt failed'}: {reason}"
        case ev.TaskAccepted(commit=commit, verdict=verdict):
            if kind_of(run).is_provisional(task := run.tasks[event.task]):
                return f"committed as {commit[:7]}" if commit else "changed nothing"
            return _accepted(evidence_for(run, task, verdict, commit))
        case ev.VerdictRevised(key, verdict) if verdict.proof and verdict.awaits_checks:
            return f"proven with its group: {test_names.listed(verdict.proof)}"
        case ev.VerdictRevised(key, verdict) if verdict.doubts:
            return f"in doubt: {'; '.join(caveat.text for caveat in verdict.doubts)}"
        case ev.VerdictRevised(key, verdict) if verdict.approved_by and not verdict.awaits_checks:
            return f"its doubts were accepted by {verdict.approved_by[-1]}"
        case ev.VerdictRevised(key, verdict) if not verdict.caveats and _met_stated(run, verdict):
            return _accepted(evidence_for(run, run.tasks[key], verdict))
        case ev.FlakesSeen(flaky):
            return f"Failed, and then passed on the same code: {test_names.listed(flaky)}"
        case ev.GateOpened(gate=gate):
            return f"needs approval: {gate.reason}"
        case ev.GateApproved(by=by):
            return f"approved by {by}"
        case ev.TaskBlocked(block=block) if block and block.kind == "question":
            return f"asks: {block.reason}"
        case ev.TaskBlocked(block=block) if block:
            return f"{'blocked' if block.needs_person else 'will try again'}: {block.reason}"
        case ev.TaskMoved(to=Phase.SKIPPED | Phase.DISCARDED as to, reason=reason):
            return f"{to}: {reason}"
        case ev.TaskMoved(by=by) if by:
            return f"retried by {by}"
        case ev.WorkerLost(reason=reason):
            return reason
        case ev.ReviewRefused(problem=problem):
            return f"The review does not count. {problem}"
        case ev.RunReviewed(commit, findings, name):
            found = "; ".join(map(str, findings)) or "no findings"
            return f"{called(name)} ended on {commit[:7]}: {found}"
        case ev.TaskReviewed(findings=findings):
            return f"The reviewer ended: {'; '.join(map(str, findings)) or 'no findings'}"
        case ev.ReviewerReplaced(name, why):
            return f"{called(name)} gives way to its fallback. {why}"
        case ev.ReviewWaived(name, reason, by):
            return f"The review `{name}` was waived by {by}: {reason}"
        case ev.CandidateChecked(key, candidate) if kind_of(run).only_checks(run.tasks[key]):
            failed = [describe_failure(r) for r in candidate.results if r.status != "passed"]
            return failed[0] if failed else None
        case ev.PlanHandedOff(problem):
            return problem or "The plan's own run has started."
        case ev.RunHeld(hold) if hold:
            return hold.reason
        case ev.RunLanded(_, landed_as) if landed_as:
            return f"{run.origin.base_branch} has the run's work, in {landed_as[:7]}."
        case ev.PullRequestChosen(by):
            return f"{by} chose a pull request. The plan is ticked when that is merged and pulled."
        case ev.RunPushed(commit, remote, url):
            return f"Pushed {commit[:7]} to {remote}{f', for {url}' if url else '.'}"
        case ev.RequestMerged():
            return f"The remote's {run.origin.base_branch} has the run's work."
        case ev.RunLanded(commit) if kind_of(run).commits and commit != run.base:
            return f"Landed {commit[:7]} on {run.origin.base_branch}."
        case ev.PlanArchived(to, problem):
            return f"The plan moved to {to}." if to else problem or None
        case ev.RolledBack(keys, _, problem):
            return problem or f"Rolled back: task {', '.join(run.tasks[k].spec.id for k in keys)}"
        case ev.Noted(text) if event.instruction:
            return text
        case ev.Deviated(text=text):
            return f"departs from the plan: {text}"
        case ev.PermissionAsked(permission):
            return request_wording(permission)
        case ev.PermissionDecided(what=what, allowed=allowed, by=by):
            return f"{'allowed' if allowed else 'denied'} by {by}: {what}"
        case ev.BaseBranchChanged(branch):
            return f"The run goes on on {branch}."
        case ev.RunRecovered():
            return "The run was recovered into this clone."
        case ev.RunPaused(reason):
            return reason or "Resumed."
        case ev.CancelAsked(by, force):
            return f"Cancelled by {by}{', by force' if force else ''}."
    return None
