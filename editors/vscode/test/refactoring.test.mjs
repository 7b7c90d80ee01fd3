import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { folderWith, withEditor } from './editor.mjs';

const PARCEL = '.claude/skills/track-parcel';
const RULE = '.claude/rules/money.md';
const REPORT = '[data-mode-id="exposure-report"] .view-line';
/** The Explorer's own message when any program, Git too, removes a folder while it is being listed. */
const FOLDER_WENT = /^Unable to resolve nonexistent file/;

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

      async function undo() {
        await editor.page.keyboard.press('Control+Z');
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
        await editor.open('CLAUDE.md', 7, 9);
        await editor.rename('slow-delivery');
        await holds('CLAUDE.md', 'Run /slow-delivery after');
        await holds('.claude/skills/slow-delivery/SKILL.md', 'name: slow-delivery');
        await holds('exposure.toml', 'slow-delivery = "shipping"');
        await expectNothingHalfDone();
      });

      await step('and Ctrl+Z takes the rename back', undo);

      await step('moving an imported file in the Explorer mends the import and its own link', async () => {
        await editor.open('docs/style.md');
        await editor.renameInExplorer('guides/style.md');
        await holds('CLAUDE.md', '@docs/guides/style.md');
        await holds('docs/guides/style.md', '(../index.md)');
        await expectNothingHalfDone();
      });

      await step('and Ctrl+Z takes the file back', undo);

      await step("a section's lens has its saving, and makes its move", async () => {
        await editor.open('CLAUDE.md');
        await editor.find('.codelens-decoration a', /^saves.*tokens.*Move/).click();
        await editor.eventually(() => assert.doesNotMatch(editor.read('CLAUDE.md'), /Never round/));
        await editor.eventually(() => assert.match(run('grep', '-r', 'Never round', '.claude', 'services'), /cents/));
        await editor.status(total).waitFor({ state: 'detached' });
        await expectNothingHalfDone();
      });

      await step('and Ctrl+Z takes the section back', undo);

      await step('the paths that name a skill follow its Move, and are saved', async () => {
        const moved = `services/shipping/${PARCEL}`;
        await editor.open(`${PARCEL}/SKILL.md`);
        await editor.quickFix('error', /Move /);
        await holds(`${moved}/SKILL.md`, `Bash(${moved}/scripts/go.sh)`);
        await holds(`${moved}/SKILL.md`, `\`${moved}/scripts/go.sh\``);
        await holds('.claude/settings.json', `${moved}/scripts/go.sh`);
        await holds('docs/index.md', `../${moved}`);
        await expectNothingHalfDone();
        assert.equal(run(`${moved}/scripts/go.sh`), 'On its way.\n');
      });

      await step('and Ctrl+Z takes the folder back', undo);

      await step('an open skill counts once after git mv, and not at all after git rm', async () => {
        const skills = editor.page.locator('.customview-tree .monaco-list-row', { hasText: /tra(ck|ce)-parcel/ });
        await editor.open(`${PARCEL}/SKILL.md`);
        run('git', 'mv', PARCEL, '.claude/skills/trace-parcel');
        await editor.find('.customview-tree [aria-label*="skills/trace-parcel/"]').waitFor();
        await skills.nth(1).waitFor({ state: 'detached' });
        run('git', 'rm', '-rf', '.claude/skills/trace-parcel');
        await skills.first().waitFor({ state: 'detached' });
        await editor.status(total).waitFor({ state: 'detached' });
      });

      await step('Fix All applies the safe fixes of a file', async () => {
        editor.write(RULE, '---\nglobs: "services/**"\n---\nUse integers.\n');
        await editor.open(RULE);
        await editor.see('.codelens-decoration', /^at\sstart/);
        await editor.command('Fix All');
        await editor.see('.view-line', /^paths:/);
        await editor.see('.codelens-decoration', /^on\sdemand/);
      });

      await step('the status bar and an open report turn to the folder of the current file', async () => {
        await editor.command('Exposure: Show Text Report');
        await editor.see(REPORT, /workspace\sfolder\smy\srepo/);
        await editor.open('CLAUDE.local.md');
        await editor.status('plain · Claude Code').waitFor();
        await editor.see(REPORT, /workspace\sfolder\splain/);
        await editor.see(REPORT, 'CLAUDE.local.md');
        assert.doesNotMatch((await editor.page.locator(REPORT).allInnerTexts()).join(), /claude_md|on_demand/);
      });

      await step('so does the page', async () => {
        await editor.status().click();
        await editor.report('.tile', 'CLAUDE.local.md').waitFor();
        await editor.open(RULE);
        await editor.report('.tile', 'style.md').waitFor();
      });

      await step('none of this has left a message', async () => {
        await editor.command('Notifications: Show Notifications');
        await editor.see('.notifications-center-header');
        const messages = await editor.page.locator('.notifications-center .notification-list-item').allInnerTexts();
        assert.deepEqual(
          messages.filter((message) => !FOLDER_WENT.test(message)),
          [],
        );
      });
    },
  ));
