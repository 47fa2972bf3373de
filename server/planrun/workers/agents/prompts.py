"""Builds what an agent is told, from templates that a project can replace."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import READ_ONLY_ROLES, blocking
from planrun.engine.rules import kept, old_failures, stated, test_names
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.run_kinds.goal import GoalKind
from planrun.engine.state import graph
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.markdown.fences import fenced
from planrun.plan.markdown.inline import as_code
from planrun.plan.parse import parse
from planrun.plan.prose.criteria import split_criteria
from planrun.plan.prose.orchestration import (
    steps_for_an_agent,
    task_for_an_agent,
    without_orchestration,
)
from planrun.workers.agents.conversation import comments_text, exchanges_text

OVERRIDES = ".planrun/prompts"
_DIFF_LENGTH = 150_000
_ADVICE_DIFF_LENGTH = 20_000
_RESULTS_SHOWN = 30


def task_prompt(run: Run, task: TaskRun, role_text: str | None, documents: Sequence[str]) -> str:
    """`documents` are the other files of the plan's spec folder."""
    spec = task.spec
    checks = (*spec.explicit_checks, *(() if spec.expect_fail else run.checks))
    role = role_text or _template(run, f"roles/{task.role}")
    return _fill(
        run,
        "task",
        task,
        role=f"{role}\n\n{_template(run, 'handover')}" if task.tests else role,
        plan=run.origin.plan,
        id=spec.id,
        title=f"{spec.title} (part of: {spec.group})" if spec.group else spec.title,
        documents=_section("Documents that go with the plan", _bullets(documents)),
        task=_text_of(run, task),
        steps=_section("Its steps, by number", "\n".join(steps_for_an_agent(spec))),
        checks=_section("Checks that must pass", _bullets(checks, "`"))
        + _section("The plan's own verification", _about_stated(run, task, checks))
        + _section("What counts as proof", "" if spec.expect_fail else _about_proof(run, task)),
        earlier=_section("Results of the tasks before it", _results(run, task)),
        failure=_failure(run, task),
    )


def turn_prompt(run: Run, turn: TaskRun, role_text: str | None) -> str:
    kind = GoalKind(run)
    earlier = [task for task in kind.turns if task.verdict]
    lines = (f"{task.spec.id}: {_account(task)}" for task in earlier[-_RESULTS_SHOWN:])
    return _fill(
        run,
        "goal",
        turn,
        role=role_text or _template(run, "roles/developer"),
        goal=kind.goal.spec.text.strip().partition("\n")[2].strip(),
        checks="\n\n".join(filter(None, (_bullets(run.checks, "`"), _about_proof(run, turn)))),
        earlier=_section("Your earlier turns", _bullets(lines)),
        found=_section("What stands in the way", turn.spec.text),
        failure=_failure(run, turn),
    )


def report_prompt(run: Run, task: TaskRun) -> str:
    """For a worker that gave no report. It is in a new session, and remembers nothing."""
    return _fill(
        run,
        "report",
        id=task.spec.id,
        title=task.spec.title,
        task=_text_of(run, task),
        steps=_section("Its steps, by number", "\n".join(steps_for_an_agent(task.spec))),
        comments=_from_the_user(run, task),
        said=_account(task) or "You said nothing.",
    )


def planning_prompt(
    run: Run, task: TaskRun, role_text: str | None, checks: Sequence[str], current: str
) -> str:
    """`checks` are the project's own, and `current` is the plan that is being revised, if any."""
    revising = f"{_template(run, 'revise')}\n\n{fenced(current, 'markdown')}"
    return _fill(
        run,
        f"plan-{task.role}",
        task,
        role=role_text or _template(run, f"roles/{task.role}"),
        current=_section("The plan to revise", revising if current else ""),
        checks=_bullets(checks, "`") or "It has none yet, so yours must prove the work.",
        earlier=_section("From the product manager", _results(run, task)),
        failure=_failure(run, task),
    )


def reviewing_task_prompt(
    run: Run, task: TaskRun, role_text: str | None, facts: Mapping[str, str]
) -> str:
    role = f"{role_text or _template(run, 'roles/reviewer')}\n\nYou are asked this:\n\n"
    refused = [task.failure] if task.failure else []
    asked = f"{role}{_text_of(run, task)}\n\n{_from_the_user(run, task)}".rstrip()
    return review_prompt(run, None, asked, facts, refused)


def review_prompt(
    run: Run,
    task: TaskRun | None,
    role_text: str | None,
    facts: Mapping[str, str],
    refused: Sequence[str],
) -> str:
    """`facts` are the `commit` under review, its `base` and the `diff` between them."""
    diff = facts["diff"]
    if len(diff) > _DIFF_LENGTH:
        diff = f"{diff[:_DIFF_LENGTH]}\n[The diff goes on: read the files themselves.]"
    reviewed = [task] if task else [other for other in run.tasks.values() if other.settled]
    return _fill(
        run,
        "review" if diff or task is None else "no-change",
        at_the_end=task is None and all(t.settled or t.spec.optional for t in run.tasks.values()),
        role=role_text or _template(run, "roles/reviewer"),
        commit=facts["commit"],
        base=facts["base"],
        diff=diff,
        tasks=_for_review(run, reviewed),
        refused=_section("Your last review did not count", refused[-1] if refused else ""),
    )


def no_own_sandbox_note(run: Run) -> str:
    return "\n\n" + _section("Running commands", _template(run, "no-own-sandbox")).strip() + "\n"


def advice_prompt(run: Run, task: TaskRun | None, request: str, diff: str) -> str:
    text = _text_of(run, task) if task else "Review the run's changes."
    if len(diff) > _ADVICE_DIFF_LENGTH:
        diff = f"{diff[:_ADVICE_DIFF_LENGTH]}\n[The diff goes on, and you cannot see the rest.]"
    return _fill(run, "advice", task=text, request=request, diff=diff)


def documents_note(
    run: Run, rules: Sequence[str], newer: Mapping[str, str], withheld: Mapping[str, str]
) -> str:
    """What follows any prompt: the rule files to read, and what the lane lacks of the checkout.

    `newer` has texts by their path, and `withheld` has reasons.
    """
    listed = _bullets(map(as_code, rules))
    texts = (f"{as_code(path)}:\n\n{fenced(text, 'text')}" for path, text in newer.items())
    missing = _bullets(f"{as_code(path)}: {why}" for path, why in withheld.items())
    note = (
        _section("The project's rules", listed and f"{_template(run, 'rules')}\n\n{listed}")
        + _section(
            "The user's uncommitted rules and specs, which count over any copy here",
            "\n\n".join(texts),
        )
        + _section("Files of the user's that you were not given", missing)
    )
    return note and f"\n{note.rstrip()}\n"


def _fill(
    run: Run, name: str, own: TaskRun | None = None, *, at_the_end: bool = False, **parts: str
) -> str:
    """`own` is the task whose questions are among the `parts` already."""
    others = (task for task in run.tasks.values() if own is None or task.key != own.key)
    decided = (each for task in others for each in task.exchanges if each.reply)
    filled = Template(_template(run, name)).safe_substitute(
        parts,
        context=_context(run, at_the_end=at_the_end),
        instructions=_section("Instructions from the user", _bullets(run.instructions))
        + _section("What the user has decided in this run", exchanges_text(decided)),
    )
    return filled + "\n"


def _context(run: Run, *, at_the_end: bool) -> str:
    """The plan outside its tasks. The criteria are a part, so that every `$context` has them."""
    prose = parse(run.plan_text, run.reading).prose.strip()
    if not run.origin.has_a_written_plan:
        return _section("From the plan", prose)
    background, criteria = split_criteria(without_orchestration(prose))
    how = _template(run, "criteria-at-the-end" if at_the_end else "criteria")
    return _section(
        "From the plan", background and f"{_template(run, 'background')}\n\n{background}"
    ) + _section("Criteria for the whole plan", criteria and f"{how}\n\n{criteria}")


def _text_of(run: Run, task: TaskRun) -> str:
    is_planned = run.origin.has_a_written_plan and not task.is_fix_task
    return task_for_an_agent(task.spec) if is_planned else task.spec.text.strip()


def _template(run: Run, name: str) -> str:
    # From the user's checkout, so that a worker cannot rewrite what the reviewer is told.
    override = Path(run.origin.home, OVERRIDES, f"{name}.md")
    source = override if override.is_file() else files(__package__) / "templates" / f"{name}.md"
    return source.read_text(encoding="utf-8").strip()


def _section(heading: str, body: str) -> str:
    return f"## {heading}\n\n{body}\n\n" if body else ""


def _bullets(items: Iterable[str], quote: str = "") -> str:
    return "\n".join(f"- {quote}{item}{quote}" for item in items)


def _failure(run: Run, task: TaskRun) -> str:
    has_work = (
        task.work and task.role not in READ_ONLY_ROLES and (task.attempts > 1 or task.openings)
    )
    carried = "Its changes are still in this folder: go on from them." if has_work else ""
    failure = "\n\n".join(filter(None, (task.failure, task.failure_detail, carried)))
    records = [each for each in kept.of_task(run, task) if each.cause != "refused"]
    missing = _bullets(kept.describe(each, kept.FILES_NAMED) for each in records)
    missing = missing and f"{missing}\n\n{_template(run, 'left-out')}"
    return (
        _section("What became of the last attempt", failure)
        + _section("What no commit holds of the earlier attempts", missing)
        + _from_the_user(run, task)
    )


def _from_the_user(run: Run, task: TaskRun) -> str:
    comments = comments_text(run.comments_for(task))
    return _section("What you asked earlier", exchanges_text(task.exchanges)) + _section(
        "The user's comments", comments and f"{comments}\n\n{_template(run, 'comments')}"
    )


def _results(run: Run, task: TaskRun) -> str:
    """What became of the tasks that this one depends on, a line for each."""
    earlier = graph.with_dependencies(run, task.entry.needs)
    told = [t for t in run.tasks.values() if t.key in earlier and t.phase is not Phase.DISCARDED]
    shown = {t.key for t in told if t.phase is Phase.SKIPPED or t.role in READ_ONLY_ROLES}
    shown |= {*task.entry.needs, *(t.key for t in told[-_RESULTS_SHOWN:])}
    lines = (f"Task {t.spec.id}, {t.spec.title}. {_result(t)}" for t in told if t.key in shown)
    return _bullets(lines)


def _result(task: TaskRun) -> str:
    if task.phase is Phase.SKIPPED:
        return f"It was skipped, not done: {task.reason}"
    if task.phase is Phase.TICKED:
        return "It was done before this run."
    if task.phase is Phase.PENDING:
        return "It has not been done."
    caveats = task.verdict.caveats if task.verdict else ()
    warnings = "".join(f" Warning: {caveat.text}." for caveat in caveats)
    strayed = ", ".join(task.candidate.strayed if task.candidate else ())
    outside = f" It also changed files that it does not own: {strayed}." if strayed else ""
    if found := blocking(task.tester_report.findings if task.tester_report else ()):
        outside += f" Its tester had found this, for a developer to mend: {found}"
    account, done = _account(task), "A person did it." if task.done_by else "It was done."
    return (f"Its worker said: {account}" if account else done) + warnings + outside


def _about_stated(run: Run, task: TaskRun, checks: Sequence[str]) -> str:
    own = [each for each in stated.with_those_of(run, task) if each not in checks]
    last = [each for each in stated.of_plan(run) if each not in own]
    lists = {
        "These should pass after your task": own,
        "These should pass once every task is done": last,
    }
    parts = [
        f"{when}:\n\n{_bullets(commands, '`')}" for when, commands in lists.items() if commands
    ]
    advice = "If one of them is itself wrong, say so, and still report `done`."
    return "\n\n".join([*parts, advice]) if parts else ""


def _about_proof(run: Run, task: TaskRun) -> str:
    if run.policy.proof == "off" or task.role in (*READ_ONLY_ROLES, "tester"):
        return ""
    known = test_names.some_of(t for each in run.checks for t in old_failures.excused(run, each))
    old = f"These failed before the run began, and need not be mended:\n\n{_bullets(known, '`')}"
    return "\n\n".join([_template(run, "proof"), *([old] if known and run.known_failures else [])])


def _for_review(run: Run, tasks: Sequence[TaskRun]) -> str:
    """Each task with what was shown of it, and then the question about those with no proof."""
    parts, unproven = [], []
    for task in tasks:
        parts.append(f"{_text_of(run, task)}\n\n{_result(task)}")
        if comments := comments_text(run.comments_for(task)):
            parts.append(f"It had to deal with the user's comments:\n\n{comments}")
        verdict = task.verdict
        if task.phase is Phase.JUDGE and task.candidate:
            verdict = verdict_for(run, task, task.candidate)
        if verdict is None:
            continue
        parts.append(
            f"Checks that passed: {', '.join(f'`{c}`' for c in verdict.checks) or 'none'}."
        )
        if verdict.proof:
            parts.append(f"Failed before it and passing now: {', '.join(verdict.proof)}.")
        elif task.has_agent_work:
            unproven.append(f"Task {task.spec.id}, {task.spec.title}")
    question = f"{_template(run, 'unproven')}\n\n{_bullets(unproven)}" if unproven else ""
    return "\n\n".join([*parts, _section("Tasks with no proof", question)]).strip()


def _account(task: TaskRun) -> str:
    return task.report.account if task.report else ""
