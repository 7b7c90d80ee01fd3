import { rmdir } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import * as vscode from 'vscode';
import {
  type CodeAction,
  DeleteFile,
  type Middleware,
  type RenameFilesParams,
  type WorkspaceEdit,
} from 'vscode-languageclient/node';
import { hasMove, type Move, moveOf, type Plan, pathOf, planOf } from './plan';

const MOST_PLANS = 100;
/** The Explorer lists folders again half a second after a change, and shows an error for one that goes meanwhile. */
const EXPLORER_SETTLES_MS = 1500;
const NEVER_CANCELLED = new vscode.CancellationTokenSource().token;

/**
 * Keeps the disk whole through an edit that moves or creates files, and through its undo and redo. VS Code does that
 * part on the disk at once, but leaves texts unsaved and folders empty.
 *
 * It never says which edit it applies, so each that the server offers is kept until a file operation matches it.
 */
export class Refactorings implements vscode.Disposable {
  private offered: Plan[] = [];
  private applied: Plan[] = [];
  /** An undo may reach these texts only after the files have moved back. */
  private readonly awaited = new Set<string>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidRenameFiles(({ files }) => this.onMoved(files.map(moveOf))),
    vscode.workspace.onDidCreateFiles(({ files }) => this.onCreatedOrDeleted(files.map(pathOf))),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.onCreatedOrDeleted(files.map(pathOf))),
    vscode.workspace.onDidChangeTextDocument((change) => this.onChanged(change)),
  );

  readonly middleware: Middleware = {
    sendRequest: async (type, params, token, next) => {
      const result = await next(type, params, token);
      if (result) this.onAnswer(typeof type === 'string' ? type : type.method, params, result);
      return result;
    },
    workspace: {
      // A lens has the server ask for its edit.
      handleApplyEdit: (params, next) => {
        this.offer(params.edit);
        return next(params, NEVER_CANCELLED);
      },
    },
  };

  dispose(): void {
    this.subscriptions.dispose();
  }

  private onAnswer(method: string, params: unknown, result: unknown): void {
    if (method === 'textDocument/codeAction' || method === 'codeAction/resolve') {
      for (const { edit } of [result].flat() as CodeAction[]) if (edit) this.offer(edit);
    } else if (method === 'textDocument/rename') {
      this.offer(result as WorkspaceEdit);
    } else if (method === 'workspace/willRenameFiles') {
      this.offer(result as WorkspaceEdit, (params as RenameFilesParams).files.map(moveOf));
    }
  }

  private offer(edit: WorkspaceEdit, others: Move[] = []): void {
    // VS Code undoes the deletion of a folder by creating a file, and fails. `prune` removes those folders instead.
    edit.documentChanges &&= edit.documentChanges.filter((change) => !DeleteFile.is(change));
    const plan = planOf(edit, others);
    if (plan.moves.length || plan.created.length) this.offered = [plan, ...this.offered].slice(0, MOST_PLANS);
  }

  /** The latest plan that fits, which from now on counts as applied. */
  private take(fits: (plan: Plan) => boolean): Plan | undefined {
    const fitting = this.offered.filter(fits);
    if (!fitting[0]) return this.applied.find(fits);
    // An offer made between an edit's texts and its moves has the same moves, but no texts left to change.
    const plan = { ...fitting[0], edited: fitting.flatMap(({ edited }) => edited) };
    this.offered = this.offered.filter((other) => !fits(other));
    this.applied = [plan, ...this.applied].slice(0, MOST_PLANS);
    return plan;
  }

  private async onMoved(moves: Move[]): Promise<void> {
    const isDone = (plan: Plan) => moves.some((move) => hasMove(plan, move));
    const isUndone = (plan: Plan) => moves.some(({ from, to }) => hasMove(plan, { from: to, to: from }));
    const plan = this.take(isDone) ?? this.applied.find(isUndone);
    if (!plan) return;
    await this.save(plan);
    await prune(moves.map(({ from }) => from));
  }

  private async onCreatedOrDeleted(paths: string[]): Promise<void> {
    const plan = this.take(({ created }) => paths.some((path) => created.includes(path)));
    if (!plan) return;
    await this.save(plan);
    await prune(paths);
  }

  private async save({ edited }: Plan): Promise<void> {
    if (!vscode.workspace.getConfiguration('files.refactoring').get('autoSave', true)) return;
    for (const path of edited) this.awaited.add(path);
    await Promise.all(unsaved(edited).map((document) => document.save()));
  }

  private onChanged({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (document.uri.scheme !== 'file' || !contentChanges.length) return;
    if (this.awaited.delete(pathOf(document.uri)) && reason !== undefined) void document.save();
  }
}

function unsaved(paths: string[]): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && paths.includes(pathOf(uri)),
  );
}

/** Removes the folders that these paths have left empty. */
async function prune(paths: string[]): Promise<void> {
  await pause(EXPLORER_SETTLES_MS);
  for (const path of paths) await pruneAbove(path);
}

async function pruneAbove(path: string): Promise<void> {
  let folder = vscode.Uri.joinPath(vscode.Uri.file(path), '..');
  try {
    while (isBelowWorkspaceFolder(folder)) {
      await rmdir(folder.fsPath);
      folder = vscode.Uri.joinPath(folder, '..');
    }
  } catch {
    // It holds something.
  }
}

function isBelowWorkspaceFolder(folder: vscode.Uri): boolean {
  const holder = vscode.workspace.getWorkspaceFolder(folder);
  return holder !== undefined && pathOf(holder.uri) !== pathOf(folder);
}
