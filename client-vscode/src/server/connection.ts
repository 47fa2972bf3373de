import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import {
  type Board,
  BOARD_NOTIFICATION,
  FOLLOW_NOTIFICATION,
  type Overview,
  OVERVIEW_NOTIFICATION,
} from "../listing";
import {
  ASK_REQUEST,
  type AskParams,
  type AskResult,
  STATE_NOTIFICATION,
  type StateParams,
} from "../protocol";
import { Queue } from "../queue";
import { type Known, nothingKnown } from "../store";
import { messageOf } from "../text";
import { notify } from "../view/notify";
import { ServerProcess } from "./process";
import { OPEN_SETTING, restartAfterCrashes, ServerDown, SHOW_OUTPUT } from "./trouble";

export interface ConnectionOptions {
  log: vscode.LogOutputChannel;
  /** Where the server starts when there is no trusted workspace folder. */
  neutralFolder: string;
  middleware: lsp.Middleware;
  /** Gives the executable, or tells the user why there is none. */
  locate: (trustedFolder: string | undefined) => Promise<string | undefined>;
  followed: () => string[];
  onNews: (news: Partial<Known>) => void;
  onAsk: (params: AskParams, token: vscode.CancellationToken) => Promise<AskResult>;
}

/** The life of the language client: at most one server at a time. */
export class Connection implements vscode.Disposable {
  private session: { client: lsp.LanguageClient; server: ServerProcess } | undefined;
  // Granting trust also changes the restricted settings, so two restarts can arrive together.
  private readonly transitions = new Queue();
  private readonly markdownFiles = vscode.workspace.createFileSystemWatcher("**/*.md");
  private readonly located = new vscode.EventEmitter<void>();
  readonly onDidLocate = this.located.event;

  constructor(private readonly options: ConnectionOptions) {}

  restart(): Promise<void> {
    return this.transitions.add(async () => {
      await this.close();
      this.options.onNews(nothingKnown("starting"));
      if (!(await this.open())) this.options.onNews(nothingKnown("down"));
    });
  }

  stop(): Promise<void> {
    return this.transitions.add(() => this.close());
  }

  /** Waits for a start or an install that is under way. */
  executable(): Promise<string | undefined> {
    return this.transitions.add(() => Promise.resolve(this.session?.server.command));
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    // A click straight after granting trust is meant for the server that is still starting.
    const client = await this.transitions.add(() => Promise.resolve(this.session?.client));
    if (!client || (client.state !== lsp.State.Running && client.state !== lsp.State.Starting)) {
      throw new ServerDown();
    }
    return client.sendRequest<Result>(method, params);
  }

  sayWhatIsFollowed(): void {
    const client = this.session?.client;
    if (client?.state !== lsp.State.Running) return;
    client
      .sendNotification(FOLLOW_NOTIFICATION, { uris: this.options.followed() })
      .catch((error: unknown) => this.options.log.warn(messageOf(error)));
  }

  dispose(): void {
    this.markdownFiles.dispose();
    this.located.dispose();
  }

  private async open(): Promise<boolean> {
    const { log, neutralFolder, locate } = this.options;
    const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file");
    const trustedFolder = vscode.workspace.isTrusted ? folder?.uri.fsPath : undefined;
    const command = await locate(trustedFolder);
    if (command === undefined) return false;

    const server = new ServerProcess(command, trustedFolder ?? neutralFolder, log);
    const client = this.createClient(server);
    this.session = { client, server };
    this.located.fire();
    try {
      await client.start();
      return true;
    } catch (error) {
      notify(
        "error",
        `"${command} lsp" did not start (${messageOf(error)}). ` +
          "Its output may say why; planrun.path chooses another executable.",
        [SHOW_OUTPUT, OPEN_SETTING],
      );
      return false;
    }
  }

  private createClient(server: ServerProcess): lsp.LanguageClient {
    const { log, middleware, onNews, onAsk } = this.options;
    const plans = vscode.workspace.getConfiguration("planrun").get<string[]>("plans", []);
    const client = new lsp.LanguageClient("planrun", "planrun", () => server.start(), {
      documentSelector: [{ scheme: "file", language: "markdown" }],
      initializationOptions: { trusted: vscode.workspace.isTrusted, plans, richClient: true },
      synchronize: { fileEvents: this.markdownFiles },
      errorHandler: restartAfterCrashes(),
      middleware,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
    });
    client.onNotification(STATE_NOTIFICATION, (state: StateParams) => onNews(state));
    client.onNotification(OVERVIEW_NOTIFICATION, (overview: Overview) => onNews({ overview }));
    client.onNotification(BOARD_NOTIFICATION, (board: Board) => onNews({ board }));
    client.onRequest(ASK_REQUEST, onAsk);
    // The client's own handler would leave links in the message live.
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      if (type === lsp.MessageType.Error) notify("error", message);
      else notify(type === lsp.MessageType.Warning ? "warning" : "info", message);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        onNews({ server: "up" });
        this.sayWhatIsFollowed();
      } else {
        onNews(nothingKnown(newState === lsp.State.Starting ? "starting" : "down"));
      }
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
