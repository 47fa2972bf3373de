"""The runs that are simulated: their origins, policies and plans."""

from dataclasses import replace

from planrun.engine.messages.values import Origin, Policy, Reviewer
from planrun.plan.model import StatedCheck

CHECK, STATED = "the-check", "test -s made"
SANDBOX = f"sandbox:{CHECK}"
"""The id of the question about it."""
_BY_AGENTS = ["", "", "", "role: tester", "role: reviewer"]
_EXTRAS = (
    "confirm: yes",
    "confirm: after",
    "risk: high",
    "check: `own`",
    "retries: 1",
    "where: checkout",
    "expect: fail",
    "Deploy to staging.",
    f"Run: `{STATED}`",
)


def random_run(rng, *, requires_sandbox):
    """Its origin, its policy and its tasks."""
    goal = rng.random() < 0.15
    origin = Origin("run", "/", "/", "p.md", "main", "b", "host", "me", goal=goal)
    in_place = rng.random() < (0.7 if goal else 0.1)
    origin = replace(origin, in_place=in_place, red_at_start=goal)
    further = [Reviewer("second", fallbacks=1), Reviewer("optional", required=False)]
    landing = rng.choices(["auto", "ask", "pr"], [5, 2, 3])[0]
    policy = Policy(
        (CHECK,) if goal or rng.random() < 0.9 else None,
        proof=rng.choice(["report", "report", "required", "off"]),
        retries=1,
        auto_land=landing == "auto",
        by_request=landing == "pr",
        live_ticks=rng.random() < 0.8,
        has_developer=goal or rng.random() < 0.9,
        requires_sandbox=requires_sandbox,
        review_tasks=rng.random() < 0.2,
        stated_checks=(StatedCheck("test -s all", "the end"),) * (rng.random() < 0.2),
        parallel=rng.randint(1, 4),
        reviewers=(Reviewer(), *rng.sample(further, rng.randint(0, 2))),
    )
    tasks = {1: []} if goal else _random_tasks(rng, policy)
    if not goal and rng.random() < 0.15:
        origin = replace(origin, landed_before=(str(rng.choice(list(tasks))),))
    return origin, policy, tasks


def _random_tasks(rng, policy):
    """The attribute lines of each task, by its number. None that the start would refuse."""
    tasks, are_independent = {}, rng.random() < 0.35
    for number in range(1, rng.randint(1, 5) + 1):
        by_agents = _BY_AGENTS if policy.has_developer else []
        lines = [rng.choice([f"shell: `step-{number}`"] * 3 + ["role: human", *by_agents])]
        lines += rng.sample(_EXTRAS, rng.randint(0, 1)) if "human" not in lines[0] else []
        if rng.random() < 0.3:
            lines.append(f"files: {rng.choice(['a.py', 'b.py'])}")
        if are_independent:
            lines.append("dependsOn: []")
        elif rng.random() < 0.7:
            lines.append(f"dependsOn: {rng.sample(range(1, number), rng.randint(0, number - 1))}")
        refused = "where: checkout" if policy.by_request else ""
        tasks[number] = [line for line in lines if line not in ("", refused)]
    return tasks


def plan_text(tasks):
    return "# Plan\n" + "".join(
        f"\n### Task {number}: Part {'abcde'[number - 1] * 8}\n"
        + "\n".join(lines)
        + "\n\n- [ ] Do\n"
        for number, lines in tasks.items()
    )


def is_goal(run, task):
    return run.origin.goal and task.key == "1"


def is_turn(run, task):
    return run.origin.goal and task.key.startswith("+turn")
