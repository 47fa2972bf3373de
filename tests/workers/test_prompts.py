from contextlib import closing
from dataclasses import replace

from planrun.engine.messages.values import Finding, Report
from planrun.runtime.runs.repository import Repository
from planrun.workers.agents.prompt_parts.briefing import PLAN_FILE, Facts
from planrun.workers.agents.prompt_parts.results import RESULTS_FILE
from planrun.workers.agents.prompts import OVERRIDES, advice_prompt, task_prompt
from tests.engine.helpers import AGENT, Play
from tests.support.project import tasks


def test_an_advisor_is_told_when_it_sees_only_part_of_an_edit(project):
    project.run(tasks("shell: `touch one`"))
    with closing(Repository.at(project.root)) as repository:
        run = repository.run(repository.listed()[0].id).state

    assert "The diff goes on" in advice_prompt(run, None, "edit", "+a\n" * 10_000)
    assert "The diff goes on" not in advice_prompt(run, None, "edit", "+a\n")


def phased(phases, each):
    text = "# Shop\n\nUse tabs.\n"
    for phase in range(1, phases + 1):
        text += f"\n## Phase {phase}: Part\n\n**Goal**: aim {phase}. {'More words. ' * 40}\n\n"
        text += "".join(f"- [ ] T{phase}{n:02} Build piece {phase}-{n}\n" for n in range(each))
    return text


def told(play, changed=None):
    """The prompt of the task that is at work."""
    task = play.run.tasks[next(iter(play.run.effects.values())).effect.task]
    return task_prompt(play.run, task, None, Facts((), changed or {}))


def finish(play, key, **report):
    return play.until(f"work {key}").worked(Report(says_done=True, **report))


def test_a_prompt_does_not_grow_with_the_plan_or_the_run():
    def last_prompt(phases):
        play = Play(text=phased(phases, 8))
        *earlier, last = play.run.tasks
        for key in earlier:
            finish(play, key, summary=f"Built it for {key}.")
        return told(play.until(f"work {last}"))

    short, long = last_prompt(2), last_prompt(9)

    assert short.opening == long.opening and "Use tabs." in long.opening
    assert len(long.rest) - len(short.rest) < 5
    assert "aim 9" in long.rest and "aim 8" not in long.opening + long.rest
    assert long.rest.count("Build piece 9-7") == 1
    assert "for T906" in long.rest and "for T100" not in long.rest
    assert "for T100" in long.briefing[RESULTS_FILE] and "aim 8" in long.briefing[PLAN_FILE]


def test_steps_are_numbered_in_their_boxes_as_a_report_counts_them():
    steps = "- [ ] Write it\n\n```md\n- [ ] Test it\n```\n\n- [ ] Commit\n- [ ] Test it\n"
    rest = told(Play(text=f"### Task 1: Do\n\n{steps}")).rest

    assert "- [1] Write it\n\n```md\n- [ ] Test it\n```\n\n- [3] Test it\n" in rest
    assert rest.count("Write it") == 1


def test_long_results_are_cut_and_skips_and_answers_are_never_hidden():
    play = Play("role: researcher", "skip: no account", *[AGENT] * 6)
    finish(play, "1", answer="Sessions never expire. " + "And so on. " * 2000 + "The end.")
    for key in "34567":
        finish(play, key, summary="Did it.")
    prompt = told(play.until("work 8"), changed={"7": [f"src/{n}.py" for n in range(50)]})

    assert "Sessions never expire." in prompt.rest and "The end." not in prompt.rest
    assert "skipped, not done: no account" in prompt.rest
    assert f"`src/7.py` and 42 more, listed in `{RESULTS_FILE}`" in prompt.rest
    assert all(words in prompt.briefing[RESULTS_FILE] for words in ("The end.", "src/49.py"))


def test_a_fix_is_told_first_of_the_task_that_changed_the_file_in_question():
    play = Play(*[AGENT] * 20)
    for key in list(play.run.tasks):
        finish(play, key, summary=f"Did number {key}. " + "In detail. " * 15)
    play.until("review").reviewed(Finding("major", "It leaks", "src/pool.py"))
    rest = told(play, changed={"2": ["src/pool.py"]}).rest

    assert ["Did number 2." in rest, "Did number 20." in rest] == [True, True]
    assert "Did number 3." not in rest


def test_a_projects_template_gets_everything_under_the_first_releases_names(tmp_path):
    template = "$role $plan $id $title\n$context$documents$task$steps$checks$earlier$failure"
    (tmp_path / OVERRIDES).mkdir(parents=True)
    (tmp_path / OVERRIDES / "task.md").write_text(f"{template}$instructions")
    play = finish(Play(text=phased(2, 2)), "T100", summary="Made one.").until("work T101")
    play.run.origin = replace(play.run.origin, home=str(tmp_path))
    prompt = told(play)

    assert prompt.opening == "" and "$" not in prompt.rest
    wanted = ("PLAN.md T101 Build", "Use tabs.", "aim 1", PLAN_FILE, "as proof", "Made one.")
    assert [words for words in wanted if words not in prompt.rest] == []
