"""A long plan of the usual shape, and edits to it whose effect can be seen in a reply."""

from dataclasses import dataclass

_HEAD = "# Rework the billing service\n\n## Validation Commands\n\n- `make test`\n\n"
_TASK = """\
### Task {number}: Move part {number} to the new store
dependsOn: [{before}]
files: src/part_{number}.py, tests/test_part_{number}.py
check: `pytest -q tests/test_part_{number}.py`

Part {number} still reads the **old** tables. Keep `load_{number}()` working for its callers.

- [ ] Write the migration for part {number}
- [ ] Switch `src/part_{number}.py` over to it
- [ ] Cover the empty case with a test

"""
_NEW_LINE = "risk: low\n"
_STRIDE = 7919
"""A prime, so that the edits wander over the whole plan."""


@dataclass(frozen=True)
class Made:
    at: float
    title: str
    last_task_line: int


def long_plan(task_count):
    """Each task has eleven lines."""
    numbers = range(1, task_count + 1)
    return _HEAD + "".join(_TASK.format(number=n, before=n - 1 or "") for n in numbers)


def edit(client, faulty=False):
    """Retitles a task, and adds or removes a line of it, so that all below it moves."""
    number = client.version + 1
    starts = [at for at, line in enumerate(client.lines) if line.startswith("### ")]
    index = number * _STRIDE % (len(starts) - 1)
    first, title = starts[index], f"Edit {number} of the plan"
    has_line = client.lines[first + 2] == _NEW_LINE
    needs = f"missing{number}" if faulty else index or ""
    lines = [f"### Task {index + 1}: {title}\n", f"dependsOn: [{needs}]\n"]
    sent_at = client.replace_lines(
        first, first + 2 + has_line, lines + [_NEW_LINE] * (not has_line)
    )
    return Made(sent_at, title, starts[-1] + (-1 if has_line else 1))
