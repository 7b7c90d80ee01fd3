import * as vscode from 'vscode';
import type { Middleware } from 'vscode-languageclient/node';
import { findBinary, PATH_SETTING, readVersion } from './binary';
import { Client } from './client';
import { messageOf, showError } from './errors';
import * as protocol from './protocol';

/** Runs the language server, one process at a time. */
export class Server {
  private client: Client | undefined;
  private wasWanted = false;
  private lastTransition: Promise<void> = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
    private readonly onChange: () => void,
  ) {}

  /** False until instructions are seen or a command needs the server. Until then the extension shows nothing. */
  get isAwake(): boolean {
    return this.wasWanted;
  }

  wake(): void {
    if (!this.wasWanted) void this.restart();
  }

  /** Waits for the server to start, and throws if it does not run. */
  async connection(): Promise<Client> {
    this.wake();
    await this.lastTransition;
    if (!this.client?.isRunning()) throw new Error('The exposure server is not running.');
    return this.client;
  }

  restart(): Promise<void> {
    this.wasWanted = true;
    this.lastTransition = this.stop().then(() => this.start());
    return this.lastTransition;
  }

  stop(): Promise<void> {
    this.lastTransition = this.lastTransition.then(async () => {
      await this.client?.dispose().catch((error) => this.log.warn(messageOf(error)));
      this.client = undefined;
    });
    return this.lastTransition;
  }

  private async start(): Promise<void> {
    const binary = findBinary(this.extensionPath);
    // Not the workspace: Windows looks for a bare name in the working directory before PATH.
    const cwd = this.extensionPath;
    try {
      this.log.info(`Starting ${binary} (${await readVersion(binary, cwd)})`);
      const client = new Client(binary, cwd, this.log, this.middleware);
      client.onNotification(protocol.changed, this.onChange);
      client.onDidChangeState(this.onChange);
      await client.start();
      this.client = client;
    } catch (error) {
      void this.reportFailure(binary, error);
    }
    this.onChange();
  }

  private async reportFailure(binary: string, error: unknown): Promise<void> {
    const cause = messageOf(error).trim();
    const message = `Exposure could not start "${binary}": ${cause}. Set ${PATH_SETTING} to the exposure program.`;
    this.log.error(message);
    if (await showError(message, 'Open Setting')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', PATH_SETTING);
    }
  }
}
