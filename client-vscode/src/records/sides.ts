/** The documents that are the sides of a diff. Their URIs say all about them, so they outlast a reload. */

import * as vscode from "vscode";
import type { Compared, DiffSpot } from "../protocol";

/** package.json activates on it too, or a diff that a reload brings back would have no files. */
export const SCHEME = "planrun-change";

/** It names what it was opened for, so an old tab cannot approve, or comment on, a newer diff. */
export interface SideAddress extends Pick<DiffSpot, "path" | "side"> {
  uri: string;
  subject: string | null;
  compared: Compared | null;
  blob?: string;
  /** The digest of a text that is not in git. */
  text?: string;
}

export function uriOfSide(address: SideAddress): vscode.Uri {
  const rooted = `/${address.path.replace(/^\/+/, "")}`;
  return vscode.Uri.from({ scheme: SCHEME, path: rooted, query: JSON.stringify(address) });
}

export function addressOf(uri: vscode.Uri): SideAddress | undefined {
  return uri.scheme === SCHEME ? (JSON.parse(uri.query) as SideAddress) : undefined;
}

export function addressInFront(): SideAddress | undefined {
  return sidesOf(vscode.window.tabGroups.activeTabGroup.activeTab).map(addressOf).find(Boolean);
}

function sidesOf(tab: vscode.Tab | undefined): vscode.Uri[] {
  if (tab?.input instanceof vscode.TabInputTextDiff) return [tab.input.modified];
  // The Comments view opens a side by itself.
  if (tab?.input instanceof vscode.TabInputText) return [tab.input.uri];
  // The tab of several files has no published type yet.
  const input = tab?.input as { textDiffs?: vscode.TabInputTextDiff[] } | undefined;
  return input?.textDiffs?.map(({ modified }) => modified) ?? [];
}
