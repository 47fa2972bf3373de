"""The second question: does what passed before still pass, in its old form?"""

from collections.abc import Collection, Iterator

from planrun.engine.messages.verdict import Caveat, Doubt
from planrun.engine.rules import test_names
from planrun.engine.rules.file_ownership import owns
from planrun.runners.results import file_of
from planrun.runtime.checks.one_run import CheckRun
from planrun.runtime.checks.records import Record
from planrun.runtime.proof import compare
from planrun.runtime.proof.overlays import Overlays
from planrun.runtime.proof.trial_lane import LONG_LIMIT, Trial
from planrun.runtime.test_files import count_tests, is_source

_OUTPUT_LENGTH = 4000


class OldForm:
    """`before` is the check's record where the work began, if that is known."""

    def __init__(self, trial: Trial, work: Overlays, before: Record | None) -> None:
        self._trial, self._work, self._before = trial, work, before
        self._now, self._passed = trial.now.results.tests, before.results.tests if before else {}
        self._with_tests = set(map(file_of, (*self._now, *self._passed)))

    def doubts(self) -> Iterator[Caveat]:
        broken, old_form, output = self._in_the_old_form()
        if broken is None:
            why = f"`{self._trial.command}` does not pass in a lane"
            yield self._doubt(f"its old tests could not be run, since {why}", [], "")
        elif broken:
            yield self._changed(broken, output)
        # What a flake cut short is not all there, and the final checks run it all.
        elif not self._trial.now.result.flaky and (dropped := self._dropped(old_form)):
            yield self._doubt(f"no longer runs {self._named(dropped)}", dropped, "")

    def changed_besides(self, told: Collection[str]) -> Caveat | None:
        """The doubt about what fails in its old form, less the tests that were `told` of."""
        broken, _, output = self._in_the_old_form()
        fresh = [test for test in broken or () if not {test, file_of(test)}.intersection(told)]
        return self._changed(fresh, output) if fresh else None

    def _changed(self, tests: list[str], output: str) -> Caveat:
        return self._doubt(f"changes what {self._named(tests)} expects", tests, output)

    def _in_the_old_form(self) -> tuple[list[str] | None, compare.Tests, str]:
        """What fails, the result of every old test, and the output. None if they cannot be run."""
        work, before = self._work, self._before
        files = work.files_to_run(self._with_tests, self._trial.now.results)
        old_files = set(map(file_of, self._passed))
        if files is not None and before and (old_files.isdisjoint(files) or self._just_ran):
            return [], self._now, ""
        if not self._can_tell or work.old_tests_on_new_code == work.commit:
            return [], self._now, ""
        if before and work.old_tests_on_new_code == work.since:
            failed = compare.broken(self._passed, self._now) if self._now else []
            went_green = not self._now and before.result.status == "failed"
            return failed or [self._trial.command] * went_green, self._passed, ""
        # What is found is confirmed by a whole run, since it may be a flake or the narrowing.
        for only in (files, None):
            orders = self._trial.orders_for(only)
            if (ran := self._trial.run(work.old_tests_on_new_code, orders, LONG_LIMIT)) is None:
                is_altered = work.rewritten or work.may_patch_the_code
                return None if is_altered else [], self._now, ""
            others = {t: s for t, s in self._now.items() if only and file_of(t) not in only}
            old_form = {**others, **ran.results.tests}
            broken, output = self._broken_in(ran), ran.explanation[-_OUTPUT_LENGTH:]
            if not broken and not compare.dropped(self._passed, old_form, by_file=True):
                break
        return broken, old_form, output

    @property
    def _just_ran(self) -> bool:
        """Whether the candidate's own run had every old test, as it was."""
        same = all(self._now.get(test) == status for test, status in self._passed.items())
        return same and self._work.only_adds_tests

    @property
    def _can_tell(self) -> bool:
        """Whether a failure of the old form would mean anything."""
        before, trial = self._before, self._trial
        if before is None:
            return bool(self._now) or trial.now.result.status == "passed"
        if before.result.status == "passed" or before.results.tests:
            return True
        # It was failing, and names no test. It may have been made to pass by taking tests out.
        is_mended = before.result.status == "failed" and trial.now.result.status == "passed"
        # A task's own check may well be about its tests' text, but not about their data or script.
        texts = self._work.rewritten.values()
        is_rewritten = any(trial.source == "plan" or not count_tests(text) for text in texts)
        return is_mended and is_rewritten and not self._now

    def _broken_in(self, ran: CheckRun) -> list[str]:
        # One that was expected to fail may fail in its old form by passing.
        failing = compare.broken(ran.results.tests, self._now)
        if broken := [test for test in failing if self._passed.get(test) != "skipped"]:
            return broken
        records = filter(None, (self._before, self._trial.now))
        if ran.ended.ok or all(self._trial.command in each.result.failures for each in records):
            return []
        # Beside passing tests, an exit code more likely speaks of coverage, which has dropped.
        scripts = (c.path for c in self._work.tests if c.before and is_source(c.path))
        unseen = not self._with_tests.issuperset((*scripts, *self._work.rewritten))
        only_excused = not ran.results.obeys_orders and ran.results.that("failed")
        has_all = ran.results.tests and not ran.results.cut_short and not unseen
        return [] if has_all or only_excused else [self._trial.command]

    def _dropped(self, old_form: compare.Tests) -> list[str]:
        dropped = compare.dropped(self._passed, old_form, by_file=True)
        # A task may remove a test that still passes, from a file that it owns.
        owned = task.spec.files if (task := self._trial.ctx.task) else ()
        rewritten = (change.path for change in self._work.tests if change.before)
        if not all(owns(owned, path) for path in rewritten):
            dropped += compare.dropped(self._passed, self._now, by_file=False)
        return dropped

    def _named(self, tests: list[str]) -> str:
        return f"`{tests[0]}`" if tests == [self._trial.command] else test_names.listed(tests)

    def _doubt(self, text: str, tests: list[str], output: str) -> Caveat:
        work, own = self._work, set(map(file_of, tests))
        changed = [change.path for change in work.tests]
        files = [path for path in changed if path in own or path not in self._with_tests] or changed
        doubt = Doubt(work.since, work.commit, tuple(files), output, tuple(tests))
        return Caveat("changed-test", text, doubt)
