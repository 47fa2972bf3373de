import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { LogOutputChannel } from "vscode";
import type { StreamInfo } from "vscode-languageclient/node";

const EXIT_GRACE_MS = 2000;

/**
 * The `planrun lsp` process. The language client is given only its streams: when it owns a process
 * that is slow to exit it kills every descendant, and a run's controller may be one.
 */
export class ServerProcess {
  private child: ChildProcess | undefined;

  constructor(
    readonly command: string,
    private readonly cwd: string,
    private readonly log: LogOutputChannel,
  ) {}

  async start(): Promise<StreamInfo> {
    await this.end();
    const child = spawn(this.command, ["lsp"], { cwd: this.cwd });
    await once(child, "spawn");
    this.child = child;
    createInterface({ input: child.stderr }).on("line", (line) => this.log.info(line));
    child.on("exit", (code, signal) => this.log.info(`The server exited (${signal ?? code ?? 0}).`));
    return { reader: child.stdout, writer: child.stdin };
  }

  /** Resolves once it is gone, so that its claims on open plans are free for the next server. */
  async end(): Promise<void> {
    const child = this.child;
    this.child = undefined;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    const timer = setTimeout(() => child.kill("SIGKILL"), EXIT_GRACE_MS);
    await once(child, "exit");
    clearTimeout(timer);
  }
}
