import type { PageRequest } from "../src/panel/messages";

declare function acquireVsCodeApi(): {
  postMessage(request: PageRequest): void;
  setState(state: { file: string }): void;
};

export const host = acquireVsCodeApi();
