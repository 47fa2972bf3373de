import { execFile } from "node:child_process";
import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { remediesFor } from "../actions/remedies";
import type { Connection } from "../server/connection";
import { ServerDown } from "../server/failures";
import { messageOf } from "../text";
import { notify } from "../view/notify";
import { besideWalkthrough, completeStep, showWalkthrough } from "./walkthrough";

/** The walkthrough, and the demo that it begins with. */
export function registerDemo(
  context: vscode.ExtensionContext,
  connection: Connection,
): vscode.Disposable {
  async function openDemo(): Promise<void> {
    const place = await besideWalkthrough();
    const planrun = await connection.executable();
    if (planrun === undefined) throw new ServerDown();
    const demos = join(context.globalStorageUri.fsPath, "demos");
    await mkdir(demos, { recursive: true });
    const folder = join(await mkdtemp(join(demos, "demo-")), "greeter");
    await promisify(execFile)(planrun, ["demo", "--no-run", folder], { cwd: demos });
    // A run needs only the file, so the user keeps their window and its folder.
    await vscode.window.showTextDocument(vscode.Uri.file(join(folder, "PLAN.md")), place);
    completeStep("demo");
  }

  return vscode.Disposable.from(
    vscode.commands.registerCommand("planrun.openDemo", () =>
      openDemo().catch((error: unknown) => {
        notify("error", `The demo could not be made: ${messageOf(error)}`, remediesFor(error));
      }),
    ),
    vscode.commands.registerCommand("planrun.getStarted", () =>
      showWalkthrough(context.extension.id),
    ),
  );
}
