"""The scripts of GitHub Actions and GitLab CI."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from planrun.config.detect.manifests import section, text_of
from planrun.config.offers.scripts import Script

_GITLAB = ".gitlab-ci.yml"


def scripts(root: Path) -> Iterator[Script]:
    for file in sorted(root.glob(".github/workflows/*.y*ml")):
        yield from _of_github(_read(file), file.relative_to(root).as_posix())
    for job in _read(root / _GITLAB).values():
        # The lines of a job's script share one shell.
        lines = _strings(job.get("script")) if isinstance(job, dict) else []
        yield Script("\n".join(lines), _GITLAB)


def _of_github(workflow: dict[str, Any], source: str) -> Iterator[Script]:
    for name in section(workflow, "jobs"):
        job = section(workflow, "jobs", name)
        defaults = section(workflow, "defaults", "run") | section(job, "defaults", "run")
        steps = job.get("steps")
        for step in steps if isinstance(steps, list) else ():
            if isinstance(step, dict) and isinstance(step.get("run"), str):
                step = defaults | step
                folder, shell = step.get("working-directory", "."), step.get("shell", "sh")
                if isinstance(folder, str) and str(shell)[:4].strip() in ("sh", "bash"):
                    yield Script(step["run"], source, folder)


def _strings(script: object) -> list[str]:
    """An anchor puts one list into another."""
    entries = script if isinstance(script, list) else [script]
    lists = (entry if isinstance(entry, list) else [entry] for entry in entries)
    return [line for lines in lists for line in lines if isinstance(line, str)]


def _read(file: Path) -> dict[str, Any]:
    try:
        # This loader builds only strings, lists and tables, whatever tags such as `!reference` say.
        documents = list(yaml.load_all(text_of(file), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return {}
    return documents[-1] if documents and isinstance(documents[-1], dict) else {}
