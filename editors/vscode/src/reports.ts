import * as vscode from 'vscode';
import { messageOf } from './errors';
import * as protocol from './protocol';
import type { Refresh } from './refresh';
import type { Server } from './server';

const SCHEME = 'exposure';

/** Kept in the document's URI, so that a restored tab can ask again. Without a `uri`, it follows the editor. */
interface Query extends protocol.Target {
  text: keyof typeof protocol.texts;
}

/** The server's texts as read-only documents that follow edits. */
export function registerReports(server: Server, refresh: Refresh): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();

  async function provideTextDocumentContent(document: vscode.Uri): Promise<string> {
    try {
      const { text, uri }: Query = JSON.parse(document.query);
      const client = await server.connection();
      const heading = !uri && refresh.name ? `==> workspace folder ${refresh.name} <==\n` : '';
      return heading + (await client.sendRequest(protocol.texts[text], uri ? { uri } : refresh.target)).text;
    } catch (error) {
      return messageOf(error);
    }
  }

  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
    refresh.event(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
    }),
    vscode.commands.registerCommand('exposure.summary', () => open('Session report', { text: 'summary' })),
    vscode.commands.registerCommand('exposure.show', () => open('Start text', { text: 'show' })),
    vscode.commands.registerCommand('exposure.why', openWhy),
  );
}

async function openWhy(subject?: unknown): Promise<void> {
  const uri = uriOf(subject) ?? vscode.window.activeTextEditor?.document.uri.toString();
  if (!uri?.startsWith('file:')) {
    void vscode.window.showInformationMessage('Open a file to ask why it loads.');
    return;
  }
  const name = vscode.Uri.parse(uri).path.split('/').pop();
  await open(`Why ${name} loads`, { text: 'why', uri });
}

/** A code lens passes a URI as a string, and the inventory passes its artifact. */
function uriOf(subject: unknown): string | undefined {
  return typeof subject === 'string' ? subject : (subject as protocol.Target | undefined)?.uri;
}

async function open(title: string, query: Query): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: title, query: JSON.stringify(query) });
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.languages.setTextDocumentLanguage(document, 'exposure-report');
  // Beside the file, which keeps the focus, so that it can be watched while typing; other reports reuse that column.
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.scheme === SCHEME);
  const hasFile = vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
  await vscode.window.showTextDocument(document, {
    viewColumn: shown?.viewColumn ?? (hasFile ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active),
    preserveFocus: true,
  });
}
