// The page of `exposure --format html`, by itself in Chromium.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from './editor.mjs';

const PROGRAM = path.resolve(process.env.EXPOSURE_BIN ?? 'server/exposure');
const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };
const HOSTILE = '"><img src=x onerror=alert(1)>';

const tmp = fs.mkdtempSync(`${os.tmpdir()}/exposure-page-`);
let browser;
let example;

// A large commit would start a repack in the background.
const GIT_SETTINGS = ['user.name=a', 'user.email=a@b.c', 'commit.gpgSign=false', 'gc.auto=0', 'maintenance.auto=false'];

before(async () => {
  browser = await launchChromium();
  fs.cpSync('../../examples/acme', `${tmp}/acme`, { recursive: true });
  example = pageOf('acme', [{}, { [`.claude/rules/${HOSTILE}.md`]: `# </style>${HOSTILE}\n\nMind the chargeback.\n` }]);
});

after(async () => {
  await browser?.close();
  fs.rmSync(tmp, { recursive: true, force: true });
});

/** Commits each set of texts by path, and gives the address of the repository's page. */
function pageOf(name, commits) {
  const cwd = `${tmp}/${name}`;
  const git = (...words) => execFileSync('git', [...GIT_SETTINGS.flatMap((it) => ['-c', it]), ...words], { cwd });
  fs.mkdirSync(cwd, { recursive: true });
  git('init', '--quiet');
  for (const files of commits) {
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(`${cwd}/${file}`), { recursive: true });
      fs.writeFileSync(`${cwd}/${file}`, text);
    }
    git('add', '--all');
    git('commit', '--quiet', '--message', HOSTILE);
  }
  const run = spawnSync(PROGRAM, ['--format', 'html', '--output', `${cwd}.html`], { cwd, encoding: 'utf8' });
  assert.ok([0, 2].includes(run.status), run.stderr);
  return pathToFileURL(`${cwd}.html`).href;
}

/** Runs `body` on the page, and fails if that asks for anything else or the browser complains. */
async function withPage(url, options, body) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  await page.goto(url);
  await body(page);
  await page.close();
  assert.deepEqual(events, [url]);
}

function unfold(page) {
  return page.locator('details').evaluateAll((all) => {
    for (const details of all) details.open = true;
  });
}

/** In the page: the least contrast of any text against what lies behind it, as WCAG reckons it. */
function leastContrast() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (byte) => (byte <= 10 ? byte / 3295 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = Array.from(canvas.getImageData(0, 0, 1, 1).data, linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeValue?.trim());
  const ratios = [...document.body.querySelectorAll('*')].filter(hasText).map((element) => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
    return Math.max(ratio, 1 / ratio);
  });
  return Math.min(...ratios);
}

test("no request leaves it, and a repository's text stays text", () =>
  withPage(example, {}, async (page) => {
    await unfold(page);
    assert.equal(await page.locator('img, script, iframe, link').count(), 0);
    for (const id of ['findings', 'clients', 'history', 'files']) {
      assert.ok((await page.locator(`#${id}`).innerText()).includes(HOSTILE), id);
    }
    const targets = await page.locator('a').evaluateAll((links) => links.map((link) => link.getAttribute('href')));
    for (const target of new Set(targets)) assert.equal(await page.locator(target).count(), 1, target);
  }));

test('its policy would stop markup that got in', async () => {
  const page = await browser.newPage();
  await page.goto(example);
  const stopped = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
        document.body.insertAdjacentHTML('beforeend', '<img src="beside.png">');
      }),
  );
  assert.equal(stopped, 'img-src');
  await page.close();
});

test('the first screen has the three answers, and the tiles have their sizes', () =>
  withPage(example, {}, async (page) => {
    for (const title of ['What is heavy', 'Whose it is', 'What to do']) {
      const { y, height } = await page.locator('section', { hasText: title }).boundingBox();
      assert.ok(y + height <= DESKTOP.height, title);
    }
    const density = async (name) => {
      const tile = page.locator(`.tile[title^="${name}:"]`);
      const { width, height } = await tile.boundingBox();
      return (width * height) / Number(/~(\d+)/.exec(await tile.getAttribute('title'))[1]);
    };
    assert.ok(Math.abs((await density('AGENTS.md')) / (await density('CLAUDE.md')) - 1) < 0.05);
  }));

test('the keyboard reaches a tile, follows it to its file, and unfolds a move', () =>
  withPage(example, {}, async (page) => {
    const tabTo = async (selector) => {
      for (let left = 60; !(await page.locator(`${selector}:focus-visible`).count()); left--) {
        assert.ok(left > 0, `the Tab key never reaches ${selector}`);
        await page.keyboard.press('Tab');
      }
    };
    await tabTo('.tile[title*="late-delivery"]');
    await page.keyboard.press('Enter');
    await page.locator('tr:target', { hasText: 'late-delivery/SKILL.md' }).waitFor();
    await page.locator('nav a').first().focus();
    await tabTo('#advice details:not([open]) > summary');
    await page.keyboard.press('Enter');
    await page.locator('details:has(> summary:focus) code', { hasText: '--apply' }).waitFor();
  }));

test('it can be read in light and in dark', async () => {
  const grounds = new Set();
  for (const colorScheme of ['light', 'dark']) {
    await withPage(example, { colorScheme }, async (page) => {
      grounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
      const contrast = await page.evaluate(leastContrast);
      assert.ok(contrast >= 4.5, `${contrast} in ${colorScheme}`);
    });
  }
  assert.equal(grounds.size, 2);
});

test('nothing is wider than a phone', () =>
  withPage(example, { viewport: PHONE, isMobile: true }, async (page) => {
    await unfold(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  }));

test('of 10,000 artifacts it shows few at once, and has them all', () => {
  const rules = Array.from({ length: 10_000 }, (_, n) => [`.claude/rules/${n % 50}/r${n}.md`, `Mind item ${n}.\n`]);
  return withPage(pageOf('large', [Object.fromEntries(rules)]), {}, async (page) => {
    const shown = await page.evaluate(() => [...document.all].filter((it) => it.checkVisibility()).length);
    assert.ok(shown < 1000, `${shown} elements are laid out`);
    assert.equal(await page.locator('#files tbody tr').count(), rules.length);
  });
});
