import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import {
  type Argument,
  ASK_REQUEST,
  type AskParams,
  type AskResult,
  type InitializationOptions,
  type PlanState,
  STATE_NOTIFICATION,
  type StateParams,
} from "../protocol";
import { Queue } from "../queue";
import { messageOf } from "../text";
import { type Button, notify } from "../view/notify";
import { findServer } from "./discovery";
import { ServerProcess } from "./process";

export interface ConnectionOptions {
  log: vscode.LogOutputChannel;
  /** Where the server starts when there is no trusted workspace folder. */
  neutralFolder: string;
  middleware: lsp.Middleware;
  onState: (plans: PlanState[]) => void;
  onAsk: (params: AskParams, token: vscode.CancellationToken) => Promise<AskResult>;
}

const OPEN_SETTING: Button = {
  title: "Open Setting",
  // In a remote window, a setting that belongs to the machine is missing from the User tab.
  run: () =>
    vscode.commands.executeCommand(
      vscode.env.remoteName
        ? "workbench.action.openRemoteSettings"
        : "workbench.action.openSettings",
      { query: "planrun.path" },
    ),
};

/** The life of the language client: at most one server at a time. */
export class Connection {
  private session: { client: lsp.LanguageClient; server: ServerProcess } | undefined;
  // Granting trust also changes the restricted settings, so two restarts can arrive together.
  private readonly transitions = new Queue();

  constructor(private readonly options: ConnectionOptions) {}

  restart(): Promise<void> {
    return this.transitions.add(async () => {
      await this.close();
      await this.open();
    });
  }

  stop(): Promise<void> {
    return this.transitions.add(() => this.close());
  }

  async execute(command: string, argument: Argument): Promise<void> {
    // A click straight after granting trust is meant for the server that is still starting.
    const client = await this.transitions.add(() => Promise.resolve(this.session?.client));
    if (!client || (client.state !== lsp.State.Running && client.state !== lsp.State.Starting)) {
      throw new Error('The planrun server is not running. Try "planrun: Restart Server".');
    }
    await client.sendRequest(lsp.ExecuteCommandRequest.type, { command, arguments: [argument] });
  }

  private async open(): Promise<void> {
    const { log, neutralFolder } = this.options;
    const settings = vscode.workspace.getConfiguration("planrun");
    const trusted = vscode.workspace.isTrusted;
    const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file");
    const trustedFolder = trusted ? folder?.uri.fsPath : undefined;

    const found = findServer({
      setting: settings.get<string | null>("path") ?? "",
      searchPath: process.env.PATH ?? "",
      home: homedir(),
      trustedFolder,
    });
    if ("problem" in found) {
      log.error(found.problem);
      notify("error", found.problem, [OPEN_SETTING]);
      return;
    }
    log.info(`Using ${found.command}: ${found.reason}.`);

    const server = new ServerProcess(found.command, trustedFolder ?? neutralFolder, log);
    const plans = settings.get<string[]>("plans", []);
    const client = this.createClient(server, { trusted, plans, richClient: true });
    this.session = { client, server };
    try {
      await client.start();
    } catch (error) {
      notify(
        "error",
        `"${found.command} lsp" did not start (${messageOf(error)}). ` +
          "Its output may say why; planrun.path chooses another executable.",
        [{ title: "Show Output", run: () => log.show() }, OPEN_SETTING],
      );
    }
  }

  private createClient(
    server: ServerProcess,
    initializationOptions: InitializationOptions,
  ): lsp.LanguageClient {
    const { log, middleware, onState, onAsk } = this.options;
    const client = new lsp.LanguageClient("planrun", "planrun", () => server.start(), {
      documentSelector: [{ scheme: "file", language: "markdown" }],
      initializationOptions,
      middleware,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
    });
    client.onNotification(STATE_NOTIFICATION, (state: StateParams) => onState(state.plans));
    client.onRequest(ASK_REQUEST, onAsk);
    // The client's own handler would leave links in the message live.
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      if (type === lsp.MessageType.Error) notify("error", message);
      else notify(type === lsp.MessageType.Warning ? "warning" : "info", message);
    });
    // With no server, nothing vouches for the last state: a run must not go on looking alive.
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Stopped) onState([]);
    });
    return client;
  }

  private async close(): Promise<void> {
    if (!this.session) return;
    const { client, server } = this.session;
    this.session = undefined;
    try {
      await client.dispose();
    } catch (error) {
      this.options.log.warn(`The server did not shut down in order: ${messageOf(error)}`);
    }
    await server.end();
  }
}
