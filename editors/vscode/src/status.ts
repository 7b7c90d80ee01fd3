import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient/node';
import type { Client } from './client';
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
      // A backslash keeps `$(…)` in a name from becoming an icon.
      const folder = refresh.name ? `${refresh.name.replaceAll('$(', '\\$(')} · ` : '';
      item.text = `$(layers) ${folder}${status.title ?? status.harness}: ${status.text}`;
      item.tooltip = status.detail;
      item.command = status.error ? opening(client, status.error) : 'exposure.report';
      item.backgroundColor = background(status);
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

function opening(client: Client, { uri, range }: Location): vscode.Command {
  const selection = client.protocol2CodeConverter.asRange(range);
  return { title: 'Show the Error', command: 'vscode.open', arguments: [vscode.Uri.parse(uri), { selection }] };
}

function background({ error, overBudget }: protocol.Status): vscode.ThemeColor | undefined {
  if (error) return new vscode.ThemeColor('statusBarItem.errorBackground');
  return overBudget ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
}
