import * as vscode from 'vscode';
import { messageOf } from './errors';
import type { Artifact, Group, GroupBy } from './protocol';
import * as protocol from './protocol';
import type { Refresh } from './refresh';
import type { Server } from './server';

const ICONS: Record<string, string> = {
  agent: 'hubot',
  agents_md: 'markdown',
  claude_md: 'markdown',
  import: 'references',
  mcp_server: 'plug',
  plugin: 'extensions',
  rule: 'law',
  skill: 'lightbulb',
};

/** The Session Inventory view, and the commands that regroup it. */
export function registerInventory(server: Server, refresh: Refresh, state: vscode.Memento): vscode.Disposable {
  const groupBy = () => state.get<GroupBy>('groupBy', 'phase');
  const view: vscode.TreeView<Group | Artifact> = vscode.window.createTreeView('exposure.inventory', {
    treeDataProvider: {
      onDidChangeTreeData: refresh.event,
      getChildren: (parent?: Group | Artifact) => {
        if (!parent) return fetchGroups();
        return 'items' in parent ? parent.items : [];
      },
      getTreeItem: (node) => ('items' in node ? groupItem(node, groupBy()) : artifactItem(node)),
    },
  });

  async function fetchGroups(): Promise<Group[]> {
    if (!server.isAwake) return [];
    view.description = refresh.name;
    try {
      const client = await server.connection();
      const { groups } = await client.sendRequest(protocol.tree, { ...refresh.target, groupBy: groupBy() });
      view.message = groups.length ? undefined : 'A session loads nothing from this folder.';
      return groups;
    } catch (error) {
      view.message = messageOf(error);
      return [];
    }
  }

  async function regroup(by: GroupBy): Promise<void> {
    await state.update('groupBy', by);
    await vscode.commands.executeCommand('setContext', 'exposure.groupBy', by);
    refresh.schedule();
  }

  void regroup(groupBy());
  return vscode.Disposable.from(
    view,
    refresh.event(() => vscode.commands.executeCommand('setContext', 'exposure.active', server.isAwake)),
    vscode.commands.registerCommand('exposure.groupByPhase', () => regroup('phase')),
    vscode.commands.registerCommand('exposure.groupByArea', () => regroup('area')),
  );
}

function groupItem({ label, description }: Group, by: GroupBy): vscode.TreeItem {
  return {
    // Keeps a group collapsed while edits change the order.
    id: `${by}/${label}`,
    label,
    description,
    iconPath: new vscode.ThemeIcon(by === 'area' ? 'organization' : 'clock'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
  };
}

function artifactItem({ label, description, tooltip, kind, uri }: Artifact): vscode.TreeItem {
  return {
    // A deep path would push the cost out of the side bar. The tooltip has all of it.
    label: label.replace(/^.+\/(?=[^/]+\/[^/]+$)/, '…/'),
    description,
    tooltip: `${tooltip}\n${description}`,
    iconPath: new vscode.ThemeIcon(ICONS[kind] ?? 'note'),
    contextValue: 'artifact',
    command: { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.parse(uri)] },
  };
}
