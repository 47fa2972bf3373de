"""Every next step that is a command in a terminal, and a button in an editor.

A process speaks to one audience. A run's controller cannot know who will read what it stores, so it
writes the terminal's words after an invisible mark, and each reader of the journal puts in its own.
Text from users and agents has no mark, and so stays as it is even where it has the same words.
"""

from enum import Enum
from typing import Literal

Audience = Literal["terminal", "editor", "journal"]

MARK = "\u2063"
_audience: Audience = "terminal"


class Advice(Enum):
    """The terminal's words, then the editor's. Use it in an f-string.

    Journals hold the terminal's words. If those change, old runs show them in the editor too.
    """

    ADOPT = "Adopt the edit with `amend` first.", 'Choose "Adopt the edit" first.'
    APPROVE_EXTERNALLY = (
        "resume with `--approval external` and no `deny` rules.",
        'have no `deny` rules, choose "Set approval to: external", and retry.',
    )
    CHOOSE_A_READING = (
        "To read it as {words}, put `reading: {name}` under `planrun:` in its front matter.",
        'To change that, cancel any run and choose "Use {words} instead" above its title.',
    )
    """Takes a reading, so no controller may store it."""
    DO_IT_BY_HAND = (
        "Do it in the folder that `open` gives you, then `submit` it.",
        'Choose "Open", do it there, then choose "Submit".',
    )
    GET_A_SANDBOX = (
        "`planrun doctor` says how to get a full sandbox.",
        'In VS Code, "Examine the Setup" says how to get a full sandbox.',
    )
    GET_AN_AGENT = (
        "`planrun doctor` says how to install one.",
        'In VS Code, "Choose Agent" helps you install one.',
    )
    GIVE_A_CHECK = (
        "Give one, as with --check CMD.",
        "Start the goal again, and give the command that shows it.",
    )
    GIVE_A_REASON = "as with --reason.", "when you are asked for the reason."
    GO_ON_WITH_FAILURES = (
        "To go on, and land if no other test fails, run with --known-failures.",
        'To run the plan all the same, choose "Go on: land if no other test fails".',
    )
    HELP_A_GOAL = (
        "Help it with `say` if you like, then resume.",
        'Help it with "Give an instruction" if you like, then resume.',
    )
    LEAVE_ANOTHER_MACHINE = (
        "carry it on in a clone with `planrun recover PLAN DIR`, "
        "or end it with `planrun cancel --force`.",
        'carry it on with "Recover into a clone", or end it with "Force cancel".',
    )
    LIST_BOARD = "`planrun board` lists them.", '"Agents\' Tasks" in the sidebar lists them.'
    LIST_RUNS = "`planrun status` lists the runs.", "Open the plan, then try again."
    OPEN_FIRST = "Take it over with `open` first.", 'Choose "Open" first.'
    OPEN_THE_CONFLICT = (
        "`open` it again to get both sides, resolve the markers, then `submit`.",
        'Choose "Open" again to get both sides, resolve the markers, then choose "Submit".',
    )
    OTHER_PROJECT = "`planrun mcp` takes one with `--root`.", "Open its folder, then try again."
    RESUME = "run `planrun resume`.", 'choose "Resume".'
    RUN_ALL_THE_SAME = "run with --again.", 'choose "Run" above its last task.'
    RUN_IN_PLACE = "run with --in-place.", 'cancel the run and choose "Run in place".'
    RUN_IN_THE_PROJECT = (
        "Run the command from within the project that the plan is for.",
        "Open the folder of the project that the plan is for, and run it from there.",
    )
    SEE_WHY = "`status` says why.", "The warning on the plan's title says why."
    GIVE_A_REPLY = (
        "Put your reply last, in quotes: `reply PLAN TASK -- 'Your reply'`.",
        'Choose "Reply", and type your answer.',
    )
    SEND_COMMENTS = (
        "Send them with `resume`, or take one back with `comment --withdraw NUMBER`.",
        'Choose "Send the comments", or delete them.',
    )
    SPLIT_A_PLAN = (
        'A tech lead can split it: `planrun team "Split it into tasks" --revise PLAN`.',
        'A tech lead can split it: cancel any run and choose "Split into tasks" above its title.',
    )
    START_A_RUN = "Start one with `planrun run {}`.", 'Start one with "Run plan".'
    """Takes the plan's name, so no controller may store it."""
    START_IN_PLACE = (
        "cancel any run that waits, and run with --in-place.",
        'cancel any run that waits, and choose "Run in place".',
    )
    STEER_A_GOAL = (
        "Steer it with `say`, or cancel the run.",
        'Steer it with "Give an instruction", or cancel the run.',
    )
    SUBMIT_IT = (
        "`submit` has your work checked, and `retry` hands it back.",
        'Choose "Submit" to have your work checked, or "Hand back".',
    )
    TELL_AND_RETRY = (
        "To tell its next attempt something, use `say`.",
        'To tell its next attempt something, choose "Give an instruction".',
    )
    TELL_A_DECISION = (
        "Before you approve, tell the later workers your choice with `planrun say`.",
        'Before you approve, tell the later workers your choice with "Give an instruction".',
    )
    TRY_THE_WORK = (
        "`planrun open` gives you a folder with it.",
        '"Open" gives you a folder with it.',
    )
    TRY_THE_COMMANDS = (
        "`planrun doctor --run` tries them in a lane.",
        'In VS Code, "Try the Setup and Checks" tries them in a lane.',
    )

    def __init__(self, terminal: str, editor: str) -> None:
        self.terminal, self.editor = terminal, editor

    def __str__(self) -> str:
        if _audience == "journal":
            return MARK + self.terminal
        return self.editor if _audience == "editor" else self.terminal


def speak_to(audience: Audience) -> None:
    """Called once, as a process starts."""
    global _audience
    _audience = audience


def for_this_audience(stored: str) -> str:
    """A text that a controller wrote, with its advice in this process's words."""
    if MARK in stored:
        for advice in Advice:
            stored = stored.replace(MARK + advice.terminal, str(advice))
    return stored
