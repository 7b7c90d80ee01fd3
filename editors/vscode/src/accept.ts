import * as vscode from 'vscode';
import { messageOf, showError } from './errors';
import * as protocol from './protocol';
import type { Server } from './server';

/** The command behind the Accept quick fix. The protocol has no way for a server to ask for text. */
export function registerAccept(server: Server): vscode.Disposable {
  return vscode.commands.registerCommand('exposure.accept', async (finding: object) => {
    const reason = await vscode.window.showInputBox({
      title: 'Accept this finding',
      prompt: 'Why is it acceptable? The reason is kept in the configuration.',
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : 'A reason is required.'),
    });
    if (reason === undefined) return;
    try {
      await accept(server, finding, reason.trim());
    } catch (error) {
      void showError(`Exposure could not accept the finding: ${messageOf(error)}`);
    }
  });
}

async function accept(server: Server, finding: object, reason: string): Promise<void> {
  const client = await server.connection();
  const answer = await client.sendRequest(protocol.accept, { ...finding, reason });
  const uri = vscode.Uri.parse(answer.uri);
  const wasDirty = vscode.workspace.textDocuments.some((open) => open.isDirty && `${open.uri}` === `${uri}`);

  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(answer.edit);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error('the edit could not be applied.');

  // The command line reads the disk, so save; but the user's own unsaved changes are theirs to save.
  const document = await vscode.workspace.openTextDocument(uri);
  if (!wasDirty) await document.save();
  if (document.isDirty) await vscode.window.showTextDocument(document);
  else vscode.window.setStatusBarMessage(`Accepted in ${vscode.workspace.asRelativePath(uri)}`, 5000);
}
