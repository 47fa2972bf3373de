"""The parsed plan, which has the same shape for every dialect.

Lines and columns count from 0. A column counts code points. Only CR, LF and CRLF end a line.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal["shell", "agent", "manual"]
Role = Literal["developer", "tester", "researcher", "reviewer", "pm", "techlead", "human"]
Risk = Literal["low", "med", "high"]
Severity = Literal["error", "warning", "info"]

LITERAL = "literal"
"""The reading that infers nothing from prose. A run that names no reading began with this one."""
LEFT_TO_YOU = "left to you"
"""The `why` of a box that is a person's, and in no task."""


class Span(Struct, frozen=True, gc=False):
    """A range of text. Small values like this are structs, as a parse makes thousands."""

    line: int
    column: int
    end_line: int
    end_column: int

    def moved(self, lines: int) -> "Span":
        return Span(self.line + lines, self.column, self.end_line + lines, self.end_column)


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


class Diagnostic(NamedTuple):
    span: Span
    severity: Severity
    code: str
    message: str
    fixes: tuple[Fix, ...] = ()


class Box(Struct, frozen=True):
    span: Span
    """From `[` to `]`, both included; or the word of a status."""
    ticked: bool
    text: str
    why: str = ""
    """For one of `Plan.other_boxes`: a few words on why it is not a task."""
    words: tuple[str, str] | None = None
    """For a status: what to write in its place to tick it, and to open it."""

    @property
    def is_status(self) -> bool:
        return self.words is not None


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    manual: bool = False
    """True for a step that a person does. A run leaves its box open."""
    sums_up: bool = False
    """True for a first box that is the task's status: ticked, it says that the task is done."""
    pushes: bool = False
    """It is `manual` because it pushes or opens a pull request. An agent does any other part."""
    by_planrun: bool = False
    """It asks only for what planrun does anyway, such as the commit."""


@dataclass(frozen=True, slots=True)
class StatedCheck:
    """A check that was taken from the plan's own words, and so may be wrong."""

    command: str
    origin: str
    """Where the plan gives it, in a few words and with no line number."""


@dataclass(frozen=True, slots=True)
class TaskSpec:
    """What a task asks for, apart from where it stands and what is ticked.

    Journals store these, so a field is only ever added, and with a default.
    """

    id: str
    """Unique in its plan."""
    title: str
    text: str = ""
    """The task's Markdown, with LF line ends, every box open and no `skip:` line."""
    fingerprint: str = ""
    """A digest of the content that ticks, `skip:`, renumbering and line ends leave as it is."""
    steps: tuple[Step, ...] = ()
    """One for each of the task's boxes, in order."""
    kind: Kind = "agent"
    shell: str | None = None
    checks: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    """Direct dependencies, written or implied by the order."""
    files: tuple[str, ...] = ()
    risk: Risk | None = None
    gate_before: bool = False
    gate_after: bool = False
    role: Role = "developer"
    """A manual task holds up its dependants only when this is `human`."""
    in_checkout: bool = False
    expect_fail: bool = False
    optional: bool = False
    agent: str | None = None
    model: str | None = None
    timeout_s: float | Literal["unlimited"] | None = None
    retries: int | Literal["unlimited"] | None = None
    defer_checks: bool = False
    """Skips the plan's checks after this task; a later task of its group runs them."""
    checkpoint: bool = False
    """The task only asks that the checks pass, so it needs an agent only if they fail."""
    group: str | None = None
    """The title of its phase or parent."""
    reading: str = LITERAL
    """How its plan was read. `parse` gives the same tasks again when it is given this."""
    stated_checks: tuple[StatedCheck, ...] = ()
    """Those of `checks` that come from the task's prose, and not from `check:`."""
    commit_message: str = ""
    """The message that the plan gives for the task's commit."""
    outside_effect: str = ""
    """What an agent's task would do beyond the repository, worded to follow "This task"."""

    @property
    def can_be_ticked(self) -> bool:
        """Whether the file can show that a run did it. If not, only journals and commits do."""
        return any(not step.manual for step in self.steps)

    @property
    def explicit_checks(self) -> tuple[str, ...]:
        """Those of `checks` that the task gives as `check:`."""
        stated = [check.command for check in self.stated_checks]
        return tuple(command for command in self.checks if command not in stated)

    @property
    def belongs_to_a_group(self) -> bool:
        """Whether it is proven together with later tasks, since it cannot pass the checks alone."""
        return self.defer_checks or self.expect_fail


class Slot(Struct, frozen=True):
    """Where a new attribute line can go without changing how its neighbours are read."""

    after_line: int
    prefix: str = ""
    """The indentation and bullet to write before it."""
    padded: bool = False
    """Whether it needs a blank line on each side."""
    in_yaml: bool = False
    column: int | None = None
    """For a task that takes its attributes within `after_line` itself: a YAML mapping in braces,
    or a task that is not Markdown, such as a table's row."""


@dataclass(frozen=True, slots=True)
class Task:
    spec: TaskSpec
    span: Span
    """The task's first line: its heading, or its list item."""
    end_line: int
    """The task's last line."""
    boxes: tuple[Box, ...]
    skip: str | None = None
    """The reason on its `skip:` line."""
    attribute_spans: Mapping[str, Span] = field(default_factory=dict)
    """Where each attribute's value stands, by the attribute's own spelling (`dependsOn`)."""
    slot: Slot = field(default=Slot(0))
    skip_lines: tuple[int, ...] = ()
    """The lines to remove when the task is no longer skipped."""
    unskip: tuple[Edit, ...] = ()
    """The edits that take back a skip which is not a line, such as a cancelled status."""
    new_box: Edit | None = None
    """The edit that gives it an open box, if it has none that a run could tick."""

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def done(self) -> bool:
        """Whether nothing is left for a run: a person's steps do not hold a task open."""
        pairs = list(zip(self.boxes, self.spec.steps, strict=True))
        if pairs and pairs[0][1].sums_up:
            if self.boxes[0].ticked:
                return True
            # Tools often leave a status behind its boxes.
            pairs = [pair for pair in pairs[1:] if self.boxes[0].is_status and not pair[1].manual]
        work = [box for box, step in pairs if not step.manual] or [box for box, _ in pairs]
        return bool(work) and all(box.ticked for box in work)


class Group(NamedTuple):
    """A phase, or a parent item that only groups tasks."""

    id: str
    """Unique among the plan's tasks and groups."""
    title: str
    span: Span
    """Its first line."""
    end_line: int
    task_ids: tuple[str, ...]
    """In order, with the optional tasks and those of the groups within it."""
    box: Box | None = None
    """The group's own box, ticked with its last required task. Also in `Plan.other_boxes`."""
    word: str = "group"
    """What its dialect calls it: `phase` or `group`."""


class OtherReading(NamedTuple):
    """A second reading of a plan that its author may have meant."""

    name: str
    """Its value for the `reading` key."""
    words: str
    """What it finds, such as "5 boxes"."""


class Notes(NamedTuple):
    """Where `## Execution Notes` stands."""

    line: int
    """Its first line, counting what a run writes above the heading."""
    end_line: int
    """Its last line that is not blank."""
    entries: tuple[tuple[int, str], ...]
    """The line and plain text of each one-line bullet."""
    slot: Slot
    only_entries: bool
    """Whether removing the entries would leave the section empty."""


@dataclass(frozen=True, slots=True)
class Plan:
    text: str
    dialect: str
    title: str
    """Empty when the file has no title heading."""
    title_line: int
    tasks: tuple[Task, ...]
    other_boxes: tuple[Box, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    check_lines: Mapping[str, int] = field(default_factory=dict)
    """Each command under `## Validation Commands`, with the line of its item or fence."""
    prose: str = ""
    """The text outside the tasks, the front matter and the execution notes."""
    settings: Mapping[str, object] | None = None
    """The front matter under `planrun:`, not yet validated. None when there is no such key."""
    setting_spans: Mapping[tuple[str, ...], Span] = field(default_factory=dict)
    """Where each key of `settings` stands, by its path. `()` is `planrun` itself."""
    recognisable: bool = False
    """Whether the content alone shows that this is a plan, and not a README with boxes."""
    notes: Notes | None = None
    closer: str | None = None
    """The line that would end the fence or HTML block that is still open at the end of the text."""
    groups: tuple[Group, ...] = ()
    reading: str = LITERAL
    read_as: str = ""
    """What that reading finds, such as "2 phases"."""
    other_reading: OtherReading | None = None
    is_kept_by_a_run: bool = False
    """Whether it has this reading only because an unfinished run began with it."""
    shows_work: bool = True
    """False if nothing says that the file is work to do. It runs only for a user who names it."""
    stated_checks: tuple[StatedCheck, ...] = ()
    """What the text outside the tasks gives as the verification of the finished work."""

    @property
    def checks(self) -> tuple[str, ...]:
        return tuple(self.check_lines)

    @property
    def looks_finished(self) -> bool:
        """Whether no task has a box, and all the boxes that the file does have are ticked."""
        # GSD's planner writes its criteria ticked.
        if self.reading == "xml" or any(task.boxes for task in self.tasks):
            return False
        return bool(self.other_boxes) and all(box.ticked for box in self.other_boxes)

    @property
    def names_its_reading(self) -> bool:
        return ("reading",) in self.setting_spans

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(found for found in self.diagnostics if found.severity == "error")
