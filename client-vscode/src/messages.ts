/** Shorthands for the generated types in `protocol.ts`. */

import type {
  BoardAction,
  ClientRequests,
  CommandArguments,
  CommandResult,
  ListedPlan,
  PlanAction,
  TaskProgress,
} from "./protocol";

export type Action = PlanAction | BoardAction;
export type PlanCommand = PlanAction["command"];
export type PlanTone = ListedPlan["tone"];
export type TaskStatus = TaskProgress["state"];

export type SendRequest = <Method extends keyof ClientRequests>(
  method: Method,
  params: ClientRequests[Method]["params"],
) => Promise<ClientRequests[Method]["result"]>;

export type SendCommand = <Command extends keyof CommandArguments>(
  command: Command,
  argument: CommandArguments[Command],
) => Promise<CommandResult | null>;
