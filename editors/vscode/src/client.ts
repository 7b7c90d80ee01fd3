import type * as vscode from 'vscode';
import {
  CloseAction,
  type ErrorHandler,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
} from 'vscode-languageclient/node';
import { readSettings } from './settings';

/** By pattern, as language ids vary: SKILL.md is `skill`, and TOML is often `plaintext`. */
export const SERVED = [
  { scheme: 'file', pattern: '**/*.{md,mdc,txt,rst,adoc,toml,json,jsonc,yaml,yml}' },
  { scheme: 'file', pattern: '**/.cursorrules' },
];

/** The library's client, but silent until it has started: it would report one failure several times over. */
export class Client extends LanguageClient {
  private hasStarted = false;

  constructor(command: string, cwd: string, outputChannel: vscode.LogOutputChannel, middleware: Middleware) {
    super(
      'exposure',
      'Exposure',
      { command, args: ['lsp'], options: { cwd } },
      {
        documentSelector: SERVED,
        initializationOptions: () => ({ ...readSettings(), clientCommands: true, notifyChanges: true }),
        initializationFailedHandler: () => false,
        synchronize: { configurationSection: 'exposure' },
        middleware,
        outputChannel,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
  }

  override async start(): Promise<void> {
    await super.start();
    this.hasStarted = true;
  }

  override error(message: string, data?: unknown, showNotification?: boolean | 'force'): void {
    super.error(message, data, this.hasStarted && showNotification);
  }

  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const standard = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...details) => standard.error(...details),
      closed: () => (this.hasStarted ? standard.closed() : { action: CloseAction.DoNotRestart }),
    };
  }
}
