"""Gives an agent a prompt and waits for its last word."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.advice import Advice
from planrun.engine.messages.effects import AskForReport, Review
from planrun.engine.messages.values import READ_ONLY_ROLES, Block, Report
from planrun.runtime.agents import briefing
from planrun.runtime.agents.acp_host import EffectHost
from planrun.runtime.agents.permission_advisor import advise
from planrun.runtime.documents.gather import gather_documents
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.notices import Deviation
from planrun.runtime.sandbox.choice import backend_for
from planrun.runtime.sandbox.confine import confined
from planrun.runtime.sandbox.trouble import refusal_in, report_refusals
from planrun.runtime.sandbox.unguarded import watching_settings
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.acp.types import DEVIATION_MARK, Turn
from planrun.workers.agents.config import Place
from planrun.workers.agents.profiles import Agent, launch_for
from planrun.workers.agents.prompt_parts.plan_prose import prose_of
from planrun.workers.agents.prompts import Prompt, briefing_elsewhere_note, no_own_sandbox_note
from planrun.workers.agents.reports import BadReport, read_report
from planrun.workers.process.handle import Command, Label, Supervised, processes_in
from planrun.workers.process.supervisor import KEPT_MESSAGE_BYTES

Status = Literal["ended", "failed", "stopped", "blocked"]
_RATE_LIMITED = 75
"""`EX_TEMPFAIL`, by which a command agent asks to be started again later."""


class Ending(NamedTuple):
    """How a worker's or a reviewer's turn ended."""

    status: Status
    report: Report | None = None
    reason: str = ""
    detail: str = ""
    block: Block | None = None
    bad_report: bool = False
    """It gave a report that cannot be read."""


def take(
    workdir: Workdir, agent: Agent, prompt: Prompt, label: Label, running: Supervised | None
) -> Ending:
    """Runs one turn of an agent. `running` is its process, if an earlier controller began it."""
    ctx = workdir.ctx
    try:
        with watching_settings(ctx, agent):
            ending = _take(workdir, agent, prompt, label, running)
    finally:
        briefing.clear_away(workdir)
    if not (started := [each for each in processes_in(ctx.folder) if each.label == label]):
        return ending
    report_refusals(ctx, started[-1])
    fell_short = ending.status in ("failed", "blocked")
    if not (fell_short and (refusal := refusal_in(ctx, started[-1].output))):
        return ending
    block = ending.block and replace(ending.block, reason=f"{ending.block.reason} {refusal}")
    return ending._replace(reason=f"{ending.reason} {refusal}".lstrip(), block=block)


def _take(
    workdir: Workdir, agent: Agent, prompt: Prompt, label: Label, running: Supervised | None
) -> Ending:
    ctx, env = workdir.ctx, workdir.agents_environment()
    if isinstance(ctx.effect, Review):
        env["PLANRUN_COMMIT"] = ctx.effect.commit
    elif env["PLANRUN_ROLE"] == "reviewer":
        env["PLANRUN_COMMIT"] = workdir.git("rev-parse", "HEAD")
    if agent.model:
        env["PLANRUN_MODEL"] = agent.model
    ctx.say(f"{agent.name} is {'reviewing' if isinstance(ctx.effect, Review) else 'working'}")
    read_only = env["PLANRUN_ROLE"] in READ_ONLY_ROLES or isinstance(ctx.effect, AskForReport)
    if running and running.is_relayed:
        # Its pipes went with the controller that held them, so the next attempt carries on.
        ctx.wait_for(running, meanwhile=running.stop)
        return Ending("stopped")
    if running:
        return _await_command(ctx, agent, running)

    # First, since the agent may load what the lane is lent.
    documents = gather_documents(workdir, for_agent=True)
    elsewhere = briefing.lay_out(workdir, agent, prompt.briefing)
    place = Place(workdir.path, Path(ctx.run.origin.home), ctx.folder, env, read_only, elsewhere)
    argv, launched, session, loads = launch_for(agent, place)
    text = _text_of(workdir, prompt, documents.note(ctx.run, loads, agent.profile))
    text += briefing_elsewhere_note(ctx.run, elsewhere) if elsewhere else ""
    rewritten = [workdir.path / name for name in (agent.profile.rewrites if agent.profile else ())]
    put_back = tuple((file, file.read_bytes()) for file in rewritten if file.is_file())
    limits = (ctx.timeout_s, ctx.settings.idle_timeout_s)
    turn = Turn(text, workdir.path, read_only, *limits, session, put_back)
    confine = partial(_confined, workdir, agent, read_only)
    if agent.protocol == "command":
        command = Command(argv, turn.cwd, launched, turn.timeout_s, turn.idle_timeout_s, text)
        return _await_command(ctx, agent, ctx.launch(label, confine(command)))

    if block := _would_not_ask(workdir, agent):
        return Ending("blocked", block=block)
    if (ends_it := agent.profile and agent.profile.without_own_sandbox) and _cannot_nest(ctx):
        if _every_request_is_allowed(ctx):
            launched |= ends_it
        else:
            text += no_own_sandbox_note(ctx.run)
            turn = turn._replace(prompt=text, asks_to_read=True)
    process = ctx.launch(label, confine(Command(argv, turn.cwd, launched, input=text, relay=True)))
    host = EffectHost(ctx, turn, partial(advise, ctx, env))
    try:
        result = host.converse(process, agent)
    finally:
        host.close()
    if result.status == "ended":
        return _from_message(ctx, result.message)
    return Ending(result.status, None, result.reason, result.message[-2000:], result.block)


def _text_of(workdir: Workdir, prompt: Prompt, documents: str) -> str:
    """The note on the project's `documents` seldom changes, so it comes as early as it can."""
    if prompt.opening:
        return briefing.with_relative_paths(workdir, prompt.opening) + documents + prompt.rest
    return prompt.rest + (documents and f"\n{documents.rstrip()}\n")


def _confined(workdir: Workdir, agent: Agent, read_only: bool, command: Command) -> Command:
    """The sandbox shows the files that the prompt names, or the plan-wide prose in the briefing."""
    ctx = workdir.ctx
    prose = briefing.with_relative_paths(workdir, prose_of(ctx.run).by_phase.plan_wide)
    naming = command._replace(input=f"{command.input}\n{prose}")
    inside = confined(ctx, naming, agent, workdir.lane, read_only=read_only)
    return inside._replace(input=command.input)


def _cannot_nest(ctx: EffectContext) -> bool:
    backend = backend_for(ctx.settings)
    return backend is not None and not backend.nests


def _every_request_is_allowed(ctx: EffectContext) -> bool:
    settings = ctx.settings
    return settings.approval == "all" and not settings.deny and settings.deviations != "confirm"


def _would_not_ask(workdir: Workdir, agent: Agent) -> Block | None:
    """Blocks an agent that the repository's own files would let run commands unasked.

    A repository may never loosen what agents may do, through an agent's own files either.
    """
    settings, rules = workdir.ctx.settings, agent.profile and agent.profile.unasked_by(workdir.path)
    commands_are_free = settings.approval in ("external", "all") and not settings.deny
    if not rules or commands_are_free:
        return None
    reason = (
        f"`{agent.name}` would run whatever this repository's {rules} allows, without asking. "
        f"Use another agent, or {Advice.APPROVE_EXTERNALLY}"
    )
    return Block("trouble", reason)


def _await_command(ctx: EffectContext, agent: Agent, process: Supervised) -> Ending:
    def listen() -> None:
        lines = [line.strip() for line in process.new_lines() if line.strip()]
        for line in lines:
            if line.startswith(DEVIATION_MARK):
                ctx.tell(Deviation(line.removeprefix(DEVIATION_MARK).strip()[:2000]))
        if lines and not lines[-1].startswith(("```", "{")):
            ctx.say(lines[-1][:200])

    ended = ctx.wait_for(process, meanwhile=listen)
    listen()
    output = process.output
    if ended.reason == "stopped":
        return Ending("stopped")
    if ended.reason == "not-started":
        reason = (
            f"The agent `{agent.name}` could not be started: {output.strip()}. Install it and "
            "retry, or mend its `command` and amend the run."
        )
        return Ending("blocked", block=Block("trouble", reason))
    if ended == ("exited", _RATE_LIMITED):
        reason = f"The agent `{agent.name}` has met a rate limit."
        return Ending("blocked", block=Block("rate-limit", reason, output))
    ending = _from_message(ctx, process.tail("message", KEPT_MESSAGE_BYTES))
    failed = ending._replace(status="failed", reason=f"The agent {ended}.", detail=output)
    return ending if ended.ok else failed


def _from_message(ctx: EffectContext, message: str) -> Ending:
    answers = ctx.task is not None and ctx.task.role in READ_ONLY_ROLES
    try:
        return Ending("ended", read_report(message, keep_answer=answers))
    except BadReport as error:
        # It may have been trying to say that it failed, so this cannot pass for success.
        return Ending("failed", reason=str(error), bad_report=True)
