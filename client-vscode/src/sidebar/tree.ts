import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { buttonOf } from "../actions/lookup";
import { THEME_COLOURS } from "../appearance";
import { paced, windowCaughtUp, windowWaited } from "../pace";
import { reveal } from "../plan/documents";
import { escapeMarkdown } from "../text";
import type { StableCommands } from "../view/stableCommands";
import type { Row } from "./rows";

const MOST_BUTTONS = 3;
/** VS Code puts a redraw off for as long as changes keep coming within 200 ms of each other. */
const BETWEEN_DRAWS_MS = 220;

export const BUTTON_VERBS = [
  ...["approve", "confirm", "reject", "answer", "amend", "retry", "run"],
  ...["resume", "pause", "land", "report", "diff", "log"],
  ...["reply", "open", "submit", "handBack", "send", "browse"],
];

/** Redraws only the rows that changed, so that a busy run does not take a hover away. */
export class RowTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private roots: Row[] = [];
  /** The rows of the last drawing, while the window may still show them. */
  private outgoing: Row[] = [];
  private requests = 0;
  private requestsSettled = 0;
  /** Whether VS Code has yet to fetch the list anew. It can miss a change that comes as it starts. */
  private rootsOwed = false;
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly redraw = paced(() => this.draw());
  readonly view: vscode.TreeView<Row>;

  constructor(
    id: string,
    private readonly rowsNow: () => Row[],
    private readonly stable: StableCommands,
    private readonly onOpened?: (row: Row) => void,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.view.onDidChangeVisibility(this.redraw);
  }

  /** The rows that a click may have been meant for, if it came while they were being drawn. */
  get inFlux(): Row[] {
    return this.outgoing;
  }

  getChildren(row?: Row): Row[] {
    this.requests++;
    if (!row) [this.roots, this.rootsOwed] = [this.rowsNow(), false];
    else this.onOpened?.(row);
    return row ? (row.children ?? []) : this.roots;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(row.label, row.expanded ? Expanded : Collapsed);
    if (!row.children) item.collapsibleState = None;
    const paragraphs = row.tooltip.filter(Boolean).map(escapeMarkdown);
    const spoken = [row.label, row.description].filter(Boolean).join(", ");
    item.id = row.id;
    item.description = row.description;
    item.tooltip = new vscode.MarkdownString(paragraphs.join("\n\n"));
    item.accessibilityInformation = { label: spoken };
    item.iconPath =
      row.icon &&
      new vscode.ThemeIcon(row.icon.codicon, new vscode.ThemeColor(THEME_COLOURS[row.icon.colour]));
    item.contextValue = buttonsOf(row).join(" ");
    item.command = row.opens && {
      title: "Open",
      command: this.stable.commandFor("open", row.opens, ({ uri, line }) => reveal(uri, line)),
    };
    return item;
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  private async draw(): Promise<void> {
    await this.fetched();
    const [before, rows] = [flattened(this.roots), this.rowsNow()];
    const isSameList = !this.rootsOwed && sameIds(this.roots, rows);
    const changed = isSameList ? updateInPlace(this.roots, rows) : undefined;
    if (changed?.length === 0) return;
    [this.outgoing, this.rootsOwed] = [before, !changed];
    this.changed.fire(changed);
    await Promise.all([setTimeout(BETWEEN_DRAWS_MS), windowCaughtUp().then(() => this.fetched())]);
    this.outgoing = [];
    if (this.rootsOwed && this.view.visible) this.redraw();
  }

  /** VS Code fetches a redraw level by level, and a change that comes meanwhile starts it over. */
  private async fetched(): Promise<void> {
    while (this.requestsSettled !== this.requests) {
      this.requestsSettled = this.requests;
      await windowWaited(0);
    }
  }
}

/** package.json has a button for each of these words. Any other action is under `more`. */
export function buttonsOf({ actions, file }: Row): string[] {
  const main = actions.filter((each) => !("main" in each) || each.main);
  const verbs = new Set(main.map((each) => buttonOf(each, actions)));
  const own = file ? ["panel"] : [];
  const buttons = [...verbs].filter((verb) => BUTTON_VERBS.includes(verb));
  const shown = buttons.slice(0, file ? 1 : MOST_BUTTONS);
  return [...shown, ...own, ...(file || actions.length > shown.length ? ["more"] : [])];
}

/** Copies, since the rows themselves are updated in place. */
function flattened(rows: Row[] = []): Row[] {
  return rows.flatMap((row) => [{ ...row }, ...flattened(row.children)]);
}

function sameIds(old: Row[] = [], fresh: Row[] = []): boolean {
  return old.length === fresh.length && old.every((row, index) => row.id === fresh[index]?.id);
}

/** VS Code knows a row by the object that it was given, so that object is kept. */
function updateInPlace(old: Row[], fresh: Row[]): Row[] {
  const ownFields = (row: Row) => JSON.stringify({ ...row, children: undefined });
  return old.flatMap((row, index) => {
    const update = fresh[index] ?? row;
    if (!sameIds(row.children, update.children)) return [Object.assign(row, update)];
    const below = updateInPlace(row.children ?? [], update.children ?? []);
    if (ownFields(row) === ownFields(update)) return below;
    return [Object.assign(row, update, { children: row.children })];
  });
}
