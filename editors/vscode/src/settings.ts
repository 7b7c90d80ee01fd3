import * as vscode from 'vscode';

export function readSettings(): { model?: string; harness?: string; tokenizer?: string; user?: boolean } {
  const settings = vscode.workspace.getConfiguration('exposure');
  const chosen = (key: string) => (settings.get(key) === 'auto' ? undefined : settings.get<string>(key));
  return {
    model: chosen('model'),
    harness: chosen('harness'),
    tokenizer: chosen('tokenizer'),
    user: settings.get('user'),
  };
}

/** Offers the values that the manifest declares for a setting, and stores the choice. */
export async function switchSetting(extension: vscode.Extension<unknown>, key: 'model' | 'harness'): Promise<void> {
  const declared: { enum: string[]; enumDescriptions: string[]; description: string } =
    extension.packageJSON.contributes.configuration.properties[`exposure.${key}`];
  const settings = vscode.workspace.getConfiguration('exposure');
  const choice = await vscode.window.showQuickPick(
    declared.enum.map((value, index) => ({
      label: value,
      description: value === settings.get(key) ? 'current' : undefined,
      detail: declared.enumDescriptions[index],
    })),
    { placeHolder: declared.description },
  );
  if (!choice) return;
  // A look at another client should not add a settings file to the repository.
  const setByWorkspace = settings.inspect(key)?.workspaceValue !== undefined;
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await settings.update(key, choice.label, setByWorkspace ? Workspace : Global);
}
