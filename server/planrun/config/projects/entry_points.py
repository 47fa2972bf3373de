"""Picks the checks among the targets of a Makefile or the recipes of a justfile."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from planrun.config.detect import tools
from planrun.config.detect.check_commands import Reach
from planrun.config.detect.makefile import Rules
from planrun.config.detect.shell_calls import calls_in
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project, Step

_LINTS = re.compile(
    r"lint|lint[-_]check|types?|typing|type[-_]?check|check[-_]types|mypy|pyright|vet|clippy"
    r"|(fmt|format)[-_]check|check[-_](fmt|format)"
)
_REACHES_OUT = {
    *("docker", "docker-compose", "podman", "vagrant", "kubectl", "kind", "helm", "terraform"),
    *("sudo", "ssh", "curl", "wget", "twine", "open", "xdg-open", "apt", "apt-get", "brew"),
}
_PUBLISHES = {"publish", "deploy", "push", "upload", "release"}
_NOT_FROM_SETUP = {
    *("make", "just", "uv", "uvx", "poetry", "pdm", "hatch", "pipenv", "rye", "pixi", "conda"),
    *("tox", "nox", "gotestsum", "ginkgo", "richgo", "cargo-nextest", "cargo-llvm-cov"),
}
_OTHER_VIRTUALENV = re.compile(r"(^|/)(venv|\.?env)/bin/")


def entry_points(folder: Folder, program: str, file: str, rules: Rules) -> Project | None:
    """`program` runs a target, and `file` defines them."""
    reader = _Reader(folder, program, file, rules)
    checks = tuple({step.command: step for step in reader.checks()}.values())
    return Project(folder.path, checks=checks) if checks else None


class _Reader:
    def __init__(self, folder: Folder, program: str, file: str, rules: Rules) -> None:
        self._folder, self._program, self._file, self._rules = folder, program, file, rules
        self._targets = list(rules.needs)

    def checks(self) -> Iterator[Step]:
        test = next((name for name in ("test", "tests") if name in self._targets), None)
        parts = list(self._parts_of("check", set())) if "check" in self._targets else []
        # A part that may be a test must not be left out for being red.
        unknown = (n for n in parts if n != "check" and not self._only_reads(n))
        tests = [name for name in parts if self._runs_tests(name)]
        tests += [name for name in unknown if name not in tests]
        if test and not any(self._leads_to(name, test) for name in tests):
            tests.insert(0, test)
        if not tests and parts == ["check"] and not self._reach("check").only_lints:
            # It may as well check that tools are installed, so it counts only if nothing else does.
            tests = [] if self._has_other_checks else parts
        linters = [name for name in parts if name != "check" or self._reach(name).only_lints]
        linters += filter(_LINTS.fullmatch, self._targets)
        for name in dict.fromkeys((*tests, *linters)):
            if step := self._step(name, optional=name not in tests):
                is_part = name in parts and name != "check"
                source = f"{step.source}, part of `{self._program} check`"
                yield replace(step, source=source) if is_part else step

    def _parts_of(self, target: str, seen: set[str]) -> Iterator[str]:
        """A target that only gathers others is taken apart, so that a red linter stops nothing."""
        seen.add(target)
        needs = self._rules.needs.get(target, [])
        lines = self._rules.recipes.get(target, ())
        only_gathers = needs and all(line.startswith(("echo", "printf")) for line in lines)
        if not only_gathers or not all(map(self._is_a_check, needs)):
            yield target
            return
        for need in needs:
            yield from () if need in seen else self._parts_of(need, seen)

    def _is_a_check(self, target: str) -> bool:
        """As opposed to a build, which the targets after it may need."""
        return self._runs_tests(target) or self._only_reads(target) or "check" in target

    def _only_reads(self, target: str) -> bool:
        """A formatter counts too."""
        reach = self._reach(target)
        is_named_so = re.search(r"lint|type|fmt|format|style|spell|audit|vet|clippy", target)
        return reach.only_lints or _rewrites(reach) or bool(is_named_so)

    def _runs_tests(self, target: str) -> bool:
        return "test" in target or not self._reach(target).tools.isdisjoint(tools.TEST_RUNNERS)

    def _leads_to(self, target: str, other: str) -> bool:
        return set(self._reach(other).ends) <= set(self._reach(target).ends)

    @property
    def _has_other_checks(self) -> bool:
        manifest = self._folder.has("pyproject.toml", "package.json", "Cargo.toml", "go.mod")
        return bool(manifest) or any(project.has_tests for project in self._folder.inner)

    def _reach(self, target: str) -> Reach:
        return self._folder.reach(shlex.join([self._program, target]))

    def _step(self, target: str, *, optional: bool) -> Step | None:
        command, reach = shlex.join([self._program, target]), self._reach(target)
        has_no_other = not optional and not self._has_other_checks
        is_idle = not reach.ends and not has_no_other
        is_the_only_way = has_no_other and not self._folder.path
        is_risky = _rewrites(reach) or _reaches_out(reach)
        if is_idle or any(map(tools.watches, reach.calls)) or (is_risky and not is_the_only_way):
            return None
        if _hides_a_failure(reach):
            runners = [call for call in reach.ends if tools.tool_of(call) in tools.TEST_RUNNERS]
            direct = self._direct(replace(reach, ends=runners))
            return self._folder.step(direct, self._file, optional=optional) if direct else None
        if self._lacks_a_program(reach) and (direct := self._direct(reach)):
            command = direct
        elif self._lacks_a_program(reach) and not has_no_other:
            return None
        return self._folder.step(command, self._file, optional=optional)

    def _lacks_a_program(self, reach: Reach) -> bool:
        """One that neither the machine nor a lane's setup has."""
        names = {name for call in reach.calls for name in (call.program, call.launcher)}
        names |= {
            f"cargo-{c.operands[0]}" for c in reach.calls if c.program == "cargo" and c.operands
        }
        if not all(map(self._folder.machine.has, names & _NOT_FROM_SETUP)):
            return True
        makes_one = any({"venv", "virtualenv"} & {c.program, *c.operands[:1]} for c in reach.calls)
        words = (word for call in reach.calls for word in call.words[:2])
        return not makes_one and any(map(_OTHER_VIRTUALENV.search, words))

    def _direct(self, reach: Reach) -> str | None:
        """The same runners and options, without what would have started them."""
        known = tools.TEST_RUNNERS | tools.LINTERS
        for call in reach.ends:
            is_plain = not any(re.search(r"[$<>{`]", w) for w in (*call.words, *call.assignments))
            is_itself = tools.tool_of(call) in known and tools.tool_of(call).startswith(
                call.program
            )
            if not (is_plain and is_itself) or call.folder != self._folder.path:
                return None
        assignments = dict.fromkeys(each for call in reach.calls for each in call.assignments)
        pairs = (each.partition("=") for each in assignments if "$" not in each)
        prefix = "".join(f"{name}={shlex.quote(value)} " for name, _, value in pairs)
        return " && ".join(prefix + shlex.join([c.program, *c.words[1:]]) for c in reach.ends)


def _rewrites(reach: Reach) -> bool:
    return any(map(tools.rewrites_files, reach.ends))


def _hides_a_failure(reach: Reach) -> bool:
    """Whether a runner's exit code is lost, as in `pytest | tee log` or `pytest || true`."""
    is_strict = any("pipefail" in text for _, text in reach.texts)
    for line in (line for _, text in reach.texts for line in text.split("\n")):
        before, *after = re.split(
            r"(\|\| *(?:true|:|echo|exit 0)|(?<!\|)\|(?!\|))", line, maxsplit=1
        )
        is_lost = after and not (is_strict and after[0] == "|")
        if is_lost and any(tools.tool_of(c) in tools.TEST_RUNNERS for c in calls_in(before)):
            return True
    return False


def _reaches_out(reach: Reach) -> bool:
    """Whether it would act outside the lane."""
    return any(
        call.program in _REACHES_OUT or not _PUBLISHES.isdisjoint(call.operands[:1])
        for call in reach.calls
    )
