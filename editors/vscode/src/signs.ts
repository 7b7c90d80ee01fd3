import * as vscode from 'vscode';

const EVENT = 'workspaceContains:';

/**
 * Calls `onSign` whenever the window turns out to hold instructions. The extension is active in every window, so
 * that it sees a folder's first one, and activation alone says nothing.
 */
export function watchForSigns(extension: vscode.Extension<unknown>, onSign: () => void): vscode.Disposable {
  const events: string[] = extension.packageJSON.activationEvents;
  const signs = events.filter((event) => event.startsWith(EVENT)).map((event) => event.slice(EVENT.length));
  const globs = signs.filter((sign) => sign.includes('*'));
  const names = signs.filter((sign) => !sign.includes('*'));
  const searches = new vscode.CancellationTokenSource();

  function search(folders: readonly vscode.WorkspaceFolder[]): void {
    for (const folder of folders) {
      for (const name of names) vscode.workspace.fs.stat(vscode.Uri.joinPath(folder.uri, name)).then(onSign, ignore);
      for (const glob of globs) {
        vscode.workspace
          .findFiles(new vscode.RelativePattern(folder, glob), '**/node_modules/**', 1, searches.token)
          .then((files) => files.length && onSign(), ignore);
      }
    }
  }

  function onDocument(document: vscode.TextDocument): void {
    if (globs.some((pattern) => vscode.languages.match({ scheme: 'file', pattern }, document))) onFile(document.uri);
  }

  function onFile(file: vscode.Uri): void {
    if (!vscode.workspace.asRelativePath(file).split('/').includes('node_modules')) onSign();
  }

  const watchers = globs.map((glob) => vscode.workspace.createFileSystemWatcher(glob, false, true, true));
  search(vscode.workspace.workspaceFolders ?? []);
  // Not before the caller has the result to dispose of.
  queueMicrotask(() => vscode.workspace.textDocuments.forEach(onDocument));
  return vscode.Disposable.from(
    ...watchers,
    ...watchers.map((watcher) => watcher.onDidCreate(onFile)),
    vscode.workspace.onDidOpenTextDocument(onDocument),
    vscode.workspace.onDidChangeWorkspaceFolders(({ added }) => search(added)),
    { dispose: () => searches.cancel() },
  );
}

function ignore(): void {}
