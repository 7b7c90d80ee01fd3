import * as vscode from 'vscode';
import { registerAccept } from './accept';
import { PATH_SETTING } from './binary';
import { registerInventory } from './inventory';
import { registerPage } from './page';
import { registerRead } from './read';
import { Refactorings } from './refactorings';
import { Refresh } from './refresh';
import { registerReports } from './reports';
import { Server } from './server';
import { switchSetting } from './settings';
import { watchForSigns } from './signs';
import { registerStatus } from './status';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Exposure', { log: true });
  const refresh = new Refresh();
  const refactorings = new Refactorings();
  const server = new Server(context.extensionPath, log, refactorings.middleware, () => refresh.schedule());
  running = server;
  const signs = watchForSigns(context.extension, () => {
    signs.dispose();
    server.wake();
  });

  context.subscriptions.push(
    log,
    refresh,
    refactorings,
    signs,
    registerStatus(server, refresh),
    registerRead(server, refresh),
    registerInventory(server, refresh, context.workspaceState),
    registerPage(server, refresh),
    registerReports(server, refresh),
    registerAccept(server),
    vscode.commands.registerCommand('exposure.switchHarness', () => switchSetting(context.extension, 'harness')),
    vscode.commands.registerCommand('exposure.switchModel', () => switchSetting(context.extension, 'model')),
    vscode.commands.registerCommand('exposure.restart', () => server.restart()),
    vscode.commands.registerCommand('exposure.showLog', () => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.isAwake && server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (server.isAwake && change.affectsConfiguration(PATH_SETTING)) void server.restart();
    }),
  );
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
