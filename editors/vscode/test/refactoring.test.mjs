import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { folderWith, withEditor } from './editor.mjs';

const PARCEL = '.claude/skills/track-parcel';
const REPORT = '[data-mode-id="exposure-report"] .view-line';

function prepare(repo) {
  execFileSync('../tangle.sh', [repo]);
}

test('refactoring, in the first of two workspace folders', (t) =>
  withEditor(
    { prepare, second: folderWith({ 'GEMINI.md': '', 'CLAUDE.local.md': 'Only here.\n' }) },
    async (editor) => {
      const step = (name, body) => editor.step(t, name, body);
      const run = (program, ...words) => execFileSync(program, words, { cwd: editor.repo, encoding: 'utf8' });
      const holds = (file, part) =>
        editor.eventually(() => assert.ok(editor.read(file).includes(part), `${file}: ${part}`));
      let total;

      async function expectNothingHalfDone() {
        await editor.eventually(() =>
          assert.equal(run('find', '.', '-name', '.git', '-prune', '-o', '-type', 'd', '-empty', '-print'), ''),
        );
        await editor.gone('.tab.dirty');
      }

      async function expectUndone() {
        await editor.eventually(() => assert.equal(run('git', 'status', '--porcelain'), ''));
        await expectNothingHalfDone();
        await editor.status(total).waitFor();
      }

      await step('the status bar and the tree name the folder', async () => {
        await editor.status(/my repo.* · Claude Code: ~\d+/).waitFor();
        total = (await editor.status().innerText()).trim();
        await editor.find('.pane-header', 'Session Inventory').click();
        await editor.see('.pane-header', /Session Inventory.*my repo/i);
      });

      await step('renaming a skill at a use renames its folder and its other uses', async () => {
        await editor.open('CLAUDE.md', '7:9');
        await editor.rename('slow-delivery');
        await holds('CLAUDE.md', 'Run /slow-delivery after');
        await holds('.claude/skills/slow-delivery/SKILL.md', 'name: slow-delivery');
        await holds('exposure.toml', 'slow-delivery = "shipping"');
        await expectNothingHalfDone();
      });

      await step('and Ctrl+Z takes all that back', async () => {
        await editor.undo();
        await expectUndone();
      });
    },
  ));
