"""Recognises an agent's task that acts beyond the repository, where no rollback reaches.

Only an order counts: "Deploy to staging", and not "Add a deploy script".
"""

import re
from collections.abc import Iterator

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import CODE_SPAN
from planrun.plan.model import TaskSpec
from planrun.plan.prose.clauses import mentions, sentences, unlabelled
from planrun.plan.prose.commit_messages import WRITTEN_FILE
from planrun.plan.prose.passages import passages

_DEPLOYS, _PUBLISHES, _ACCOUNT = "deploys", "publishes", "needs an account"
_LIVE = "changes a live system"

_MENTIONED = (
    *("deploy", "production", "prod ", "to prod", "staging", "mainnet", "testnet", " live"),
    *("publi", "release", "upload", "submit", "push", "provision", "vercel", "railway"),
    *("terraform", "tofu", "kubectl", "helm", "pulumi", "on prod", "against prod"),
    *("account", "sign up", "signup", "register", "domain", "api key", "api token", "credentials"),
    *(" console", "dashboard", "portal"),
    *("despl", "déploy", "cuenta", "デプロイ", "部署", "发布", "депло", "разверн"),
)
_PLACE = r"(?:the )?(?:prod(?:uction)?|staging|mainnet|testnet|live)\b"
_REGISTRY = (
    r"(?:the )?(?:[\w.]++ ){0,2}?(?:npm(?:js)?|(?:test)?pypi|crates\.io|rubygems|maven"
    r"|nuget|ecr|ghcr"
    r"|docker ?hub|marketplace|registry|app store|play store|google play|testflight|web store"
    r"|github (?:pages|releases|packages)|homebrew|open vsx)\b"
)
_SERVICE = (
    r"(?:merchant|developer|billing|cloud|stripe|paypal|aws|gcp|azure|google|apple|github|vercel"
    r"|netlify|cloudflare|supabase|firebase|twilio|sendgrid|sentry|heroku|npm|pypi|openai|auth0)"
)
_NAME = r"(?!user|admin|test|demo|guest|customer|new)(?-i:[A-Z][a-z])[\w.]++"
_OPENS = r"(?:create|open|set ?up|register) (?:an? |the )?(?:new |free )?"
_CONSOLE = r"(?:dashboard|console|portal)"
_OF_DEPLOYING = r"(?:script|button|job|key|hook|step|command|log|preview|workflow|is|fail)s?\b"
_END = r"(?=$| *+[(:]| (?:to|on|at|in|for|with|from|via|using)\b)"
_ORDERS = {
    _DEPLOYS: (
        r"(?:re-?)?deploy(?:$| (?:to|on|onto|the|it|a|an|all|everything|our|this|via|using)\b)",
        rf"(?:re-?)?deploy (?:(?!{_OF_DEPLOYING})\S++ ){{1,4}}?(?:to|on|onto) ",
        r"(?:re-?)?deploy (?:\S++ )?(?:app|application|backend|frontend|services?|site|contracts?"
        r"|infrastructure|stack|functions?|workers?|api)$",
        rf"(?:release|roll ?out|ship|promote|push) (?:\S++ ){{0,4}}?to {_PLACE}|go live$",
        rf"{_PLACE} (?:deployment|deploy|rollout|release)$|deployment to {_PLACE}",
        r"(?:desplegar|déployer|deployen|deploy (?:na|auf|en|em)|(?:за)?деплоить|развернуть на)\b",
        r"部署到|.{0,20}[にへ]デプロイ(?:する)?$",
    ),
    _PUBLISHES: (
        rf"(?:publish|release|upload|submit|push|publicar|publier) (?:\S++ ){{0,5}}?"
        rf"(?:to|on|en|sur) {_REGISTRY}",
        r"publish(?:$| (?:\S++ ){0,2}?(?:packages?|crates?|gem|release|extension|images?"
        rf"|(?:web)?site|docs|documentation|library|sdk|version|v?\d++\.[\d.]++){_END})",
        rf"(?:create|cut) (?:an? |the )?github release{_END}|release v?\d++\.[\d.]++$|发布到",
    ),
    _ACCOUNT: (
        rf"{_OPENS}(?:{_SERVICE} (?:\w++ )?account|{_NAME} (?-i:account)){_END}",
        rf"{_OPENS}account (?:(?:on|at|with|in) {_SERVICE}|(?:on|at) (?:{_NAME}|\w++\.\w))",
        rf"{_OPENS}(?:\S++ ){{1,3}}(?:in|on|at) (?:the )?{_SERVICE} (?:\w++ )?{_CONSOLE}",
        rf"(?:sign ?up|register) (?:for|at|with|on) (?:an? |the )?"
        rf"(?:{_SERVICE}|{_NAME}$|(?:\S++ ){{1,2}}account)",
        rf"(?:obtain|get|request|copy|generate|create) (?:\S++ ){{0,3}}?"
        rf"(?:api (?:keys?|tokens?)|credentials)"
        rf" (?:from|in|at) (?:the )?(?:{_SERVICE}|(?:\S++ ){{1,2}}{_CONSOLE})",
        rf"(?:log|sign) ?in ?to (?:the )?{_SERVICE} (?:\w++ )?{_CONSOLE}",
        r"(?:buy|purchase|register) (?:an? |the )?domain(?: name)?(?:$| [`\w-]++\.\w)"
        r"|crear una cuenta en (?-i:[A-Z])",
    ),
    _LIVE: (
        rf"(?:run|apply|execute) (?:\S++ ){{0,3}}?(?:migrations?|backfill|terraform) "
        rf"(?:on|in|to|against) {_PLACE}",
        rf"provision (?:\S++ ){{0,4}}?(?:{_PLACE}|(?:on|in) {_SERVICE})",
    ),
}
_COMMANDS = {
    _DEPLOYS: (
        r"(?:fly(?:ctl)?|netlify|firebase|wrangler(?: pages)?|serverless|sls|cdk|sam|kamal|mkdocs"
        r"|gcloud \w++) (?:gh-)?deploy\b|vercel (?:deploy|--prod)\b|railway up\b"
        r"|(?:make|(?:npm|pnpm|yarn|bun)(?: run)?) deploy(?:[:-](?:prod\w*+|staging))?(?!\S)"
    ),
    _PUBLISHES: (
        r"(?:npm|pnpm|yarn|cargo|poetry|uv|hatch|flit|vsce|ovsx|changeset) publish\b|twine upload\b"
        r"|(?:docker|gem|nuget) push\b|gh release create\b"
    ),
    _LIVE: (
        r"(?:terraform|tofu) (?:apply|destroy)\b|pulumi up\b"
        r"|kubectl apply\b|helm (?:install|upgrade)\b"
    ),
}
_ORDER = {effect: late_regex("|".join(forms), re.IGNORECASE) for effect, forms in _ORDERS.items()}
_COMMAND = {
    effect: late_regex(rf"(?:^|&&|;)[ \t$]*+(?>(?:\w++=\S*+ )*)(?:npx |python3? -m )?(?:{form})")
    for effect, form in _COMMANDS.items()
}
_HARMLESS = late_regex(r"local|dry[- ]run|emulator|minikube|simulat|\bmock|\bfake|anvil", re.I)
# What follows such an opening is what the product is to do, or what is not to be done.
_DESCRIBES = late_regex(
    r"(?:add|write|implement|document|describe|explain|support|allow|automate|update|configure|make"
    r"|do not|don't|never|when|if|on|the|it|this|an?|as an?|users?|should)\b"
    r"|.*\b(?:script|workflow|pipeline|job|button|command|that|which|how|can|will|to build)\b",
    re.IGNORECASE,
)
_RUNS = late_regex(r"(?:run|execute)\b|`", re.IGNORECASE)
_BUILDS_THE_MEANS = late_regex(
    r"(?:add|write|implement|document|create|update|set ?up|configure|automate|fix)\b"
    r".*\b(?:scripts?|workflows?|pipelines?|ci|cd|jobs?|actions?|docs|documentation|guide|readme"
    r"|runbook|command|page|form|button|endpoint)\b",
    re.IGNORECASE,
)


def outside_effect_of(spec: TaskSpec) -> str:
    """Worded to follow "This task". Empty if it has none, or if a person is asked anyway."""
    acts = spec.kind == "agent" and spec.role in ("developer", "tester")
    if not acts or spec.gate_before or not mentions(spec.text, _MENTIONED):
        return ""
    return next(_effects(spec), "")


def _effects(spec: TaskSpec) -> Iterator[str]:
    yield from _ordered(spec.title)
    for step in spec.steps:
        yield from () if step.manual else _ordered(step.text)
    # The details of "Add a release workflow" are what the workflow does.
    if _BUILDS_THE_MEANS.match(unlabelled(spec.title)):
        return
    persons = {unlabelled(step.text) for step in spec.steps if step.manual}
    is_a_persons = False
    for passage in passages(spec.text):
        if passage.is_prose:
            is_a_persons = bool(persons) and unlabelled(passage.text) in persons
        if is_a_persons or not mentions(passage.text, _MENTIONED):
            continue
        if passage.is_prose:
            yield from _ordered(passage.text)
        elif passage.kind == "commands":
            for line in WRITTEN_FILE.sub("", passage.code).split("\n"):
                yield from _run_by(line)


def _ordered(text: str) -> Iterator[str]:
    for parts in sentences(text) if mentions(text, _MENTIONED) else ():
        for at, clause in enumerate(parts):
            if _HARMLESS.search(clause) or (at and _DESCRIBES.match(parts[0])):
                continue
            yield from (effect for effect, order in _ORDER.items() if order.match(clause))
            for span in CODE_SPAN.finditer(clause) if _RUNS.match(clause) else ():
                if span.start() or span.end() == len(clause):
                    yield from _run_by(span[2])


def _run_by(line: str) -> Iterator[str]:
    if not _HARMLESS.search(line):
        yield from (effect for effect, command in _COMMAND.items() if command.search(line))
