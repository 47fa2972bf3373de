"""Gives an agent a prompt and waits for its last word."""

from dataclasses import dataclass
from typing import Literal

from planrun.engine.effects import Review
from planrun.engine.values import Block, Report
from planrun.runtime.job import OUTPUT_SHOWN_BYTES, Job
from planrun.runtime.sites import Site
from planrun.workers.agents import Agent
from planrun.workers.reports import BadReport, read_report, summarise
from planrun.workers.supervised import Command, Supervised
from planrun.workers.supervisor import KEPT_MESSAGE_BYTES

Status = Literal["ended", "failed", "stopped", "blocked"]


@dataclass(frozen=True, slots=True)
class Ending:
    status: Status
    report: Report | None = None
    reason: str = ""
    detail: str = ""
    block: Block | None = None


def take(
    job: Job,
    site: Site,
    agent: Agent,
    prompt: str,
    timeout_s: float | None,
    label: str,
    running: Supervised | None,
) -> Ending:
    """`running` is this turn's process, if an earlier controller started it."""
    env = site.environment()
    if isinstance(job.effect, Review):
        env["PLANRUN_COMMIT"] = job.effect.commit
    if agent.model:
        env["PLANRUN_MODEL"] = agent.model
    job.say(f"{agent.name} is {'reviewing' if isinstance(job.effect, Review) else 'working'}")
    idle_timeout_s = job.settings.idle_timeout_s
    command = Command(agent.command, site.path, env, timeout_s, idle_timeout_s, prompt)
    process = running or job.launch(label, command)
    ended = job.wait_for(process)
    output = process.tail("output.log", OUTPUT_SHOWN_BYTES)
    if ended.reason == "stopped":
        return Ending("stopped")
    if ended.reason == "not-started":
        reason = (
            f"The agent `{agent.name}` could not be started: {output.strip()}. Install it and "
            "retry, or mend its `command` and amend the run."
        )
        return Ending("blocked", block=Block("trouble", reason))
    ending = from_message(process.tail("message", KEPT_MESSAGE_BYTES))
    if ended.ok:
        return ending
    return Ending("failed", ending.report, f"The agent {ended}.", output)


def from_message(message: str) -> Ending:
    try:
        return Ending("ended", read_report(message) or Report(summary=summarise(message)))
    except BadReport as error:
        # It may have been trying to say that it failed, so this cannot pass for success.
        return Ending("failed", reason=str(error))
