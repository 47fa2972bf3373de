"""`claude_guard.py PROGRAM...`: runs a PreToolUse hook, and lets through only a refusal.

A hook that answers "allow" would switch asking off. This runs as a script, with only the standard
library.
"""

import json
import subprocess
import sys


def refuses(output: bytes) -> bool:
    try:
        answer = json.loads(output)
        decision = answer.get("hookSpecificOutput", {}).get("permissionDecision")
        return decision in ("deny", "ask") or (not decision and answer.get("decision") == "block")
    except (ValueError, AttributeError):
        return False


if __name__ == "__main__":
    hook = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=False)
    if refuses(hook.stdout):
        sys.stdout.buffer.write(hook.stdout)
    sys.exit(hook.returncode)
