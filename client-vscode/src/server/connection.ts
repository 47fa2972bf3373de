import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import type { SendCommand, SendRequest } from "../messages";
import { isDirty } from "../plan/disk";
import type { ClientNotifications, ServerNotifications, ServerRequests } from "../protocol";
import { Queue } from "../queue";
import { type ServerState, emptyState } from "../store";
import { messageOf } from "../text";
import { notify } from "../view/notify";
import { ServerProcess } from "./process";
import {
  OPEN_SETTING,
  reportNoServer,
  restartAfterCrashes,
  ServerDown,
  SHOW_OUTPUT,
  withdrawNoServer,
} from "./failures";

type RequestHandler<Method extends keyof ServerRequests> = (
  params: ServerRequests[Method]["params"],
  token: vscode.CancellationToken,
) => Promise<ServerRequests[Method]["result"]>;

export interface ConnectionOptions {
  log: vscode.LogOutputChannel;
  /** Where the server starts when there is no trusted workspace folder. */
  neutralFolder: string;
  middleware: lsp.Middleware;
  /** Gives the executable, or tells the user why there is none. */
  locate: (trustedFolder: string | undefined) => Promise<string | undefined>;
  subscriptions: () => string[];
  onUpdate: (update: Partial<ServerState>) => void;
  onAsk: RequestHandler<"planrun/ask">;
}

/**
 * Lenses come from `planrun/state`. There are no inlay hints: one that makes its line wrap, as
 * Markdown does by default, has the lenses below it drawn over the text.
 */
const UNUSED_FEATURES: string[] = [lsp.CodeLensRequest.method, lsp.InlayHintRequest.method];

class Client extends lsp.LanguageClient {
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const isUnused = "registrationType" in feature && UNUSED_FEATURES.includes(feature.registrationType.method);
    if (!isUnused) super.registerFeature(feature);
  }
}

/** Starts and stops the server, one at a time. Every message passes through here, with its type. */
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
      withdrawNoServer();
      await this.close();
      this.options.onUpdate(emptyState("starting"));
      if (!(await this.open())) this.options.onUpdate(emptyState("down"));
    });
  }

  stop(): Promise<void> {
    return this.transitions.add(() => this.close());
  }

  /** Waits for a start or an install that is under way. */
  executable(): Promise<string | undefined> {
    return this.transitions.add(() => Promise.resolve(this.session?.server.command));
  }

  readonly request: SendRequest = (method, params) => this.send(method, params);

  readonly executeCommand: SendCommand = (command, argument) =>
    this.send(lsp.ExecuteCommandRequest.method, { command, arguments: [argument] });

  sendSubscriptions(): void {
    this.sendNotification("planrun/follow", { uris: this.options.subscriptions() });
  }

  dispose(): void {
    this.markdownFiles.dispose();
    this.located.dispose();
  }

  private async send<Result>(method: string, params: object): Promise<Result> {
    // A click straight after granting trust is meant for the server that is still starting.
    const client = await this.transitions.add(() => Promise.resolve(this.session?.client));
    if (!client || (client.state !== lsp.State.Running && client.state !== lsp.State.Starting)) {
      throw new ServerDown();
    }
    return client.sendRequest<Result>(method, params);
  }

  sendNotification<Method extends keyof ClientNotifications>(
    method: Method,
    params: ClientNotifications[Method]["params"],
  ): void {
    const client = this.session?.client;
    if (client?.state !== lsp.State.Running) return;
    client
      .sendNotification(method, params)
      .catch((error: unknown) => this.options.log.warn(messageOf(error)));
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
      reportNoServer(
        `"${command} lsp" did not start (${messageOf(error)}). ` +
          "Its output may say why; planrun.path chooses another executable.",
        [SHOW_OUTPUT, OPEN_SETTING],
      );
      return false;
    }
  }

  private createClient(server: ServerProcess): lsp.LanguageClient {
    const { log, middleware, onUpdate, onAsk } = this.options;
    const plans = vscode.workspace.getConfiguration("planrun").get<string[]>("plans", []);
    const client = new Client("planrun", "planrun", () => server.start(), {
      documentSelector: [{ scheme: "file", language: "markdown" }],
      initializationOptions: { trusted: vscode.workspace.isTrusted, plans, richClient: true },
      synchronize: { fileEvents: this.markdownFiles },
      errorHandler: restartAfterCrashes(),
      middleware,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
    });
    listen(client, {
      "planrun/state": ({ plans }) => onUpdate({ plans }),
      "planrun/overview": (overview) => onUpdate({ overview }),
      "planrun/board": (board) => onUpdate({ board }),
    });
    answer(client, { "planrun/ask": onAsk });
    // The client's own handler would leave links in the message live.
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      if (type === lsp.MessageType.Error) notify("error", message);
      else notify(type === lsp.MessageType.Warning ? "warning" : "info", message);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        onUpdate({ server: "up" });
        this.sendSubscriptions();
      } else {
        onUpdate(emptyState(newState === lsp.State.Starting ? "starting" : "down"));
      }
    });
    return client;
  }

  private async close(): Promise<void> {
    if (!this.session) return;
    const { client, server } = this.session;
    this.session = undefined;
    try {
      await closeSavedFiles(client);
      await client.dispose();
    } catch (error) {
      this.options.log.warn(`The server did not shut down in order: ${messageOf(error)}`);
    }
    await server.end();
  }
}

/** The server keeps a plan's size as it is for a window that leaves it unsaved. These were not. */
async function closeSavedFiles(client: lsp.LanguageClient): Promise<void> {
  if (!client.isRunning()) return;
  for (const document of vscode.workspace.textDocuments) {
    if (document.languageId !== "markdown" || isDirty(document)) continue;
    const params = client.code2ProtocolConverter.asCloseTextDocumentParams(document);
    await client.sendNotification(lsp.DidCloseTextDocumentNotification.type, params);
  }
}

/** Takes a handler for every notification, so that a new one cannot be forgotten. */
function listen(
  client: lsp.LanguageClient,
  handlers: {
    [M in keyof ServerNotifications]: (params: ServerNotifications[M]["params"]) => void;
  },
): void {
  for (const [method, handler] of Object.entries(handlers)) client.onNotification(method, handler);
}

function answer(
  client: lsp.LanguageClient,
  handlers: { [M in keyof ServerRequests]: RequestHandler<M> },
): void {
  for (const [method, handler] of Object.entries(handlers)) client.onRequest(method, handler);
}
