import * as vscode from 'vscode';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A message may quote the repository, and notifications would turn its `[text](command:…)` into a link. */
export function showError(message: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showErrorMessage(message.replaceAll('](', '] ('), ...buttons);
}
