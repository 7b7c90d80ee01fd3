import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const PATIENCE_MS = 60_000;
const ATTEMPTS = 12;
const ATTEMPT = { timeout: 5000 };

/** For a menu, which VS Code closes without notice when an earlier action ends and moves the focus. */
async function reopening(open) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await open();
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

/** What a user can do and see in the editor. The editor draws spaces as U+00A0, so patterns use `\s`. */
export class Workbench {
  constructor(page, repo) {
    this.page = page;
    this.repo = repo;
  }

  /** A subtest that leaves a screenshot if it fails, and then ends the test: each step builds on the last. */
  async step(t, name, body) {
    let passed = false;
    await t.test(name, async () => {
      await body();
      passed = true;
    });
    if (passed) return;
    const screenshot = `test-results/${name.replace(/\W+/g, '-')}.png`;
    await this.page.screenshot({ path: screenshot });
    throw new Error(`"${name}" failed; see ${screenshot}`);
  }

  find(selector, hasText) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first();
  }

  see(selector, hasText) {
    return this.find(selector, hasText).waitFor();
  }

  gone(selector, hasText) {
    return this.find(selector, hasText).waitFor({ state: 'detached' });
  }

  status(hasText) {
    return this.find('.statusbar-item[id="exposure.exposure.status"]', hasText);
  }

  /** In the page that Show Report opens. */
  report(selector, hasText) {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame').locator(selector, { hasText });
  }

  treeRow(hasText) {
    return this.find('.customview-tree .monaco-list-row', hasText);
  }

  async choose(typed, row = typed, options = {}) {
    await this.page.locator('.quick-input-box input').fill(typed, options);
    await this.find('.quick-input-list .monaco-list-row.focused', row).click(options);
  }

  palette(typed, row) {
    return reopening(async () => {
      await this.page.keyboard.press('F1');
      await this.choose(typed, row, ATTEMPT);
    });
  }

  command(name) {
    return this.palette(`>${name}`, name);
  }

  async open(file, line = 1, column = 1) {
    await this.palette(`${file}:${line}:${column}`, path.basename(file));
    await this.see('.editor-group-container.active .tab.active', path.basename(file));
    await this.see('.statusbar-item', `Ln ${line},`);
  }

  async append(file, line, text) {
    await this.open(file, line);
    await this.page.keyboard.press('End');
    await this.page.keyboard.insertText(text);
  }

  /** Renames what is at the cursor. */
  async rename(name) {
    await this.page.keyboard.press('F2');
    await this.find('.rename-box input').fill(name);
    await this.page.keyboard.press('Enter');
  }

  /** Renames the current file there, and lets the extension edit what names it. */
  async renameInExplorer(name) {
    await this.command('File: Reveal Active File in Explorer View');
    await this.see('.explorer-folders-view .monaco-list:focus .focused.selected');
    await this.page.keyboard.press('F2');
    await this.find('.explorer-folders-view input').fill(name);
    await this.page.keyboard.press('Enter');
    await this.answer('OK');
  }

  async answer(button) {
    await this.find('.monaco-dialog-box .monaco-button', button).click();
  }

  /** For the disk, which has no event that a test could wait on. */
  async eventually(check) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        return check();
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.page.waitForTimeout(50);
      }
    }
  }

  async save() {
    await this.page.keyboard.press('Control+S');
    await this.gone('.tab.active.dirty');
  }

  /** Puts the cursor in the middle of the squiggle. */
  async clickSquiggle(severity) {
    const box = await this.find(`.squiggly-${severity}`).boundingBox();
    await this.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  }

  async quickFix(severity, title) {
    await this.see(`.squiggly-${severity}`);
    const row = this.find('.action-widget .monaco-list-row.action', title);
    // A code lens that arrives late moves the squiggle, and new diagnostics cancel the request for actions.
    await reopening(async () => {
      await this.page.keyboard.press('Escape');
      await this.clickSquiggle(severity);
      await this.find('.lightBulbWidget, [class*="codicon-gutter-lightbulb"]').waitFor(ATTEMPT);
      await this.page.keyboard.press('Control+.');
      // The menu ignores the pointer until it has moved.
      await row.hover({ ...ATTEMPT, force: true });
      await row.click({ ...ATTEMPT, force: true });
    });
  }

  async accept(severity, reason) {
    await this.quickFix(severity, /Accept /);
    await this.see('.quick-input-widget', 'Why is it acceptable?');
    await this.page.locator('.quick-input-box input').fill(reason);
    await this.page.keyboard.press('Enter');
  }

  read(file) {
    return fs.readFileSync(path.join(this.repo, file), 'utf8');
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.repo, file)), { recursive: true });
    fs.writeFileSync(path.join(this.repo, file), text);
  }

  /** The exit code of the command line, which sees only what is saved. */
  validate() {
    return spawnSync(path.resolve('server/exposure'), ['validate', '--fail-on', 'warning'], { cwd: this.repo }).status;
  }
}
