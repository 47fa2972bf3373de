"""Stands in for `gh` or `glab`: `fake_forge.py NAME STATE-FILE ARGUMENTS...`.

It takes only flags that the real tool's manual has, and fails where that would push, fork or ask.
"""

import json
import sys
from pathlib import Path

# How many plain arguments, the flags that it cannot do without, and the other flags.
_COMMANDS = {
    "gh pr list": (0, "--json", "--head --state"),
    "gh pr view": (1, "--json", ""),
    "gh pr create": (0, "--head --base --title --body-file", ""),
    "gh pr edit": (1, "--body-file", ""),
    "glab mr list": (0, "--output", "--source-branch --all"),
    "glab mr view": (1, "--output", ""),
    "glab mr create": (0, "--source-branch --target-branch --title --description", "--head --yes"),
    "glab mr update": (1, "--description", ""),
}
_SWITCHES = ("--all", "--yes")
_URLS = {
    "gh": "https://forge.example/owner/project/pull/",
    "glab": "https://forge.example/owner/project/-/merge_requests/",
}


def parse(command, words):
    if command not in _COMMANDS:
        sys.exit(f"unknown command: {command}")
    count, required, optional = _COMMANDS[command]
    plain, flags, rest = [], {}, iter(words)
    for word in rest:
        if not word.startswith("-"):
            plain.append(word)
        elif word in f"{required} {optional} --repo".split():
            flags[word] = word in _SWITCHES or next(rest)
        else:
            sys.exit(f"unknown flag: {word}")
    if len(plain) != count or not flags.keys() >= set(required.split()):
        sys.exit(f"{command} needs {count} arguments and {required}")
    return plain, flags


def body_in(flags):
    if flags.get("--description") == "-":
        sys.exit("could not open an editor")
    if "--description" in flags:
        return flags["--description"]
    name = flags["--body-file"]
    body = (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode()
    if len(body) > 65_536:
        sys.exit("the body is too long")
    return body


def source_in(name, flags):
    """The owner of the fork, if it is one, and the branch."""
    if name == "gh":
        return flags["--head"].rpartition(":")[::2]
    head = flags.get("--head")
    return "" if head == flags.get("--repo") else head.split("/")[3], flags["--source-branch"]


def shown(request, flags):
    fork, state = request["fork"], request["state"]
    if "--json" not in flags:
        projects = {"source_project_id": 2 if fork else 1, "target_project_id": 1}
        return {"web_url": request["url"], "state": state.replace("open", "opened"), **projects}
    source = {"isCrossRepository": bool(fork), "headRepositoryOwner": {"login": fork or "owner"}}
    fields = {"url": request["url"], "state": state.upper(), **source}
    return {key: fields[key] for key in flags["--json"].split(",")}


def answer(name, words, requests):
    plain, flags = parse(" ".join([name, *words[:2]]), words[2:])
    if words[1] == "list":
        branch = flags.get("--head") or flags.get("--source-branch")
        any_state = flags.get("--all") or flags.get("--state") == "all"
        listed = [r for r in requests[::-1] if any_state or r["state"] == "open"]
        return json.dumps([shown(r, flags) for r in listed if branch in (None, r["branch"])])
    if words[1] == "create":
        fork, branch = source_in(name, flags)
        base = flags.get("--base") or flags["--target-branch"]
        new = {"branch": branch, "base": base, "fork": fork, "state": "open"}
        if any(new.items() <= request.items() for request in requests):
            sys.exit("a request for this branch already exists")
        url = f"{_URLS[name]}{len(requests) + 1}"
        requests.append({**new, "title": flags["--title"], "body": body_in(flags), "url": url})
        return url
    url = plain[0] if name == "gh" else _URLS[name] + plain[0]
    request = next((r for r in requests if r["url"] == url), None) or sys.exit("not found")
    if words[1] == "view":
        return json.dumps(shown(request, flags))
    request["body"] = body_in(flags)
    return url


def save(file, state):
    """A test may read it at any moment."""
    file.with_suffix(".new").write_text(json.dumps(state))
    file.with_suffix(".new").replace(file)


def main(name, file, *words):
    state = json.loads(Path(file).read_text())
    state["calls"].append([name, *words])
    try:
        if refusal := state["refusals"].get(words[1]):
            sys.exit(refusal)
        print(answer(name, words, state["requests"]))
    finally:
        save(Path(file), state)


if __name__ == "__main__":
    main(*sys.argv[1:])
