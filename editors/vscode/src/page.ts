import * as vscode from 'vscode';
import { ErrorCodes, ResponseError } from 'vscode-languageclient/node';
import { SERVED } from './client';
import { messageOf, showError } from './errors';
import * as protocol from './protocol';
import type { Refresh } from './refresh';
import type { Server } from './server';

const OPEN_LINK = 'exposure.openLink';
/** The server escapes quotes in a repository's text, so only its own links fit. */
const FILE_LINK = /href="(file:[^"#]*)#L(\d+)"/g;

/** The HTML report. It runs no script, and its links can run only one command, which opens a file that it names. */
export function registerPage(server: Server, refresh: Refresh): vscode.Disposable {
  let panel: vscode.WebviewPanel | undefined;
  let target: protocol.Target = {};
  /** The workspace folder that the other views showed when the page was made. */
  let folder: string | undefined;
  let links: vscode.Location[] = [];

  async function ask(): Promise<string> {
    const client = await server.connection();
    return (await client.sendRequest(protocol.page, target)).html;
  }

  function fill(html: string): void {
    if (!panel) return;
    links = [];
    panel.webview.html = html.replace(FILE_LINK, (_, uri: string, line: string) => {
      links.push(new vscode.Location(vscode.Uri.parse(uri), new vscode.Position(Number(line) - 1, 0)));
      // By its number, since VS Code decodes a command's arguments twice.
      return `href="command:${OPEN_LINK}?${links.length - 1}"`;
    });
  }

  function reveal(): void {
    const viewColumn = vscode.window.visibleTextEditors.length ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    if (!panel) {
      const options = { enableCommandUris: [OPEN_LINK], enableFindWidget: true, retainContextWhenHidden: true };
      panel = vscode.window.createWebviewPanel(
        'exposure.page',
        'Exposure Report',
        { viewColumn, preserveFocus: true },
        { ...options, localResourceRoots: [] },
      );
      panel.onDidDispose(() => {
        panel = undefined;
      });
    }
    panel.reveal(undefined, true);
  }

  async function show(subject?: unknown): Promise<void> {
    target = typeof subject === 'string' ? { uri: subject } : refresh.target;
    folder = refresh.target.uri;
    try {
      const progress = { location: vscode.ProgressLocation.Window, title: 'Making the report' };
      const html = await vscode.window.withProgress(progress, ask);
      reveal();
      fill(html);
    } catch (error) {
      // An older server has only the text.
      const isOlder = error instanceof ResponseError && error.code === ErrorCodes.MethodNotFound;
      void (isOlder ? vscode.commands.executeCommand('exposure.summary') : showError(messageOf(error)));
    }
  }

  async function openLink(number: number): Promise<void> {
    const link = links[number];
    if (!link) return;
    // The page stays in sight.
    const viewColumn = panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(link.uri, { viewColumn, selection: link.range });
  }

  /** Not on each key: the page tries every move, and reads the history. If it fails, the status bar says why. */
  const renew = coalesced(async () => {
    if (panel?.visible) await ask().then(fill, () => {});
  });

  function followFolder(): void {
    if (!panel?.visible || refresh.target.uri === folder) return;
    target = refresh.target;
    folder = target.uri;
    renew();
  }

  return vscode.Disposable.from(
    { dispose: () => panel?.dispose() },
    vscode.commands.registerCommand('exposure.report', show),
    vscode.commands.registerCommand(OPEN_LINK, openLink),
    vscode.workspace.onDidSaveTextDocument((saved) => vscode.languages.match(SERVED, saved) && renew()),
    refresh.event(followFolder),
  );
}

/** However many calls come during a run, one more run follows it. A refactoring saves many files at once. */
function coalesced(run: () => Promise<void>): () => void {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return;
    isQueued = true;
    last = last.then(() => {
      isQueued = false;
      return run();
    });
  };
}
