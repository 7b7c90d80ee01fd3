// The server's own requests. docs/editors.md describes them.
import { type Location, NotificationType, RequestType, type WorkspaceEdit } from 'vscode-languageclient/node';

/** Any file or folder of a workspace folder. Without one, the server takes the first folder. */
export interface Target {
  uri?: string;
}

export interface Status {
  harness: string;
  /** An older server has none. */
  title?: string;
  overBudget: boolean;
  text: string;
  detail: string;
  /** Where the configuration is broken. */
  error?: Location | null;
  /** What reading the target brings in, if it is a source file. */
  read?: { overBudget: boolean; text: string; detail: string } | null;
}

export type GroupBy = 'phase' | 'area';

export interface Group {
  label: string;
  description: string;
  items: Artifact[];
}

export interface Artifact {
  label: string;
  description: string;
  tooltip: string;
  kind: string;
  uri: string;
}

export const changed = new NotificationType<object>('exposure/changed');
export const status = new RequestType<Target, Status, void>('exposure/status');
export const page = new RequestType<Target, { html: string }, void>('exposure/page');
export const tree = new RequestType<Target & { groupBy: GroupBy }, { groups: Group[] }, void>('exposure/tree');
export const accept = new RequestType<{ reason: string }, { edit: WorkspaceEdit; uri: string }, void>(
  'exposure/accept',
);

export const texts = {
  summary: new RequestType<Target, { text: string }, void>('exposure/summary'),
  show: new RequestType<Target, { text: string }, void>('exposure/show'),
  why: new RequestType<Target, { text: string }, void>('exposure/why'),
};
