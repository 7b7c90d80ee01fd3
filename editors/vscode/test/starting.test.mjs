import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { folderWith, withEditor } from './editor.mjs';

const ERROR_TOAST = '.notification-toast:has(.codicon-error)';

test('a server that cannot start', (t) =>
  withEditor({ settings: { 'exposure.server.path': 'tools/exposure' } }, async (editor) => {
    const step = (name, body) => editor.step(t, name, body);
    const binary = `${editor.repo}/tools/exposure`;

    async function expectOneMessage() {
      await editor.see(ERROR_TOAST, `could not start "${binary}"`);
      await editor.status('Exposure').waitFor();
      assert.match(await editor.find(ERROR_TOAST).innerText(), /exposure\.server\.path/);
      assert.equal(await editor.page.locator(ERROR_TOAST).count(), 1);
      await editor.command('Notifications: Clear All Notifications');
      await editor.gone(ERROR_TOAST);
    }

    await step('a missing program gives one message with the path and the setting', expectOneMessage);

    await step('so does a program that dies in the handshake', async () => {
      fs.mkdirSync(`${editor.repo}/tools`);
      fs.writeFileSync(binary, '#!/bin/sh\n[ "$1" = --version ] && echo exposure 0\n', { mode: 0o755 });
      await editor.status().click();
      await expectOneMessage();
    });

    await step('a click on the status bar starts the mended one', async () => {
      fs.copyFileSync('server/exposure', binary);
      await editor.status().click();
      await editor.status('tokens').waitFor();
    });
  }));

test('an untrusted folder with no configuration', (t) => {
  function prepare(repo) {
    fs.rmSync(`${repo}/exposure.toml`);
    fs.appendFileSync(`${repo}/CLAUDE.md`, '\nSee @./docs/missing.md\n');
    fs.mkdirSync(`${repo}/.vscode`);
    fs.writeFileSync(`${repo}/.vscode/settings.json`, JSON.stringify({ 'exposure.server.path': `${repo}/server` }));
  }
  const settings = { 'exposure.server.path': './server', 'security.workspace.trust.startupPrompt': 'never' };

  return withEditor({ prepare, settings, untrusted: true }, async (editor) => {
    const step = (name, body) => editor.step(t, name, body);

    await step("the bundled server runs, not the folder's", async () => {
      await editor.see('.statusbar-item', 'Restricted Mode');
      await editor.status('tokens').waitFor();
    });

    await step('the first acceptance creates exposure.toml', async () => {
      assert.equal(editor.validate(), 2);
      await editor.open('CLAUDE.md');
      await editor.accept('warning', 'written at build time');
      await editor.see('.statusbar-item', 'Accepted in exposure.toml');
      await editor.gone('.squiggly-warning');
      assert.equal(editor.validate(), 0);
    });
  });
});

/** A folder with only these files. */
function folderOf(files) {
  return folderWith(Object.fromEntries(files.map((file) => [file, 'Be brief.\n'])));
}

const NO_INSTRUCTIONS = [
  'README.md',
  '.github/workflows/ci.yml',
  '.gemini/config.yaml',
  'node_modules/library/CLAUDE.md',
];

test('a folder with no instructions', (t) =>
  withEditor({ prepare: folderOf(NO_INSTRUCTIONS) }, async (editor) => {
    const step = (name, body) => editor.step(t, name, body);

    await step('the extension is active with no file open, and shows nothing', async () => {
      await editor.command('Developer: Show Running Extensions');
      await editor.see('.runtime-extensions-editor .monaco-list-row', /Exposure.*Activation/s);
      await editor.command('Exposure: Show Log');
      await editor.see('.output-view .view-lines');
      assert.doesNotMatch(await editor.find('.output-view .view-lines').innerText(), /Starting/);
      assert.equal(await editor.status().count(), 0);
      assert.equal(await editor.find('.pane-header', /Session\sInventory/i).count(), 0);
    });

    await step('its first CLAUDE.md starts the server', async () => {
      fs.writeFileSync(`${editor.repo}/CLAUDE.md`, 'Be brief.\n');
      await editor.status('tokens').waitFor();
      await editor.see('.output-view .view-lines', /Starting/);
      await editor.see('.pane-header', /Session\sInventory/i);
    });
  }));

test('a folder whose only instructions are in a nested .claude', (t) =>
  withEditor({ prepare: folderOf(['apps/web/.claude/rules/style.md']) }, (editor) =>
    editor.step(t, 'the server starts with no file open', () => editor.status('tokens').waitFor()),
  ));

test('a folder whose only instructions are in a nested .github', (t) =>
  withEditor({ prepare: folderOf(['apps/web/.github/instructions/style.instructions.md']) }, (editor) =>
    editor.step(t, 'the server starts with no file open', () => editor.status('tokens').waitFor()),
  ));
