import * as vscode from 'vscode';
import { messageOf } from './errors';
import * as protocol from './protocol';
import type { Refresh } from './refresh';
import type { Server } from './server';

/** The status bar item: start tokens against the budget. */
export function registerStatus(server: Server, refresh: Refresh): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  item.name = 'Exposure';

  async function update(): Promise<void> {
    if (!server.isAwake || !vscode.workspace.workspaceFolders?.length) return item.hide();
    try {
      const client = await server.connection();
      const status = await client.sendRequest(protocol.status, refresh.target);
      item.text = `$(layers) ${status.title ?? status.harness}: ${status.text}`;
      item.tooltip = status.detail;
      item.command = 'exposure.report';
      item.backgroundColor = status.overBudget ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    } catch (error) {
      item.text = '$(error) Exposure';
      item.tooltip = `${messageOf(error)}\nClick to restart it.`;
      item.command = 'exposure.restart';
      item.backgroundColor = new vscode.ThemeColor('statusBarItem.errorBackground');
    }
    item.show();
  }

  return vscode.Disposable.from(item, refresh.event(update));
}
