"""Deletes a finished run's records, and the refs whose content has landed."""

from planrun.repo.files import remove
from planrun.repo.git import Git
from planrun.runtime import controller_process
from planrun.runtime.lanes.lane_pool import retire_lanes
from planrun.runtime.runs.repository import Repository


def retire_run(repository: Repository, run_id: str) -> None:
    """Does nothing while the run has a controller."""
    if lock := controller_process.try_control(repository.paths, run_id):
        with lock:
            git, tasks = Git(repository.root), repository.run(run_id).state.tasks.values()
            retire_lanes(repository.paths, repository.checkout, run_id)
            landed = [task.work.ref for task in tasks if task.landed and task.work]
            spent = (f"refs/planrun/{run_id}/candidates", *landed)
            deletions = git.raw("for-each-ref", "--format=delete %(refname)", *spent)
            git("update-ref", "--stdin", stdin=deletions)
            repository.journal.forget(run_id)
            remove(repository.paths.run(run_id))
