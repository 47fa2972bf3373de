"""`planrun status` in a repository with a long past."""

import time
from dataclasses import replace

from msgspec import structs

from planrun.engine.state.apply import Change
from planrun.runtime.runs.repository import Repository
from tests.benchmarks.figures import bare_python, medians, row, scratch_project, seconds
from tests.support.project import tasks

_A_WEEK_S = 7 * 24 * 3600


def add_old_copies(project, count):
    """Of its one real run, as if they had ended a week ago."""
    journal = Repository.at(project.root).journal
    first, *rest = journal.records(journal.runs()[0].id)
    then = time.time() - _A_WEEK_S
    with journal.database.transaction():
        for number in range(count):
            started = structs.replace(
                first.event, origin=replace(first.event.origin, id=f"{number:08x}")
            )
            run = journal.replay([replace(first, event=started), *rest[:-1]])
            change = Change(run, then)
            change.emit(rest[-1].event)
            journal.create(started, change, [replace(record, at=then) for record in rest[:-1]])
    journal.close()


def main():
    with scratch_project() as project:
        project.run(tasks(*(f"shell: `touch {n}`" for n in range(10))))
        add_old_copies(project, 500)
        # The newest run is the one that `status` has to work out in full.
        project.commit({"NEXT.md": tasks(*(f"shell: `touch new-{n}`" for n in range(10)))})
        project.planrun("run", "NEXT.md")
        assert project.planrun("status").count("NEXT.md  completed") == 1
        assert project.planrun("status", "--all").count("(run ") > 500
        status, bare = medians(21, lambda: seconds(project.planrun, "status"), bare_python)
    row("status with 500 old runs and a recent one", status * 1000, bare * 1000, "ms", 25)
