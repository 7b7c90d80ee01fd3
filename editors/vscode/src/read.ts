import * as vscode from 'vscode';
import * as protocol from './protocol';
import type { Refresh } from './refresh';
import type { Server } from './server';

/** The status bar item of a source file: what reading it brings into the session. */
export function registerRead(server: Server, refresh: Refresh): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('read', vscode.StatusBarAlignment.Left, -1);
  item.name = 'Exposure: First Read';
  item.command = 'exposure.why';

  async function ask(file: vscode.Uri | undefined): Promise<protocol.Status['read']> {
    if (!server.isAwake || file?.scheme !== 'file') return undefined;
    const client = await server.connection();
    return (await client.sendRequest(protocol.status, { uri: file.toString() })).read;
  }

  async function update(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    // The other item says why the server does not answer.
    const read = await ask(editor?.document.uri).catch(() => undefined);
    if (editor !== vscode.window.activeTextEditor) return;
    if (!read?.text) return item.hide();
    item.text = read.text;
    item.tooltip = read.detail;
    item.backgroundColor = read.overBudget ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  }

  return vscode.Disposable.from(item, refresh.event(update), vscode.window.onDidChangeActiveTextEditor(update));
}
