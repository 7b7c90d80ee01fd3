import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith, withEditor } from './editor.mjs';

const RULE = '.cursor/rules/a.mdc';
const FILES = { [RULE]: '---\nglobs: "src/**"\n---\nUse tabs.\n', 'src/a.ts': 'export {};\n' };

// Each file has a language id of its own, or none. Only an unsaved edit shows that the editor sends it.
const EDITS = [
  { harness: 'cursor', file: '.cursorrules', saved: 'Be brief.\n', line: 1, typed: ' Legacy.', shown: 'Legacy' },
  {
    harness: 'copilot',
    file: '.github/instructions/all.instructions.md',
    saved: '---\napplyTo: "**"\n---\nBe brief.\n',
    line: 4,
    typed: ' Everywhere.',
    shown: 'Everywhere',
  },
  {
    harness: 'copilot',
    file: '.github/agents/review.agent.md',
    saved: '---\ndescription: Reviews\n---\nBe brief.\n',
    line: 2,
    typed: ' migrations',
    shown: 'migrations',
  },
  {
    harness: 'opencode',
    file: 'opencode.jsonc',
    saved: '{\n\n}\n',
    line: 2,
    typed: '"instructions": ["notes.md"]',
    shown: 'Noted',
  },
];

test('a folder with only a Cursor rule', (t) =>
  withEditor({ prepare: folderWith(FILES) }, async (editor) => {
    const step = (name, body) => editor.step(t, name, body);

    await step('the server starts with no file open', () => editor.status('Claude Code:').waitFor());

    await step('quoted globs get EX201', async () => {
      await editor.open(RULE);
      await editor.see('.squiggly-warning, .squiggly-error');
      await editor.command('Go to Next Problem (Error, Warning, Info)');
      await editor.see('.marker-widget', 'EX201');
      await editor.page.keyboard.press('Escape');
    });

    await step('the switch offers six clients, and the status follows it', async () => {
      await editor.command('Exposure: Switch Client');
      await editor.see('.quick-input-list', "The repository's default");
      const offered = await editor.page.locator('.quick-input-list .quick-input-list-label-meta').allInnerTexts();
      assert.deepEqual(offered.slice(1), ['Claude Code', 'Codex', 'Copilot', 'Cursor', 'Gemini CLI', 'OpenCode']);
      await editor.choose('gemini');
      await editor.status('Gemini CLI:').waitFor();
    });

    editor.write('notes.md', 'Noted.\n');
    for (const { file, saved } of EDITS) editor.write(file, saved);
    await editor.command('Exposure: Show Start Text');

    for (const { harness, file, line, typed, shown } of EDITS) {
      await step(`an unsaved edit of ${file} reaches the start text`, async () => {
        await editor.command('Exposure: Switch Client');
        await editor.see('.quick-input-list', "The repository's default");
        await editor.choose(harness);
        await editor.append(file, line, typed);
        await editor.see('[data-mode-id="exposure-report"] .view-line', shown);
      });
    }
  }));
