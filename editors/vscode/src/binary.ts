import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';

export const PATH_SETTING = 'exposure.server.path';

/** The setting, else the bundled program, else a bare name for PATH to resolve. */
export function findBinary(extensionPath: string): string {
  const configured = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim();
  const expanded = configured && expand(configured);
  if (expanded) return expanded;
  const bundled = path.join(extensionPath, 'server', process.platform === 'win32' ? 'exposure.exe' : 'exposure');
  return existsSync(bundled) ? bundled : 'exposure';
}

/** Throws a plain cause, which a failed protocol handshake would not give. */
export async function readVersion(binary: string, cwd: string): Promise<string> {
  const { stdout } = await promisify(execFile)(binary, ['--version'], { cwd, timeout: 30_000 }).catch((error) => {
    if (error.code === 'ENOENT') throw new Error('there is no such program');
    if (error.code === 'EACCES') throw new Error('it is not executable');
    throw error;
  });
  if (!stdout.startsWith('exposure ')) throw new Error('it is another program');
  return stdout.trim();
}

function expand(configured: string): string | undefined {
  if (configured.startsWith('~/')) return path.join(homedir(), configured.slice(2));
  if (path.isAbsolute(configured) || path.basename(configured) === configured) return configured;
  // Even in the user's own settings, a relative path names a file of the workspace.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder && path.resolve(folder.uri.fsPath, configured);
}
