"""opencode: the project's instructions, skills and MCP servers, and everybody's denials.

The last rule that matches wins, and an agent's own rules come after all others. So the rules go in
an agent of planrun's, to which no other settings can add.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import reduce
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple

from planrun.workers.agents.config import AgentConfig, Json, Place, merged
from planrun.workers.agents.own_settings import files

AGENT = "planrun"
_NAMES = ("opencode.json", "opencode.jsonc")
_PROJECT = (*_NAMES, *(f".opencode/{name}" for name in _NAMES))
_HARMLESS = ("read", "grep", "glob", "list", "skill", "todowrite")
# It hangs when a subagent needs permission, and nobody is there for its questions.
_NEVER = ("task", "question", "plan_enter", "plan_exit")
_WITHOUT_PATTERNS = {"todowrite", "webfetch", "websearch", "doom_loop"}
_ITS_OWN_READ_RULES = {"*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}


class _Rule(NamedTuple):
    tool: str
    pattern: str
    action: str


def carry_over(place: Place) -> AgentConfig:
    users = reduce(merged, _users_settings(place))
    project = reduce(merged, files.in_checkout(place, *_PROJECT))
    in_workdir: Json = reduce(merged, files.in_workdir(place, *_PROJECT), {})
    usual = str(project.get("default_agent") or users.get("default_agent") or "build")
    # The least trusted comes first, so that its exceptions undo nobody else's rules.
    sources = [list(_rules_of(source, usual)) for source in (in_workdir, project, users)]
    habits = files.table(users, "agent", str(users.get("default_agent") or "build"))
    # A model that planrun was told to use must win over the usual agent's.
    kept = ("temperature", "top_p", *(() if "PLANRUN_MODEL" in place.env else ("model", "variant")))
    agent = {
        **{key: habits[key] for key in kept if key in habits},
        "mode": "primary",
        "permission": _permissions(sources, place.read_only),
    }
    first = next((n for n in ("AGENTS.md", "CLAUDE.md") if (place.workdir / n).is_file()), None)
    loads = (first,) if first else ()
    listed = (*loads, *files.strings([project], "instructions"))
    skills = [".opencode/skill", ".opencode/skills", *files.strings([project], "skills", "paths")]
    config = {
        "default_agent": AGENT,
        "agent": {AGENT: agent},
        "instructions": [*files.strings([users], "instructions"), *_found(place.workdir, listed)],
        "skills": {"paths": [*files.strings([users], "skills", "paths"), *skills]},
    }
    if not place.read_only and (servers := files.table(project, "mcp")):
        # A file with a server's token is likely ignored, and so only in the checkout.
        start = json.dumps(f"{{file:{place.checkout}/")[1:-1]
        config["mcp"] = json.loads(re.sub(r"\{file:(?![/~])", lambda _: start, json.dumps(servers)))
    return AgentConfig(config=config, loads=loads)


def _users_settings(place: Place) -> Iterator[Json]:
    env, folder = place.env, place.folder("XDG_CONFIG_HOME", ".config") / "opencode"
    paths = [folder / name for name in ("config.json", *_NAMES)]
    paths += [Path(env["OPENCODE_CONFIG"])] if env.get("OPENCODE_CONFIG") else []
    paths += [place.folder("OPENCODE_CONFIG_DIR", ".opencode") / name for name in _NAMES]
    yield from map(files.read_settings, paths)
    yield files.from_variable(env, "OPENCODE_CONFIG_CONTENT")
    yield {"permission": files.from_variable(env, "OPENCODE_PERMISSION")}


def _found(workdir: Path, patterns: Sequence[str]) -> Iterator[str]:
    """Without the project's settings, it would look for relative ones in the user's own folder."""
    for pattern in patterns:
        if pattern.startswith(("/", "~/", "https://", "http://")):
            yield pattern
        else:
            yield from sorted(glob(os.path.join(escape(str(workdir)), pattern), recursive=True))


def _rules_of(settings: Json, agent: str) -> Iterator[_Rule]:
    for scope in (settings, files.table(settings, "agent", agent)):
        for tool, is_on in files.table(scope, "tools").items():
            if is_on is False:
                yield _Rule("edit" if tool in ("write", "patch") else tool, "*", "deny")
        whole = scope.get("permission")
        rules = {"*": whole} if isinstance(whole, str) else files.table(scope, "permission")
        for tool, rule in rules.items():
            patterns = {"*": rule} if isinstance(rule, str) else files.table(rule)
            yield from (_Rule(tool, pattern, str(action)) for pattern, action in patterns.items())


def _permissions(sources: Sequence[Sequence[_Rule]], read_only: bool) -> Json:
    """For each tool, its whole list of patterns. Names with wildcards come first, and so lose."""
    named = [] if read_only else [rule.tool for rules in sources for rule in rules]
    tools = sorted(dict.fromkeys(["*", *named, *_HARMLESS]), key=lambda tool: "*" not in tool)
    found = {tool: _patterns_for(tool, sources) for tool in tools}
    if read_only:
        found["*"] = {"*": "deny"}
    # Some tools take no patterns, and a last `*` outranks all before it.
    plain = {tool: own["*"] if [*own][-1] == "*" else own for tool, own in found.items()}
    for tool in found.keys() & _WITHOUT_PATTERNS:
        plain[tool] = found[tool]["*"]
    return {**plain, **dict.fromkeys(_NEVER, "deny")}


def _patterns_for(tool: str, sources: Sequence[Sequence[_Rule]]) -> dict[str, str]:
    """A source's grants count only as exceptions to its own rules, and never spare a question."""
    most = "allow" if tool in _HARMLESS else "ask"
    ordered = [("*", most), *(_ITS_OWN_READ_RULES.items() if tool == "read" else ())]
    absolute = []
    for source in sources:
        rules = [rule for rule in source if fnmatchcase(tool, rule.tool)]
        for place, (_, pattern, action) in enumerate(rules):
            if action == "deny" or (action == "ask" and most == "allow"):
                ordered.append((pattern, action))
                later = (rule.pattern for rule in rules[place + 1 :] if rule.action != "deny")
                if action == "deny" and not any(_overlap(pattern, other) for other in later):
                    absolute.append((pattern, action))
            elif any(r.action != "allow" and _overlap(pattern, r.pattern) for r in rules[:place]):
                ordered.append((pattern, most))
    patterns: dict[str, str] = {}
    for pattern, action in (*ordered, *absolute):
        patterns.pop(pattern, None)
        patterns[pattern] = action
    return patterns


def _overlap(one: str, other: str) -> bool:
    return fnmatchcase(one, other) or fnmatchcase(other, one)
