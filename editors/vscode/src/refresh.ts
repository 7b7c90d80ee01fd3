import * as vscode from 'vscode';
import type { Target } from './protocol';

const INTERVAL_MS = 200;

/** Tells the views when to ask the server again, and about which workspace folder. */
export class Refresh implements vscode.Disposable {
  private readonly emitter = new vscode.EventEmitter<void>();
  private readonly subscriptions = vscode.Disposable.from(
    this.emitter,
    vscode.window.onDidChangeActiveTextEditor(() => this.followEditor()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.schedule()),
  );
  private timer: NodeJS.Timeout | undefined;
  private folder: vscode.Uri | undefined;

  readonly event = this.emitter.event;

  constructor() {
    this.followEditor();
  }

  /** The folder of the file last edited, so that opening a report does not switch projects. */
  get target(): Target {
    return { uri: this.shown?.uri.toString() };
  }

  /** That folder's name, if there are others that it could be taken for. */
  get name(): string | undefined {
    return vscode.workspace.workspaceFolders?.length === 1 ? undefined : this.shown?.name;
  }

  private get shown(): vscode.WorkspaceFolder | undefined {
    const last = this.folder && vscode.workspace.getWorkspaceFolder(this.folder);
    return last ?? vscode.workspace.workspaceFolders?.[0];
  }

  /** Throttled, since the server reports a change on every keystroke. */
  schedule(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.emitter.fire();
    }, INTERVAL_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private followEditor(): void {
    const file = vscode.window.activeTextEditor?.document.uri;
    const folder = file && vscode.workspace.getWorkspaceFolder(file)?.uri;
    if (!folder || folder.toString() === this.folder?.toString()) return;
    this.folder = folder;
    this.schedule();
  }
}
