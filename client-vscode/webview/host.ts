import type { Wish } from "../src/panel/messages";

declare function acquireVsCodeApi(): {
  postMessage(wish: Wish): void;
  setState(state: { file: string }): void;
};

export const host = acquireVsCodeApi();
