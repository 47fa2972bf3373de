"""Builds what an agent is told, from templates that a project can replace.

A prompt goes from what all of a run's agents share to what is one task's own, so that a provider
can cache its start. What it has no room for is in the files of the briefing.
"""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import READ_ONLY_ROLES
from planrun.engine.rules import kept, old_failures, stated, test_names
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.run_kinds.goal import GoalKind
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.markdown.fences import fenced
from planrun.plan.markdown.inline import as_code
from planrun.workers.agents.conversation import comments_text, exchanges_text
from planrun.workers.agents.prompt_parts import results
from planrun.workers.agents.prompt_parts.briefing import PLAN_FILE, Facts, briefing_files
from planrun.workers.agents.prompt_parts.plan_prose import prose_of
from planrun.workers.agents.prompt_parts.task_text import heading_of, numbered, text_of

OVERRIDES = ".planrun/prompts"
_DIFF_LENGTH = 150_000
_ADVICE_DIFF_LENGTH = 20_000
_SECTIONS_NAMED = 20
_GOES_WITH = {"last_review": "context", "phase": "context", "proof": "checks"}
"""Where each of these parts goes in a project's template that does not name it."""


class Prompt(NamedTuple):
    opening: str
    """The same bytes for all of a run's agents. Empty if the template starts otherwise."""
    rest: str
    briefing: Mapping[str, str]
    """The text of each file that it tells the agent to read, by its path."""


def task_prompt(run: Run, task: TaskRun, role_text: str | None, facts: Facts) -> Prompt:
    spec = task.spec
    checks = (*spec.explicit_checks, *(() if spec.expect_fail else run.checks))
    role = role_text or _template(run, f"roles/{task.role}")
    phase = prose_of(run).around(task)
    return _prompt(
        run,
        "task",
        facts,
        task,
        **_about_the_task(run, task, phase),
        role=f"{role}\n\n{_template(run, 'handover')}" if task.tests else role,
        phase=_section("The phase of which your task is one part", phase),
        checks=_section("Checks that must pass", _bullets(checks, "`"))
        + _section("The plan's own verification", _about_stated(run, task, checks)),
        proof=_section("What counts as proof", "" if spec.expect_fail else _about_proof(run, task)),
        earlier=_section("Results of earlier tasks", results.results_for(run, task, facts.changed)),
        failure=_failure(run, task),
    )


def turn_prompt(run: Run, turn: TaskRun, role_text: str | None, facts: Facts) -> Prompt:
    kind = GoalKind(run)
    earlier = [task for task in kind.turns if task.verdict]
    return _prompt(
        run,
        "goal",
        facts,
        turn,
        role=role_text or _template(run, "roles/developer"),
        goal=kind.goal.spec.text.strip().partition("\n")[2].strip(),
        checks="\n\n".join(filter(None, (_bullets(run.checks, "`"), _about_proof(run, turn)))),
        earlier=_section("Your earlier turns", results.earlier_turns(run, earlier, facts.changed)),
        found=_section("What stands in the way", turn.spec.text),
        failure=_failure(run, turn),
    )


def report_prompt(run: Run, task: TaskRun) -> Prompt:
    """For a worker that gave no report. It is in a new session, and remembers nothing."""
    return _prompt(
        run,
        "report",
        None,
        **_about_the_task(run, task, ""),
        comments=_from_the_user(run, task),
        said=results.account_of(task) or "You said nothing.",
    )


def planning_prompt(
    run: Run, task: TaskRun, role_text: str | None, checks: Sequence[str], current: str
) -> Prompt:
    """`checks` are the project's own, and `current` is the plan that is being revised, if any."""
    revising = f"{_template(run, 'revise')}\n\n{fenced(current, 'markdown')}"
    return _prompt(
        run,
        f"plan-{task.role}",
        None,
        task,
        role=role_text or _template(run, f"roles/{task.role}"),
        current=_section("The plan to revise", revising if current else ""),
        checks=_bullets(checks, "`") or "It has none yet, so yours must prove the work.",
        earlier=_section("From the product manager", results.whole_answers(run, task)),
        failure=_failure(run, task),
    )


def reviewing_task_prompt(
    run: Run, task: TaskRun, role_text: str | None, subject: Mapping[str, str], facts: Facts
) -> Prompt:
    role = f"{role_text or _template(run, 'roles/reviewer')}\n\nYou are asked this:\n\n"
    refused = [task.failure] if task.failure else []
    parts = (prose_of(run).around(task), text_of(run, task), _from_the_user(run, task))
    asked = role + "\n\n".join(filter(None, parts)).rstrip()
    return review_prompt(run, None, asked, subject, refused, facts)


def review_prompt(
    run: Run,
    task: TaskRun | None,
    role_text: str | None,
    subject: Mapping[str, str],
    refused: Sequence[str],
    facts: Facts,
) -> Prompt:
    """`subject` has the `commit` under review, its `base` and the `diff` between them."""
    diff = subject["diff"]
    if len(diff) > _DIFF_LENGTH:
        diff = f"{diff[:_DIFF_LENGTH]}\n[The diff goes on: read the files themselves.]"
    reviewed = [task] if task else [other for other in run.tasks.values() if other.settled]
    is_last = task is None and all(t.settled or t.spec.optional for t in run.tasks.values())
    last = _template(run, "criteria-at-the-end") if is_last and prose_of(run).criteria else ""
    return _prompt(
        run,
        "review" if diff or task is None else "no-change",
        facts,
        role=role_text or _template(run, "roles/reviewer"),
        commit=subject["commit"],
        base=subject["base"],
        diff=diff,
        last_review=last and f"{last}\n\n",
        tasks=_for_review(run, reviewed),
        refused=_section("Your last review did not count", refused[-1] if refused else ""),
    )


def briefing_elsewhere_note(run: Run, folder: Path) -> str:
    note = Template(_template(run, "briefing-elsewhere")).safe_substitute(folder=folder)
    return f"\n{note}\n"


def no_own_sandbox_note(run: Run) -> str:
    return "\n\n" + _section("Running commands", _template(run, "no-own-sandbox")).strip() + "\n"


def advice_prompt(run: Run, task: TaskRun | None, request: str, diff: str) -> str:
    text = text_of(run, task) if task else "Review the run's changes."
    if len(diff) > _ADVICE_DIFF_LENGTH:
        diff = f"{diff[:_ADVICE_DIFF_LENGTH]}\n[The diff goes on, and you cannot see the rest.]"
    prompt = _prompt(run, "advice", None, task=text, request=request, diff=diff)
    return prompt.opening + prompt.rest


def documents_note(
    run: Run, rules: Sequence[str], newer: Mapping[str, str], withheld: Mapping[str, str]
) -> str:
    """For any prompt: the rule files to read, and what the lane lacks of the checkout.

    `newer` has texts by their path, and `withheld` has reasons.
    """
    listed = _bullets(map(as_code, rules))
    texts = (f"{as_code(path)}:\n\n{fenced(text, 'text')}" for path, text in newer.items())
    missing = _bullets(f"{as_code(path)}: {why}" for path, why in withheld.items())
    return (
        _section("The project's rules", listed and f"{_template(run, 'rules')}\n\n{listed}")
        + _section(
            "The user's uncommitted rules and specs, which count over any copy here",
            "\n\n".join(texts),
        )
        + _section("Files of the user's that you were not given", missing)
    )


def _prompt(
    run: Run, name: str, facts: Facts | None, own: TaskRun | None = None, /, **parts: str
) -> Prompt:
    """With no `facts`, there is no briefing. `own` is the task whose questions `parts` have."""
    others = (task for task in run.tasks.values() if own is None or task.key != own.key)
    decided = (each for task in others for each in task.exchanges if each.reply)
    shared = {
        "plan": run.origin.plan,
        "context": _context(run)
        + _section("Where to read more", _template(run, "where-to-read") if facts else ""),
        "documents": _section(
            "Documents that go with the plan", _bullets(facts.documents if facts else ())
        ),
    }
    opening = Template(_template(run, "opening")).safe_substitute(shared).rstrip() + "\n\n"
    parts |= shared
    parts["opening"] = opening
    parts["instructions"] = _section(
        "Instructions from the user", _bullets(run.instructions)
    ) + _section("What the user has decided in this run", exchanges_text(decided))
    template = Template(_template(run, name))
    for part in [each for each in _GOES_WITH if each not in template.get_identifiers()]:
        if part in parts:
            parts[_GOES_WITH[part]] += parts[part]
    text = template.safe_substitute(parts) + "\n"
    opening = opening if text.startswith(opening) else ""
    briefing = briefing_files(run, facts) if facts else {}
    return Prompt(opening, text.removeprefix(opening), briefing)


def _context(run: Run) -> str:
    """What the plan says to all of its tasks. It names no one task, and no state of the run."""
    prose = prose_of(run)
    background, rules, no_room_for = prose.shared
    if not run.origin.has_a_written_plan:
        return _section("From the plan", background)
    names = "; ".join(no_room_for[:_SECTIONS_NAMED])
    names += "; and others" if no_room_for[_SECTIONS_NAMED:] else ""
    to_read = f"Before you begin, read in `{PLAN_FILE}` those that bear on your work: {names}."
    criteria = prose.criteria and f"{_template(run, 'criteria')}\n\n{prose.criteria}"
    return (
        _section("From the plan", background and f"{_template(run, 'background')}\n\n{background}")
        + _section("Rules from other parts of the plan", "\n\n".join(rules))
        + _section("Criteria for the whole plan", criteria)
        + _section("Sections of the plan that are not shown here", names and to_read)
    )


def _about_the_task(run: Run, task: TaskRun, phase: str) -> dict[str, str]:
    spec, (text, other_steps) = task.spec, numbered(run, task)
    return {
        "id": spec.id,
        "title": f"{spec.title} (part of: {spec.group})" if spec.group else spec.title,
        "heading": heading_of(task, f"{phase}\n{text}"),
        "task": text,
        "steps": _section("Its steps that have no box", "\n".join(other_steps)),
    }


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
    for before, task in zip([None, *tasks], tasks, strict=False):
        if phase := prose_of(run).around(task, after=before):
            parts.append(phase)
        strayed = ", ".join(task.candidate.strayed if task.candidate else ())
        outside = f" It also changed files that it does not own: {strayed}." if strayed else ""
        parts.append(f"{text_of(run, task)}\n\n{results.result_of(task, for_review=True)}{outside}")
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
