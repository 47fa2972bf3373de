"""Picks out of the settings what the engine decides by."""

from planrun.config.settings import Settings
from planrun.engine.commands.plan_edits import written_checks
from planrun.engine.messages.values import Policy, Reviewer, Spend
from planrun.plan.durations import parse_duration
from planrun.plan.model import Plan
from planrun.runtime.agents.selection import default_agent


def policy_for(settings: Settings, plan: Plan) -> Policy:
    checks = (plan.checks or None) if settings.checks is None else tuple(settings.checks)
    uses_agents = any(task.spec.kind == "agent" for task in plan.tasks)
    agent, budget = default_agent(settings), settings.budget
    return Policy(
        checks=checks,
        extra_checks=tuple(settings.extra_checks),
        stated_checks=plan.stated_checks,
        written_checks=written_checks(plan),
        retries=settings.retries,
        review=settings.review != "off",
        review_tasks=settings.review == "task",
        auto_land=settings.land == "auto",
        by_request=settings.land == "pr",
        live_ticks=settings.ticks == "live",
        archive=settings.archive,
        has_developer=(uses_agents or settings.agent is not None) and agent is not None,
        ask_approval_mode=settings.approval is None and bool(agent and agent.protocol == "acp"),
        confirm_deviations=settings.deviations == "confirm",
        budget=Spend(parse_duration(budget.time), budget.tokens, budget.usd),
        parallel=settings.parallel,
        parallel_checks=settings.parallel_checks,
        requires_sandbox=settings.sandbox.mode == "required",
        proof=settings.proof,
        reviewers=(
            Reviewer(fallbacks=len(settings.roles.reviewer.fallbacks)),
            *(Reviewer(n, r.required, len(r.fallbacks)) for n, r in settings.reviewers.items()),
        ),
    )
