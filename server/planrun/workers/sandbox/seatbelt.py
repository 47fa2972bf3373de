"""The sandbox as a Seatbelt profile, for macOS's `sandbox-exec`. It has never run on a Mac."""

from pathlib import Path
from typing import Final

from planrun.workers.process.confinement import Access, Confinement
from planrun.workers.sandbox.policy import Policy, rule_for
from planrun.workers.sandbox.trial import error_of

_PROGRAM = "/usr/bin/sandbox-exec"
_BASE = """\
(version 1)
(allow default)
(deny file-write*)
(allow file-write*
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx")
  (literal "/dev/dtracehelper") (literal "/dev/stdout") (literal "/dev/stderr")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(deny signal)
(allow signal (target self) (target same-sandbox))
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny user-preference-write)
"""
"""`ps` is setuid, so it runs in no sandbox. The last four have a service act for a command."""
_CONNECT = "network-outbound (remote unix-socket (subpath {0}))"
_AT = "(literal {0}) (subpath {0})"
_WRITE = f"(allow file-read* file-write* {_AT}) (allow {_CONNECT})"
_RULES: dict[Access, str] = {
    "write": _WRITE,
    "temporary": _WRITE,
    "read": f"(allow file-read* {_AT}) (deny file-write* {_AT}) (allow {_CONNECT})",
    # Without `stat`, no path could be followed to what is granted beneath it.
    "hidden": f"(deny file-read* file-write* {_AT}) (deny {_CONNECT}) "
    f"(allow file-read-metadata {_AT})",
}
_STAYS_PUT = "(deny file-write-unlink (literal {0}))"


class Seatbelt:
    name: Final = "seatbelt"
    mounts, guards_inside, nests = False, True, False

    def problem(self) -> str | None:
        """Tries each kind of rule, so that a profile which macOS rejects counts as no sandbox."""
        nowhere = Path("/planrun-trial")
        policy = Policy(nowhere, nowhere, {nowhere / access: access for access in _RULES})
        trial = [*self.confine(policy).launcher, "/usr/bin/true"]
        if (error := error_of(trial)) is None:
            return None
        mend = " It cannot start inside another sandbox, so start planrun outside that."
        return f"Seatbelt does not work here ({error}).{mend if 'sandbox_apply' in error else ''}"

    def confine(self, policy: Policy) -> Confinement:
        """The last rule that matches wins. Paths are parameters, so that none is read as code."""
        confinement = policy.confinement(self.name)
        rules_in_order = [(path, _RULES[access]) for path, access in policy.outermost_first()]
        rules_in_order += [(folder, _STAYS_PUT) for folder in _around_what_is_guarded(policy)]
        lines, parameters = [], []
        for number, (path, rule) in enumerate(rules_in_order):
            lines.append(rule.format(f'(param "P{number}")'))
            parameters.append(f"-DP{number}={path}")
        rules = {str(p): "write" if a == "temporary" else a for p, a in policy.rules.items()}
        launcher = [_PROGRAM, "-p", _BASE + "\n".join(lines), *parameters, "--"]
        return confinement._replace(launcher=launcher, rules=rules)


def _around_what_is_guarded(policy: Policy) -> list[Path]:
    """Rules go by the path, so renaming one of these folders would take a file out of its rule."""
    guarded = (path for path, access in policy.rules.items() if access in ("read", "hidden"))
    above = {folder for path in guarded for folder in path.parents}
    return sorted(f for f in above if rule_for(f, policy.rules)[1] in ("write", "temporary"))
