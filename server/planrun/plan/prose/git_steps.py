"""Steps that are no agent's: planrun commits, branches and ticks, and only a person pushes."""

import re
from dataclasses import replace

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.checkboxes import BOX_LINE
from planrun.plan.model import Step, TaskSpec
from planrun.plan.prose.clauses import COMMIT, clauses, mentions, sentences
from planrun.plan.prose.commit_messages import GIT_COMMIT, WRITTEN_FILE
from planrun.plan.prose.passages import passages

_OF_COMMITS = ("commit", "comit", "confirmar", "コミット", "提交", "коммит", "커밋")
_OF_PLANRUNS = (*_OF_COMMITS, "branch", "worktree", "boxes", "is plan", "the plan")
_OF_PUSHES = ("push", "request", "publish", "プッシュ", "推送", "пуш", "gh pr", "glab mr")
_A_REQUEST = late_regex(r" [PM]R\b", re.IGNORECASE)
# A commit may also be a transaction's, a noun in a requirement, or a part of a larger step.
_OF_THE_WORK = (
    r"(?>(?:\s*+(?:(?:the|all|your|these|this|both|two|three|it|everything|changes?|work|files?"
    r"|code|tests?|scripts?|docs|fix(?:es)?|results?|progress|to git|de|dos|los|les|des|cambios"
    r"|task|phase|\d++|изменени\w)\b|`[^`]*+`|\"[^\"]*+\"|\([^()]*+\)|代码|更改|する|[:：–—-]))*)"
    r"(?:\s*+(?:if|when|once) (?>(?:(?:all|the|any|everything|it|they|tests?|checks?|changes?|is"
    r"|are|was|were|made|needed|necessary|green|done|clean|pass\w*+|there|files?|changed)\b ?)+)"
    r"|\s*+with (?:\w++ ){0,3}message\b.*|\s*+(?:with|as) [`\"'].*"
    r"|\s*+message: .*|(?<=:) [a-z]++(?:\(.*?\))?: .*)?"
)
_PLANRUNS = late_regex(
    rf"{COMMIT}{_OF_THE_WORK}|(?:run:? )?`?git (?:add|commit)\b"
    rf"(?>(?:(?!&& *+(?!git (?:add|commit))).)*)"
    r"|(?:create|check ?out|switch to|set up|work (?:in|on)) (?:an? |the )?"
    r"(?:new )?(?:(?:feature|dedicated|isolated) (?:git )?(?:branch|worktree)(?::? `[^`]*+`)?"
    r"|(?:git )?(?:branch|worktree)(?::? `?(?:feat|feature|fix|chore)/\S++| for this \w++))"
    r"(?: (?:from|off) `?(?:main|master|develop)`?| for this \w++)?"
    r"|(?:tick|check off|mark|update|change) .{0,40}(?:boxes|tasks?|items|steps)\b.{0,40}"
    r" in (?:this plan(?: file)?|the plan file)"
    r"|(?:tick|check off) (?>(?:all |the )+)(?:check)?boxes",
    re.IGNORECASE,
)
_STAGES = late_regex(rf"(?:stage|git add){_OF_THE_WORK}|add", re.IGNORECASE)
_COMMITS = late_regex(COMMIT, re.IGNORECASE)
_BARE_PUSH = late_regex(
    r"(?:hacer |fazer )?push(?:en|er)?|プッシュ(?:する)?|推送|(?:за)?пуш\w*+", re.I
)
_ENDS_THERE = r"(?=$|:| *+[(`]| (?:to|for|against|with|on|from|via|into|as|using|upstream)\b)"
_PUSHES = late_regex(
    r"(?:run:? )?`?(?:git push|gh pr create|glab mr create)\b"
    rf"|publish (?:\S++ ){{0,8}}?(?:commits?|branch|pr|pull request)(?: #\d++)?{_ENDS_THERE}"
    r"|(?:force[- ])?push (?>(?:(?:the|this|your|all|feature|release|new) )*)"
    r"(?:tags?(?=$| *+[(`])|(?:branch|commits?)"
    + _ENDS_THERE
    + r"|(?:changes?|it|everything|work|code)(?:$| as a )"
    r"|(?:\w++ )?to (?:the )?`?(?:origin|remote|upstream|github|gitlab|main|master)`?"
    r"(?:$|/| branch| repo))",
    re.IGNORECASE,
)
_OPENS_A_REQUEST = late_regex(
    r"(?:open|create|submit|raise|file|abrir|crear|criar|ouvrir|créer|создать) "
    r"(?>(?:(?:an?|the|new|draft|github|una?|une|el) )*)(?:[PM]R|(?:pull|merge)[ -]request)"
    + _ENDS_THERE,
    re.IGNORECASE,
)
# "Implement pull and push" is about the product.
_DESCRIBES = late_regex(
    r"(?:implement|support|handle|add|write|document|test|mock|verify|ensure|when|if|on|allow"
    r"|make|let|the|it|users?|an?)\b",
    re.IGNORECASE,
)
_GIT_COMMANDS = ("git commit", "git push", "gh pr", "glab mr")
PUSH_COMMAND = late_regex(
    r"(?m)(?:^|&&|;)[ \t$]*+(?:git push|gh pr create|glab mr create)\b(?!.*--dry-run)"
)


def is_planruns(step: str, commands: str = "") -> bool:
    """Whether a step asks only for what planrun does anyway. `commands` are those below it."""
    if not mentions(step, _OF_PLANRUNS):
        return False
    parts = [clause for clause in clauses(step) if not _STAGES.fullmatch(clause)]
    if len(parts) == 1 and _COMMITS.match(parts[0]) and GIT_COMMIT.search(commands):
        return True
    return bool(parts) and all(map(_PLANRUNS.fullmatch, parts))


def asks_to_push(step: str) -> bool:
    """Whether any part of a step is to push, or to open a pull request."""
    if not (mentions(step, _OF_PUSHES) or _A_REQUEST.search(step)):
        return False
    for parts in filter(None, sentences(step)):
        if _OPENS_A_REQUEST.match(parts[-1]):
            return True
        if _DESCRIBES.match(parts[0]):
            continue
        is_about_git = len(parts) == 1 or any(map(_COMMITS.match, parts))
        if any(_pushes(part, bare=is_about_git) for part in parts):
            return True
    return False


def only_pushes(title: str) -> bool:
    """Whether a task with this title leaves an agent nothing to do."""
    return asks_to_push(title) and all(
        _pushes(part, bare=True) or _PLANRUNS.fullmatch(part) for part in clauses(title)
    )


def with_git_steps(spec: TaskSpec) -> TaskSpec:
    """Marks the steps of an agent's task that are planrun's, and those that are a person's."""
    if spec.kind != "agent" or not spec.steps:
        return spec
    steps = tuple(map(_marked, spec.steps, _commands_by_step(spec)))
    is_one_line = "\n" not in spec.text.strip()
    if is_one_line and steps[0].by_planrun and not spec.expect_fail:
        return replace(spec, steps=steps, checkpoint=True, defer_checks=False)
    return replace(spec, steps=steps)


def _pushes(clause: str, *, bare: bool) -> bool:
    is_bare = bare and _BARE_PUSH.fullmatch(clause)
    return bool(is_bare or _PUSHES.match(clause) or _OPENS_A_REQUEST.match(clause))


def _marked(step: Step, commands: str) -> Step:
    if asks_to_push(step.text) or PUSH_COMMAND.search(commands):
        return replace(step, manual=True, pushes=True)
    if not step.manual and is_planruns(step.text, commands):
        return replace(step, by_planrun=True)
    return step


def _commands_by_step(spec: TaskSpec) -> list[str]:
    """The commands in the fences below each box."""
    found: list[str] = []
    for passage in passages(spec.text) if mentions(spec.text, _GIT_COMMANDS) else ():
        if passage.kind == "words" and BOX_LINE.match(passage.text):
            found.append("")
        elif passage.kind == "commands" and found:
            found[-1] += WRITTEN_FILE.sub("", passage.code) + "\n"
    return found if len(found) == len(spec.steps) else [""] * len(spec.steps)
