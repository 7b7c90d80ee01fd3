import * as vscode from 'vscode';
import { CreateFile, RenameFile, TextDocumentEdit, type WorkspaceEdit } from 'vscode-languageclient/node';

export interface Move {
  from: string;
  to: string;
}

/** What an edit of the server does to which files. All are paths of `file:` URIs. */
export interface Plan {
  moves: Move[];
  created: string[];
  /** Under each name that they have before and after the moves. */
  edited: string[];
}

export function moveOf(file: { oldUri: string | vscode.Uri; newUri: string | vscode.Uri }): Move {
  return { from: pathOf(file.oldUri), to: pathOf(file.newUri) };
}

/** `others` are moves that the editor makes along with the edit. */
export function planOf(edit: WorkspaceEdit, others: Move[] = []): Plan {
  const changes = edit.documentChanges ?? [];
  const moves = [...changes.filter(RenameFile.is).map(moveOf), ...others];
  const texts = changes.filter(TextDocumentEdit.is).map((change) => change.textDocument.uri);
  const edited = [...texts, ...Object.keys(edit.changes ?? {})].map(pathOf);
  const aliases = edited.flatMap((path) =>
    moves.flatMap(({ from, to }) => [...rebased(path, from, to), ...rebased(path, to, from)]),
  );
  const created = changes.filter(CreateFile.is).map((change) => pathOf(change.uri));
  return { moves, created, edited: [...edited, ...aliases] };
}

export function hasMove(plan: Plan, { from, to }: Move): boolean {
  return plan.moves.some((move) => move.from === from && move.to === to);
}

/** One spelling for each file, whatever the case of its drive letter. */
export function pathOf(uri: string | vscode.Uri): string {
  return vscode.Uri.parse(vscode.Uri.parse(uri.toString()).toString()).path;
}

function rebased(path: string, from: string, to: string): string[] {
  return `${path}/`.startsWith(`${from}/`) ? [to + path.slice(from.length)] : [];
}
