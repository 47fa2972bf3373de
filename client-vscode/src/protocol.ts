// Generated from server/planrun/lsp/ext/messages.py by `.venv/bin/python -m tests.lsp.generate_typescript`. Do not edit.

export interface Protocol {
  ServerNotifications: ServerNotifications;
  ServerRequests: ServerRequests;
  ClientNotifications: ClientNotifications;
  ClientRequests: ClientRequests;
  CommandArguments: CommandArguments;
  CommandResult: CommandResult;
  RefusalData: RefusalData;
}
export interface ServerNotifications {
  "planrun/state": {
    params: StateParams;
  };
  "planrun/overview": {
    params: Overview;
  };
  "planrun/board": {
    params: BoardParams;
  };
}
export interface StateParams {
  plans: PlanState[];
}
export interface PlanState {
  uri: string;
  /**
   * The URI of its real path, which is the same however the plan was opened.
   */
  file: string;
  /**
   * The document version that the lines refer to. Null when the plan is not open.
   */
  version: number | null;
  title: string;
  line: number;
  run: RunProgress | null;
  actions: PlanAction[];
  tasks: PlanTask[];
  fixes: TaskProgress[];
  groups: GroupState[];
  prompts: PromptState[];
  /**
   * In the order to show them. Empty when the plan is not open.
   */
  lenses: Lens[];
}
export interface RunProgress {
  id: string;
  state:
    | "running"
    | "waiting"
    | "paused"
    | "interrupted"
    | "cancelling"
    | "cancelled"
    | "failed"
    | "completed"
    | "completed_with_findings";
  label: string;
  tone: "working" | "attention" | "failed" | "paused" | "done" | "idle";
  accepted: number;
  total: number;
  activity: string;
  landed: boolean;
  remarks: string[];
  /**
   * In seconds since 1970, like the other times.
   */
  startedAt: number;
  changedAt: number;
  endedAt: number | null;
  estimate: string | null;
  spent: string;
  sandbox: SandboxState | null;
}
export interface SandboxState {
  label: string;
  /**
   * What it leaves open. Empty if it is the full sandbox.
   */
  gaps: string;
}
export interface PlanAction {
  title: string;
  command:
    | "planrun.run"
    | "planrun.answer"
    | "planrun.team"
    | "planrun.goal"
    | "planrun.revise"
    | "planrun.reading"
    | "planrun.log"
    | "planrun.diff"
    | "planrun.report"
    | "planrun.preview"
    | "planrun.browse"
    | "planrun.approve"
    | "planrun.reject"
    | "planrun.skip"
    | "planrun.retry"
    | "planrun.rollback"
    | "planrun.tick"
    | "planrun.pause"
    | "planrun.resume"
    | "planrun.cancel"
    | "planrun.land"
    | "planrun.amend"
    | "planrun.say"
    | "planrun.approval"
    | "planrun.parallel"
    | "planrun.reply"
    | "planrun.open"
    | "planrun.submit"
    | "planrun.comment"
    | "planrun.verify"
    | "planrun.recover"
    | "planrun.cleanup"
    | "planrun.doctor";
  /**
   * @minItems 1
   * @maxItems 1
   */
  arguments: [PlanArgument];
  input: TextPrompt | null;
  /**
   * False for a rarer action, which belongs in a menu.
   */
  main: boolean;
}
/**
 * The one argument of a command on a plan or a run. It needs `uri` or `run`.
 */
export interface PlanArgument {
  uri?: string | null;
  run?: string | null;
  task?: string | null;
  /**
   * In place of `task`: any line of the task.
   */
  line?: number | null;
  text?: string | null;
  subject?: string | null;
  option?: string | null;
  /**
   * The command that tells when a goal is met.
   */
  check?: string | null;
  /**
   * `FILE:LINE` for a comment on the newest work.
   */
  at?: string | null;
  /**
   * In place of `at`, for a comment in a diff.
   */
  spot?: DiffSpot | null;
  /**
   * What a rich client asks for, and sends as `text`.
   */
  input?: TextPrompt | null;
  /**
   * Has the server ask the user first, where the command calls for that.
   */
  confirm?: boolean | null;
}
export interface DiffSpot {
  path: string;
  side: "before" | "after";
  line: number;
  compared: Compared;
  /**
   * The id of the thread that a comment replies to.
   */
  thread?: string | null;
}
/**
 * The commits of a diff. Pass it back unchanged: it keeps its meaning as the run goes on.
 */
export interface Compared {
  run: string;
  key: string | null;
  before: string;
  after: string;
}
/**
 * Text to ask the user for.
 */
export interface TextPrompt {
  prompt: string;
  required: boolean;
}
export interface PlanTask {
  id: string;
  title: string;
  kind: string;
  state:
    | "pending"
    | "waiting"
    | "running"
    | "verifying"
    | "needs_approval"
    | "blocked"
    | "done"
    | "warning"
    | "failed"
    | "skipped"
    | "discarded";
  verified: boolean;
  checked: boolean;
  label: string;
  detail: string;
  deferred: boolean;
  account: string;
  spentS: number | null;
  workingSince: number | null;
  actions: PlanAction[];
  question?: string | null;
  inProgress?: boolean;
  line: number;
  endLine: number;
  owner: string;
  dependsOn: string[];
  risk: string | null;
  boxes: BoxState[];
}
/**
 * A checkbox. `start` and `end` are offsets in its line, in the negotiated encoding.
 */
export interface BoxState {
  line: number;
  start: number;
  end: number;
  ticked: boolean;
  /**
   * Whether an edit to this box is on its way, if only once the run has landed.
   */
  owed: boolean;
}
/**
 * How far a task has got. A fix task has only this, since it is not in the plan's text.
 */
export interface TaskProgress {
  id: string;
  title: string;
  kind: string;
  state:
    | "pending"
    | "waiting"
    | "running"
    | "verifying"
    | "needs_approval"
    | "blocked"
    | "done"
    | "warning"
    | "failed"
    | "skipped"
    | "discarded";
  verified: boolean;
  /**
   * Whether a run accepted it with no warning, and has no proof of it.
   */
  checked: boolean;
  label: string;
  detail: string;
  /**
   * Whether its only warning is that its phase's checks are still to come.
   */
  deferred: boolean;
  /**
   * What its agent said that it did.
   */
  account: string;
  spentS: number | null;
  /**
   * The time since then is not in `spentS` yet.
   */
  workingSince: number | null;
  actions: PlanAction[];
  /**
   * What its worker asks. Each option is the `text` of a `planrun.reply` in `actions`.
   */
  question?: string | null;
  /**
   * Whether one of its boxes is marked `[-]` while no run has the task.
   */
  inProgress?: boolean;
}
export interface GroupState {
  id: string;
  title: string;
  line: number;
  tasks: string[];
  accepted: number;
  /**
   * Like the plan's, it leaves out the optional tasks that nobody asked for.
   */
  total: number;
  actions: PlanAction[];
}
/**
 * Something that needs the user now. Show each key once.
 */
export interface PromptState {
  key: string;
  task: string | null;
  message: string;
  /**
   * Whether to open the task's diff unasked, since the answer depends on it.
   */
  diffFirst: boolean;
  /**
   * Whether an edit to the plan raised it, which is no news to whoever is typing there.
   */
  fromEdit: boolean;
  actions: PlanAction[];
}
export interface Lens {
  line: number;
  title: string;
  command?:
    | (
        | "planrun.run"
        | "planrun.answer"
        | "planrun.team"
        | "planrun.goal"
        | "planrun.revise"
        | "planrun.reading"
        | "planrun.log"
        | "planrun.diff"
        | "planrun.report"
        | "planrun.preview"
        | "planrun.browse"
        | "planrun.approve"
        | "planrun.reject"
        | "planrun.skip"
        | "planrun.retry"
        | "planrun.rollback"
        | "planrun.tick"
        | "planrun.pause"
        | "planrun.resume"
        | "planrun.cancel"
        | "planrun.land"
        | "planrun.amend"
        | "planrun.say"
        | "planrun.approval"
        | "planrun.parallel"
        | "planrun.reply"
        | "planrun.open"
        | "planrun.submit"
        | "planrun.comment"
        | "planrun.verify"
        | "planrun.recover"
        | "planrun.cleanup"
        | "planrun.doctor"
      )
    | null;
  /**
   * Without `uri`, which is the plan's.
   */
  argument?: PlanArgument | null;
}
export interface Overview {
  /**
   * False until the folders have been searched.
   */
  complete: boolean;
  plans: ListedPlan[];
  needs: ListedNeed[];
}
export interface ListedPlan {
  uri: string;
  file: string;
  title: string;
  place: string;
  /**
   * The id of the run that is shown.
   */
  run: string | null;
  /**
   * Whether that run is unfinished, or finished while this editor was open.
   */
  current: boolean;
  tone: "working" | "attention" | "failed" | "paused" | "done" | "idle";
  label: string;
  accepted: number;
  total: number;
  activity: string;
  finished: boolean;
  actions: PlanAction[];
}
/**
 * A gate, failure or permission request that waits for the user.
 */
export interface ListedNeed {
  key: string;
  uri: string;
  file: string;
  plan: string;
  task: string | null;
  tone: "working" | "attention" | "failed" | "paused" | "done" | "idle";
  headline: string;
  reason: string;
  detail: string;
  /**
   * What Approve would run. A short one takes one click, so a view must have room for it.
   */
  command?: string | null;
  actions: PlanAction[];
}
export interface BoardParams {
  agents: ListedAgent[];
  problems: string[];
}
export interface ListedAgent {
  key: string;
  name: string;
  summary: string;
  tasks: ListedBoardTask[];
}
export interface ListedBoardTask {
  id: number;
  title: string;
  state: string;
  facts: string[];
  needsYou: boolean;
  /**
   * The URI of the plan that the task names.
   */
  plan: string | null;
  actions: BoardAction[];
}
export interface BoardAction {
  title: string;
  command: "planrun.confirm";
  /**
   * @minItems 1
   * @maxItems 1
   */
  arguments: [BoardArgument];
}
/**
 * The one argument of a command on a task of the agents' board.
 */
export interface BoardArgument {
  uri: string;
  task: number;
  subject?: string | null;
}
export interface ServerRequests {
  "planrun/ask": {
    params: AskParams;
    result: AskResult | null;
  };
}
export interface AskParams {
  uri: string;
  title: string;
  questions: AskQuestion[];
}
export interface AskQuestion {
  id: string;
  message: string;
  detail: string;
  choices: AskChoice[];
}
export interface AskChoice {
  id: string;
  title: string;
  input: TextPrompt | null;
}
export interface AskResult {
  /**
   * By the question's id.
   */
  answers: {
    [k: string]: AskAnswer | null;
  };
}
export interface AskAnswer {
  choice: string;
  text?: string | null;
}
export interface ClientNotifications {
  "planrun/follow": {
    params: FollowParams;
  };
  "planrun/undone": {
    params: UndoneParams;
  };
}
export interface FollowParams {
  uris?: string[];
}
/**
 * An Undo or Redo has changed an open plan.
 */
export interface UndoneParams {
  uri: string;
  /**
   * The text that it had.
   */
  before: string;
}
export interface ClientRequests {
  "planrun/confirmation": {
    params: ConfirmationParams;
    result: Confirmation | null;
  };
  "planrun/changes": {
    params: RunTarget;
    result: ChangesResult;
  };
  "planrun/threads": {
    params: ThreadsParams;
    result: ThreadsResult;
  };
  "planrun/blob": {
    params: BlobParams;
    result: string;
  };
  "planrun/log": {
    params: RunTarget;
    result: LogResult;
  };
  "planrun/agents": {
    params: AgentsParams;
    result: AgentOption[];
  };
  "planrun/chooseAgent": {
    params: ChooseAgentParams;
    result: ChooseAgentResult;
  };
}
/**
 * A command that is about to be sent, with the keys of its argument.
 */
export interface ConfirmationParams {
  uri?: string | null;
  run?: string | null;
  task?: string | null;
  line?: number | null;
  text?: string | null;
  subject?: string | null;
  option?: string | null;
  check?: string | null;
  at?: string | null;
  spot?: DiffSpot | null;
  input?: TextPrompt | null;
  confirm?: boolean | null;
  command:
    | "planrun.run"
    | "planrun.answer"
    | "planrun.team"
    | "planrun.goal"
    | "planrun.revise"
    | "planrun.reading"
    | "planrun.log"
    | "planrun.diff"
    | "planrun.report"
    | "planrun.preview"
    | "planrun.browse"
    | "planrun.approve"
    | "planrun.reject"
    | "planrun.skip"
    | "planrun.retry"
    | "planrun.rollback"
    | "planrun.tick"
    | "planrun.pause"
    | "planrun.resume"
    | "planrun.cancel"
    | "planrun.land"
    | "planrun.amend"
    | "planrun.say"
    | "planrun.approval"
    | "planrun.parallel"
    | "planrun.reply"
    | "planrun.open"
    | "planrun.submit"
    | "planrun.comment"
    | "planrun.verify"
    | "planrun.recover"
    | "planrun.cleanup"
    | "planrun.doctor";
}
/**
 * What the user must see, and agree to, before a command is sent.
 *
 * Then send `argument` in place of the first. It holds only for what was shown.
 */
export interface Confirmation {
  kind: "undo" | "text" | "changes";
  question: string;
  /**
   * Whole, with its line breaks. For `changes`, `planrun/changes` has the files.
   */
  detail: string;
  button: string;
  argument: PlanArgument;
}
/**
 * A plan's run, or one task of it.
 */
export interface RunTarget {
  uri: string;
  task?: string | null;
  run?: string | null;
  /**
   * With `run`, from an earlier answer. Both keep their meaning when the plan changes.
   */
  key?: string | null;
  /**
   * The digest of the log that the client has.
   */
  seen?: string | null;
  /**
   * For changes: the permission request or the gate whose changes are meant.
   */
  subject?: string | null;
  /**
   * Whether the client can keep the first lines of the log that it has, and take the rest.
   */
  inPart?: boolean;
}
export interface ChangesResult {
  title: string;
  files: DiffFile[];
  /**
   * The subject of an approval of exactly these changes.
   */
  subject: string | null;
  /**
   * Null for changes that are in no commit, which have no threads.
   */
  compared: Compared | null;
}
export interface DiffFile {
  path: string;
  before: FileVersion | null;
  after: FileVersion | null;
}
/**
 * Either a blob to fetch with `planrun/blob`, or a text that git does not have.
 */
export interface FileVersion {
  blob: string | null;
  text: string | null;
}
export interface ThreadsParams {
  uri: string;
  compared: Compared;
}
/**
 * Ask again when the run's `changedAt` has changed.
 */
export interface ThreadsResult {
  threads: DiffThread[];
  takesComments: boolean;
  /**
   * Sends all the run's unsent comments.
   */
  send: PlanAction | null;
  /**
   * Shows the changes as they are now, if the work has moved on.
   */
  newer: PlanAction | null;
}
export interface DiffThread {
  path: string;
  side: "before" | "after";
  line: number;
  id: string;
  label: string;
  notes: ThreadNote[];
}
/**
 * A comment, a reply, an outcome, a finding or a doubt. All of it is plain text.
 */
export interface ThreadNote {
  author: string;
  text: string;
  label: string;
  withdraw: PlanAction | null;
}
export interface BlobParams {
  uri: string;
  blob: string;
}
export interface LogResult {
  run: string;
  key: string | null;
  /**
   * Null if the log is still the one that was `seen`.
   */
  text: string | null;
  /**
   * How many lines of the log that was `seen` come before `text`. 0 without `inPart`.
   */
  keptLines: number;
  digest: string;
  live: boolean;
}
export interface AgentsParams {
  /**
   * A folder, or any file in the project.
   */
  uri: string;
}
export interface AgentOption {
  name: string;
  title: string;
  standing: string;
  detail: string;
  /**
   * The command that installs the agent, if it is missing.
   */
  install: string | null;
}
export interface ChooseAgentParams {
  uri: string;
  name: string;
}
export interface ChooseAgentResult {
  message: string;
}
export interface CommandArguments {
  "planrun.run": PlanArgument;
  "planrun.answer": PlanArgument;
  "planrun.team": PlanArgument;
  "planrun.goal": PlanArgument;
  "planrun.revise": PlanArgument;
  "planrun.reading": PlanArgument;
  "planrun.log": PlanArgument;
  "planrun.diff": PlanArgument;
  "planrun.report": PlanArgument;
  "planrun.preview": PlanArgument;
  "planrun.browse": PlanArgument;
  "planrun.approve": PlanArgument;
  "planrun.reject": PlanArgument;
  "planrun.skip": PlanArgument;
  "planrun.retry": PlanArgument;
  "planrun.rollback": PlanArgument;
  "planrun.tick": PlanArgument;
  "planrun.pause": PlanArgument;
  "planrun.resume": PlanArgument;
  "planrun.cancel": PlanArgument;
  "planrun.land": PlanArgument;
  "planrun.amend": PlanArgument;
  "planrun.say": PlanArgument;
  "planrun.approval": PlanArgument;
  "planrun.parallel": PlanArgument;
  "planrun.reply": PlanArgument;
  "planrun.open": PlanArgument;
  "planrun.submit": PlanArgument;
  "planrun.comment": PlanArgument;
  "planrun.verify": PlanArgument;
  "planrun.recover": PlanArgument;
  "planrun.cleanup": PlanArgument;
  "planrun.doctor": PlanArgument;
  "planrun.confirm": BoardArgument;
}
export interface CommandResult {
  run: string;
  /**
   * What `planrun.open` has made ready.
   */
  folder?: OpenedFolder | null;
}
export interface OpenedFolder {
  uri: string;
  title: string;
  notes: string[];
}
/**
 * The `data` of a refusal that the user can mend.
 */
export interface RefusalData {
  remedy: RemedyButton;
}
export interface RemedyButton {
  kind: "open" | "init-repository" | "terminal" | "choose-agent";
  title: string;
  uri: string;
  line: number;
}
