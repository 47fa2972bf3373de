/** The requests that the server answers beside LSP's own. */

export interface Target {
  uri: string;
  task?: string;
  run?: string;
  key?: string | null;
}

export interface Side {
  blob: string | null;
  text: string | null;
}

export interface Changes {
  title: string;
  files: { path: string; before: Side | null; after: Side | null }[];
  /** Names what an approval of exactly these changes is for. */
  subject: string | null;
}

export interface Log {
  run: string;
  key: string | null;
  /** Null if it is still the one that was `seen`. */
  text: string | null;
  digest: string;
  live: boolean;
}

export interface AgentOffer {
  name: string;
  title: string;
  standing: string;
  detail: string;
  install: string | null;
}

/** In the `data` of a refusal. */
export interface Remedy {
  kind: "open" | "init-repository" | "terminal" | "choose-agent";
  title: string;
  uri: string;
  line: number;
}

interface Requests {
  "planrun/changes": [Target, Changes];
  "planrun/blob": [{ uri: string; blob: string }, string];
  "planrun/log": [Target & { seen?: string }, Log];
  "planrun/agents": [{ uri: string }, AgentOffer[]];
  "planrun/chooseAgent": [{ uri: string; name: string }, { message: string }];
  "workspace/executeCommand": [{ command: string; arguments: [object] }, unknown];
}

export type Ask = <Method extends keyof Requests>(
  method: Method,
  params: Requests[Method][0],
) => Promise<Requests[Method][1]>;
