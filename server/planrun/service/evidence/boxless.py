"""Which tasks with no box are done. Only the commits on HEAD and the journal can say.

A commit is matched with a task by content, and never by id alone: since it was made, the plan may
have been renumbered, rewritten or read in another way, and the commit may have been rebased.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.engine.rules.evidence import Evidence, evidence_of
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, TaskSpec
from planrun.plan.parse import parse
from planrun.plan.similarity import words
from planrun.plan.tasks import boxless
from planrun.plan.tasks.boxless import Digests, digest_of, is_boxless, wording_of
from planrun.plan.tasks.matching import match_tasks
from planrun.repo.checkout import Checkout
from planrun.repo.evidence.branch_history import BranchHistory, Message
from planrun.repo.evidence.evidence_reader import EvidenceReader
from planrun.repo.plan_location import name_in
from planrun.repo.queries import blob_in
from planrun.runtime.plan_file.read import title_of
from planrun.runtime.runs.repository import Repository
from planrun.service.evidence import history
from planrun.service.evidence.landed import recent_handles
from planrun.service.evidence.weigh import TickRecord
from planrun.service.plans.workspace import find_repository

_Specs = tuple[TaskSpec, ...]
_blob_in = lru_cache(maxsize=4096)(blob_in)


class _Landing(NamedTuple):
    """One go at a task with no box that reached the branch."""

    evidence: Evidence
    digests: Digests
    among: _Specs
    """The plan's tasks at the time. If empty, `evidence.spec` has only an id and maybe a title."""
    undone_because: str


def done_without_a_box(plan: Plan, path: Path) -> dict[str, Evidence]:
    """By id: the tasks that were done while they had no box, and whose work HEAD still has.

    One that has since been given a box with its title is among them, ticked or not.
    """
    if (repository := find_repository(path)) is None:
        return {}
    with closing(repository), suppress(PlanrunError):
        return standing(boxless_records(repository, path, plan))
    return {}


def standing(records: dict[str, TickRecord]) -> dict[str, Evidence]:
    return {name: r.evidence for name, r in records.items() if r.evidence and not r.undone}


def boxless_records(repository: Repository, path: Path, plan: Plan) -> dict[str, TickRecord]:
    """By task id: its newest work that stands, or else why the newest was undone.

    This starts git only if HEAD has moved.
    """
    today = [task.spec for task in plan.tasks]
    if not any(map(boxless.may_have_been_boxless, today)):
        return {}
    runs = [handle.state for handle in reversed(recent_handles(repository, path))]
    try:
        landings = _landings(repository.checkout, path, runs)
    except PlanrunError:
        return {}
    places = _places(landings, today)
    title, found = digest_of(words(title_of(plan, path))), dict[str, TickRecord]()
    strangers = _runs_of_another_plan(landings, places, title)
    for landing, place in zip(landings, places, strict=True):
        if place is None or landing.evidence.run in strangers:
            continue
        spec, why = today[place], landing.undone_because
        if spec.id not in found or (found[spec.id].undone and not why):
            evidence = landing.evidence if landing.among else _worded_as(landing.evidence, spec)
            found[spec.id] = TickRecord(evidence, why, undone=bool(why))
    return found


def plans_in_commits(checkout: Checkout) -> set[Path]:
    """Those that a commit on HEAD names, at the cost of one search for all of them."""
    branch = history.recent_history(checkout)
    trailers = (message.trailers for message in (branch.messages if branch else ()))
    return {checkout.root / name for name in {each.plan for each in trailers if each.one("task")}}


def needs_its_journal(checkout: Checkout, run: Run) -> bool:
    """Whether it landed a task with no box that no commit would tell of."""
    tasks = [t for t in run.tasks.values() if t.landed and not t.is_fix_task and is_boxless(t.spec)]
    branch = history.recent_history(checkout) if tasks else None
    told = (m.trailers for m in (branch.messages if branch else ()) if m.trailers.digests)
    return len(tasks) > sum(each.one("run") == run.origin.id for each in told)


def _landings(checkout: Checkout, path: Path, runs: Sequence[Run]) -> list[_Landing]:
    """Newest first. The journal knows more than a commit, but not that it was rebased."""
    name = name_in(checkout.root, path)
    if (branch := history.branch_with(checkout, name) or history.recent_history(checkout)) is None:
        return []
    found = list(_in_commits(branch, name))
    index = {
        key: at
        for at, each in reversed([*enumerate(found)])
        for key in _keys(each.evidence, each.digests)
    }
    for run in runs:
        tasks = [task for task in run.tasks.values() if not task.is_fix_task]
        specs = tuple(task.spec for task in tasks)
        landed = [known for task in tasks if task.landed and (known := evidence_of(run, task))]
        tasks_in = Counter(known.commit for known in landed)
        for known in (each for each in landed if is_boxless(each.spec)):
            digests, commit = boxless.digests_of(known.spec, run.title), known.commit or run.landed
            # A squash commit is that of several tasks, and so tells none of them apart.
            keys = _keys(known, digests)[tasks_in[known.commit] > 1 :]
            if (at := next((index[key] for key in keys if key in index), None)) is not None:
                known = replace(known, commit=found[at].evidence.commit)
                found[at] = _Landing(known, digests, specs, found[at].undone_because)
            elif commit and (home := _branch_to_hold(checkout, run, branch)):
                why = _why_gone(home, commit)
                # On another branch the work was never there, and so was not taken back.
                if not why or checkout.branch() == run.origin.base_branch:
                    found.append(_Landing(known, digests, specs, why))
    return found


def _keys(evidence: Evidence, digests: Digests) -> list[tuple[str, ...]]:
    """What a landing is known by, surest first: its commit, and then its content."""
    content = (evidence.run, *digests[1:])
    return [(evidence.run, evidence.commit), (*content, evidence.spec.id), content]


def _branch_to_hold(checkout: Checkout, run: Run, head: BranchHistory) -> BranchHistory | None:
    """Work in another worktree counts for the user's plan, as the ticks of such a run do."""
    if run.origin.checkout == run.origin.home:
        return head
    return history.branch_named(checkout, run.origin.base_branch, run.base)


@lru_cache(maxsize=1024)
def _why_gone(branch: BranchHistory, commit: str) -> str:
    if not branch.holds(commit):
        return "That commit is no longer in the branch's history."
    return _reverted_by(branch.revert_of(commit))


def _reverted_by(revert: str | None) -> str:
    return f"Commit {revert[:7]} reverted that work." if revert else ""


@lru_cache(maxsize=128)
def _in_commits(branch: BranchHistory, name: str) -> list[_Landing]:
    if not any(message.trailers.one("task") for message in branch.messages):
        return []
    revisions = list(branch.revisions_of(name))
    names, ticking = {name, *(r.path for r in revisions)}, {r.commit for r in revisions}
    reader, found, lost = EvidenceReader(branch.messages), [], list[Message]()
    for message in branch.messages:
        trailers = message.trailers
        reader.note(trailers)
        if branch.reverts_a_lost_commit(message):
            lost.append(message)
        if not (trailers.one("task") and trailers.plan in names):
            continue
        may_be_boxless = trailers.digests or message.commit not in ticking
        blob = (
            _blob_in(branch.root, message.commit, trailers.plan)
            if revisions and may_be_boxless
            else None
        )
        spec, among, digests = _task_of(message, *_plan_in(branch.root, blob, trailers.reading))
        evidence = reader.read(message, spec)
        if digests:
            reverts = (each.commit for each in lost if _names(each, message, digests))
            revert = branch.revert_of(message.commit) or next(reverts, None)
            found.append(_Landing(evidence, digests, among, _reverted_by(revert)))
    return found


@lru_cache(maxsize=256)
def _plan_in(root: Path, blob: str | None, reading: str) -> tuple[str, _Specs]:
    plan = parse(history.text_of_blob(root, blob), reading)
    return plan.title, tuple(task.spec for task in plan.tasks)


def _task_of(
    message: Message, title: str, specs: _Specs
) -> tuple[TaskSpec, _Specs, Digests | None]:
    """The commit's task, those around it if they are known, and its digests if it had no box."""
    name, digests = message.trailers.one("task"), message.trailers.digests
    for spec in (spec for spec in specs if spec.id == name and is_boxless(spec)):
        own = boxless.digests_of(spec, title or Path(message.trailers.plan).stem)
        # A commit of the first release has only its subject to show that the id is still right.
        opening = " ".join(words(spec.title))[:40]
        if digests[1:] == own[1:] if digests else opening in " ".join(words(message.subject)):
            return spec, specs, digests or own
    return TaskSpec(name, " ".join(_title_in(message.subject, digests))), (), digests


def _title_in(subject: str, digests: Digests | None) -> tuple[str, ...]:
    """The words of the task's title, if the subject ends in them."""
    said = words(subject)
    endings = (said[start:] for start in range(len(said)))
    return next((each for each in endings if digests and digest_of(each) == digests.title), ())


def _names(revert: Message, commit: Message, digests: Digests) -> bool:
    """Whether git's revert or a rollback is of that commit, going by its subject."""
    same_run = revert.trailers.one("run") == commit.trailers.one("run")
    rolled_back = same_run and bool(_title_in(revert.subject, digests))
    quoted = (f'Revert "{subject}"' for subject in (commit.subject, commit.commit_subject))
    return rolled_back or revert.subject in quoted


def _places(landings: Sequence[_Landing], today: Sequence[TaskSpec]) -> list[int | None]:
    """For each landing, the index of the task that it has done."""
    matches: dict[int, dict[str, int]] = {}
    by_body: dict[str, list[int]] = {}
    for at, spec in enumerate(today if landings else ()):
        if boxless.may_have_been_boxless(spec):
            by_body.setdefault(digest_of(wording_of(spec).body), []).append(at)
    places = []
    for landing in landings:
        then, among = landing.evidence.spec, landing.among
        if id(among) not in matches:
            matches[id(among)] = {
                among[old].id: new for old, new in match_tasks(among, today).items()
            }
        matched = matches[id(among)]
        place = matched.get(then.id)
        if place is None or not boxless.same_work(then, today[place]):
            others = {at for name, at in matched.items() if name != then.id}
            alike = [at for at in by_body.get(landing.digests.body, ()) if at not in others]
            place = next(_by_digest(landing, alike, today), None)
        places.append(place)
    return places


def _by_digest(landing: _Landing, alike: list[int], today: Sequence[TaskSpec]) -> Iterator[int]:
    """`alike` have the landing's body or command. Of several that fit, only its id will do."""
    then, titles = landing.evidence.spec, {at: wording_of(today[at]).title for at in alike}
    fitting = [at for at in alike if digest_of(titles[at]) == landing.digests.title] or [
        at
        for at in alike
        if (today[at].shell and len(alike) == 1)
        or (titles[at] and boxless.has_only_typos(boxless.tokens(then.title), titles[at]))
    ]
    return (at for at in fitting if len(fitting) == 1 or today[at].id == then.id)


def _runs_of_another_plan(
    landings: Sequence[_Landing], places: Sequence[int | None], title: str
) -> set[str]:
    """A new plan in an old one's file may share a task with it, such as "Update the docs"."""
    balance: dict[str, int] = {}
    for landing, place in zip(landings, places, strict=True):
        if landing.digests.plan_title != title:
            run = landing.evidence.run
            balance[run] = balance.get(run, 0) + (-1 if place is None else 1)
    return {run for run, still_there in balance.items() if still_there <= 0}


def _worded_as(evidence: Evidence, spec: TaskSpec) -> Evidence:
    """The evidence of a commit that holds no plan, for the task that its digests fit."""
    step = boxless.title_step(spec)
    steps = tuple(each for at, each in enumerate(spec.steps) if at != step)
    text = "\n".join([spec.title, " ".join(wording_of(spec).body)])
    checks = tuple(c for c in spec.checks if c in evidence.checks or evidence.caveats)
    then = replace(spec, steps=steps, text=text, checks=checks)
    return replace(evidence, spec=then, account=() if spec.shell else evidence.account)
