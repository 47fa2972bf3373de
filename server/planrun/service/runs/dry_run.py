"""What a run would do, worked out without doing any of it."""

from dataclasses import replace
from pathlib import Path

from planrun.config.projects.model import Step
from planrun.engine.commands import decide
from planrun.engine.commands.plan_edits import keys_by_id
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import READ_ONLY_ROLES
from planrun.engine.rules import checkout, gates, stated
from planrun.engine.rules.verdicts import defers_checks, plan_checks
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import reviews, start_questions
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import Plan
from planrun.plan.tasks.dependencies import running_order
from planrun.runtime import stored_settings
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.runs.outside_plans import require_no_run_elsewhere
from planrun.runtime.runs.start import RunOptions, draft_run
from planrun.runtime.runs.task_ids import picked_ids
from planrun.service.plans import lint
from planrun.service.plans.check_origins import origins_of_task
from planrun.service.plans.reading import as_run_by
from planrun.service.plans.workspace import repository_for
from planrun.service.runs.ran_before import with_landed
from planrun.service.setup.commands_in_use import InUse, commands_in_use, named
from planrun.service.text import one_line
from planrun.service.views.questions import repeated_steps, ungated_effects
from planrun.service.views.sandbox import sandbox_view


def dry_run_lines(path: Path, options: RunOptions) -> list[str]:
    plan, repository = lint.read_plan(path), repository_for(path)
    require_no_run_elsewhere(repository, path)
    if handle := repository.unfinished(path):
        plan = as_run_by(handle, plan)
        run, keys = handle.state.frozen(), keys_by_id(handle.state, plan)
        picks = [keys[name] for name in picked_ids(plan, options.task) if name in keys]
        decide.widen(Change(run, 0), whole=options.task is None, picks=picks)
        lines = [f"It would continue run {handle.id}."]
    elif draft := draft_run(repository, path, with_landed(options, repository, path, plan)):
        run = draft[1].run
        lines = list(filter(None, [repeated_steps(run)]))
        if names := ", ".join(task.spec.id for task in start_questions.landed_before(run)):
            lines.append(f"Task {names} ran and landed before, and is not ticked.")
        if start_questions.hidden_steps(run):
            lines.append("A part of the plan is hidden, so the run would ask before it starts.")
    else:
        return ["Nothing is left to run."]
    # A dry run asks nothing, so it says this at a terminal too.
    lines += filter(None, [ungated_effects(replace(run, interactive=False), still_to_come=True)])
    if run.origin.plan_outside:
        lines.insert(0, f"It would run against {run.origin.checkout}.")
    lines += map(str, filter(None, [sandbox_view(run)]))
    setup, checks = _commands(run, plan)
    lines += [named("Setup", step) for step in setup]
    for step in checks:
        unless = ", unless it fails at the start" if step.optional else ""
        lines.append(f"{named('Check', step)}{unless}")
    last = [each for each in run.policy.stated_checks if each.command in stated.of_plan(run)]
    for each in last:
        lines.append(f"{named('Check', Step(each.command, each.origin))}, once every task is done")
    if not checks and not last:
        lines.append("There is no check of the whole plan.")
    if run.policy.parallel > 1 and checkout.has_lanes(run):
        lines.append(f"Tasks that need nothing of each other run {run.policy.parallel} at a time.")
    lines = [_line(line) for line in lines]
    order = [task for task in _in_order(run) if run.has_to_do(task)]
    for number, task in enumerate(order, 1):
        lines.append(_line(f"{number}. Task {task.spec.id}: {task.spec.title}"))
        lines += [f"     {_line(fact)}" for fact in _facts(run, task, bool(checks))]
    for task in run.tasks.values():
        if why := _why_left_out(run, task):
            lines.append(_line(f"Left out: task {task.spec.id}, {task.spec.title} ({why})"))
    finishes = all(t.settled or t.spec.optional or run.wants(t) for t in run.tasks.values())
    roles = {task.role for task in order if task.spec.kind == "agent"}
    by_agent = reviews.owed(run) or not roles.issubset(READ_ONLY_ROLES)
    ending = [
        "review" if finishes and by_agent and run.policy.review else "",
        "final checks" if checks or (last and finishes) else "",
        _landing(run),
    ]
    return [*lines, _line(f"Then: {', '.join(filter(None, ending))}.")]


def _commands(run: Run, plan: Plan) -> InUse:
    settings = stored_settings.load(run.settings)
    setup, offered = commands_in_use(Path(run.origin.checkout), settings, plan, run.flags)
    known = {step.command: step for step in offered}
    # A run that has begun may have dropped some, and keeps those that its files no longer show.
    checks = (known.get(c, Step(c, "from earlier in the run")) for c in plan_checks(run, [*known]))
    return InUse(setup if checkout.has_lanes(run) else (), tuple(checks))


def _line(text: str) -> str:
    return one_line(text, 400)


def _in_order(run: Run) -> list[TaskRun]:
    """The tasks in the scheduler's order: of those that are ready, the longest chain first."""
    tasks = list(run.tasks.values())
    position = {task.key: index for index, task in enumerate(tasks)}
    chains = graph.chain_lengths(run) if checkout.has_lanes(run) else {}
    ranks = [(run.has_to_do(task), -chains.get(task.key, 0)) for task in tasks]
    needs = [[position[need] for need in task.entry.needs] for task in tasks]
    return [tasks[index] for index in running_order(ranks, needs)]


def _facts(run: Run, task: TaskRun, has_checks: bool) -> list[str]:
    spec, gate = task.spec, gates.before_attempt(task)
    facts = [f"gate before: {gate.reason}"] if gate else []
    if spec.shell:
        facts.append(f"shell: {spec.shell}")
    elif kind_of(run).needs_worker(task):
        agent = agent_for(stored_settings.load(run.settings), spec.role, spec)
        facts.append(f"agent: {agent.name}, as {spec.role}")
    facts += ["in your checkout"] if run.in_checkout(task) else []
    own = stated.with_those_of(run, task)
    origins = (each for each in origins_of_task(spec) if each.command in own)
    facts += [f"check: {one_line(each.command, 300)} (from {each.origin})" for each in origins]
    if has_checks:
        when = "may fail" if spec.expect_fail else "run"
        when = "wait until later" if defers_checks(run, task) else when
        facts.append(f"the plan's checks {when}")
    return facts + (["gate after, on its diff"] if spec.gate_after else [])


def _why_left_out(run: Run, task: TaskRun) -> str | None:
    if task.phase is Phase.SKIPPED:
        return f"skipped: {task.reason}"
    if task.phase is Phase.PENDING and task.left_to_a_person:
        return "left to you"
    return "optional" if task.spec.optional and not task.settled and not run.wants(task) else None


def _landing(run: Run) -> str:
    branch = run.origin.base_branch
    if run.by_request:
        return f"push the run's branch, and open a pull request against {branch}"
    return (
        f"land on {branch}"
        if run.policy.auto_land or run.origin.in_place
        else "wait for you to land it"
    )
