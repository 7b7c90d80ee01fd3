import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { withEditor } from './editor.mjs';

const SKILL = '.claude/skills/late-delivery/SKILL.md';

test('editing a repository', (t) =>
  withEditor({}, async (editor) => {
    const step = (name, body) => editor.step(t, name, body);

    await step('the status bar has the start tokens against the budget', async () => {
      await editor.status(/Claude Code: ~\d+ \/ 6,000 tokens/).waitFor();
    });

    await step('with no file open, a click on it opens the report in the only editor group', async () => {
      await editor.status().click();
      await editor.report('h1', /starts with ~\d+ tokens/).waitFor();
      assert.equal(await editor.page.locator('.editor-group-container').count(), 1);
    });

    await step('a click on a file in the report opens it, and a save renews the report', async () => {
      const sound = editor.read('docs/style.md');
      await editor.report('.tile', 'style.md').click();
      await editor.see('.editor-group-container.active .tab.active', 'style.md');
      await editor.append('docs/style.md', 1, ' Mind the chargeback.');
      await editor.save();
      await editor.report('#findings', 'chargeback').waitFor();
      await editor.command('View: Close All Editors');
      editor.write('docs/style.md', sound);
    });

    await step('a click on "configuration error" opens its line', async () => {
      const sound = editor.read('exposure.toml');
      editor.write('exposure.toml', sound.replace('name = "shipping"', 'name = shipping'));
      await editor.status('configuration error').click();
      await editor.see('.tab.active', 'exposure.toml');
      await editor.see('.statusbar-item', 'Ln 10,');
      editor.write('exposure.toml', sound);
      await editor.status('tokens').waitFor();
      await editor.command('View: Close All Editors');
    });

    await step('a source file has what reading it brings in, and a click says why', async () => {
      const item = '.statusbar-item[id="exposure.exposure.read"]';
      await editor.open('services/payments/main.py');
      await editor.find(item, /\+\d+ on read/).click();
      await editor.see('[data-mode-id="exposure-report"]', 'services/payments/CLAUDE.md');
      await editor.open(SKILL);
      await editor.gone(item);
      await editor.command('View: Close All Editors');
    });

    await step('the tree groups by phase or area, and opens files', async () => {
      await editor.find('.pane-header', 'Session Inventory').click();
      await editor.treeRow(/start/i).waitFor();
      await editor.command('Exposure: Group Inventory by Area');
      await editor.treeRow(/^\s*shipping/).waitFor();
      await editor.treeRow(/…\/shipping\/CLAUDE\.md\s*~\d+ tokens/).waitFor();
      await editor.treeRow('late-delivery').click();
      await editor.see('.tab.active', 'SKILL.md');
    });

    await step("a skill's name has a hover", async () => {
      await editor.open(SKILL, 2);
      await editor.page.keyboard.press('End');
      await editor.page.keyboard.press('ArrowLeft');
      await editor.command('Show or Focus Hover');
      await editor.see('.monaco-hover', /^(?=.*Area.*shipping)(?=.*Phase)(?=.*tokens)/s);
      await editor.page.keyboard.press('Escape');
    });

    await step("another area's term is underlined and counted before it is saved", async () => {
      const before = (await editor.status().innerText()).trim();
      await editor.append(SKILL, 3, ' after a chargeback');
      await editor.see('.squiggly-error');
      await editor.status(before).waitFor({ state: 'detached' });
      assert.equal(editor.validate(), 0);
      await editor.save();
      assert.equal(editor.validate(), 2);
    });

    await step('accepting with a reason makes validate pass on disk', async () => {
      await editor.accept('error', 'disputes follow "late" deliveries');
      await editor.see('.statusbar-item', 'Accepted in exposure.toml');
      await editor.gone('.squiggly-error');
      assert.match(editor.read('exposure.toml'), /disputes follow \\?"late\\?" deliveries/);
      assert.equal(editor.validate(), 0);
    });

    await step('a configuration with unsaved changes is shown, not saved', async () => {
      await editor.append('exposure.toml', 2, ' # undecided');
      await editor.append(SKILL, 3, ' or a courier');
      await editor.accept('error', 'the team has no other word');
      await editor.see('.tab.active.dirty', 'exposure.toml');
      assert.doesNotMatch(editor.read('exposure.toml'), /undecided|no other word/);
      await editor.save();
      assert.match(editor.read('exposure.toml'), /undecided.*no other word/s);
    });

    await step('the code lens opens why, and a command the report as text', async () => {
      await editor.open(SKILL);
      await editor.find('.codelens-decoration a', /tokens/).click();
      await editor.see('.tab.active', 'Why SKILL.md loads');
      await editor.see('[data-mode-id="exposure-report"]', /late-delivery/);
      await editor.command('Exposure: Show Text Report');
      await editor.see('[data-mode-id="exposure-report"]', /start\sof\ssession/);
      await editor.see('.editor-group-container.active .tab.active', 'SKILL.md');
    });

    await step('the start text follows a switch of client', async () => {
      await editor.command('Exposure: Show Start Text');
      await editor.see('.view-line', /==>\sCLAUDE\.md\s<==/);
      await editor.command('Exposure: Switch Client');
      await editor.see('.quick-input-list', "The repository's default");
      await editor.choose('codex');
      await editor.status('Codex:').waitFor();
      await editor.see('.view-line', /==>\sAGENTS\.md\s<==/);
    });

    await step('a restarted server keeps the setting, and sees files change', async () => {
      await editor.command('Exposure: Restart Server');
      await editor.command('Exposure: Show Log');
      await editor.see('.part.panel .view-lines', /Starting.*Starting/s);
      fs.appendFileSync(`${editor.repo}/AGENTS.md`, 'Written elsewhere.\n');
      await editor.see('.view-line', /Written\selsewhere/);
      await editor.status('Codex:').waitFor();
      assert.equal(await editor.page.locator('.notification-toast .codicon-error').count(), 0);
    });
  }));
