"""The size of the prompts in a real run of a long plan, and the prefix that they share."""

import os
import re
import statistics

from planrun.plan.parse import parse
from tests.benchmarks.figures import scratch_project
from tests.support.corpus import CORPUS
from tests.support.project import PASSING_REVIEW, finding, says

PLAN = "speckit/smart-mcp-proxy-mcpproxy-go-006-oauth-extra-params.md"
BUDGET = 8000
SUMMARY = "Made the change that the task asks for, and covered it with a table-driven unit test."
WORK = f"""
for file in $(cat "$OUT/files-$PLANRUN_TASK") "internal/oauth/${{PLANRUN_TASK}}_test.go"; do
  mkdir -p "$(dirname "$file")"; echo "// $PLANRUN_TASK" >> "$file"
done
{says(status="done", summary=SUMMARY)}
"""
STATED_CHECKS = ("scripts/run-all-tests.sh", "scripts/run-linter.sh")
REVIEW = f"""
if [ -e internal/oauth/fix-1_test.go ]; then {PASSING_REVIEW}
else {finding("The refresh request drops the extra parameters.")}; fi
"""


def prompts_of_a_run(plan):
    """The workers' and the reviewer's. The first review finds a problem, so a fix task runs too."""
    with scratch_project() as project:
        for task in parse(plan).tasks:
            (project.out / f"files-{task.id}").write_text("\n".join(task.spec.files))
        project.write(dict.fromkeys(STATED_CHECKS, "#!/bin/sh\n"))
        project.sh("chmod", "+x", *STATED_CHECKS)
        project.commit(dict.fromkeys(STATED_CHECKS, "#!/bin/sh\n"))
        project.commit({"CLAUDE.md": "# Rules, which some of the tasks add to\n"})
        project.agent(WORK, REVIEW, 'checks = ["test -d ."]')
        project.run(plan)
        return [
            [file.read_bytes() for file in sorted(project.out.glob(f"prompt-{role}-*"))]
            for role in ("developer", "reviewer")
        ]


def main():
    if not os.environ.get("PLANRUN_CORPUS"):
        print(f"Prompts: not measured. Set PLANRUN_CORPUS to a folder that has {PLAN}.")
        return
    plan = re.sub(r"- \[[xX]\]", "- [ ]", (CORPUS / PLAN).read_text())
    own = [len(task.spec.text.encode()) for task in parse(plan).tasks]
    workers, reviews = prompts_of_a_run(plan)
    sizes = [len(prompt) for prompt in workers]
    verdict = "met" if max(sizes) <= BUDGET else "MISSED"
    print(f"The {len(own)} tasks' own text: {_spread(own)}")
    print(f"{len(sizes)} workers' prompts: {_spread(sizes)} (at most {BUDGET} B: {verdict})")
    print(f"Prefix that all workers share: {_shared(workers)} B")
    print(f"Prefix that the reviewer shares too: {_shared(workers + reviews)} B")
    print(f"The review of the whole run, with every task and the diff: {len(reviews[-1])} B")


def _shared(prompts):
    columns = enumerate(zip(*prompts, strict=False))
    return next(at for at, column in columns if len(set(column)) > 1)


def _spread(sizes):
    return f"median {statistics.median(sizes):.0f} B, largest {max(sizes)} B"
