// Installs exposure.vsix into a fresh code-server, and opens the fixture there in Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { PATIENCE_MS, Workbench } from './workbench.mjs';

const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off', // As on the desktop; in a browser it is on.
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'telemetry.telemetryLevel': 'off',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/**
 * Runs `body` with a Workbench. `prepare(repo)` may change the repository first, or return another to open.
 * `second(repo)` makes a second workspace folder. With `untrusted`, the folder opens in Restricted Mode.
 */
export async function withEditor({ settings, prepare, second, untrusted = false }, body) {
  const tmp = fs.mkdtempSync(`${os.tmpdir()}/exposure-vscode-`);
  let server;
  let browser;
  try {
    const fixture = execFileSync('../fixture.sh', [tmp], { encoding: 'utf8' }).trim();
    const repo = prepare?.(fixture) ?? fixture;
    // In a browser, a path is a setting of the remote machine, not of the user.
    for (const scope of ['User', 'Machine']) {
      fs.mkdirSync(`${tmp}/data/${scope}`, { recursive: true });
      fs.writeFileSync(`${tmp}/data/${scope}/settings.json`, JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
    }

    server = startCodeServer(tmp, untrusted ? [] : ['--disable-workspace-trust']);
    const url = await listeningUrl(server);
    browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en-US' });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${url}?${second ? workspaceOf(tmp, [repo, second(repo)]) : `folder=${encodeURIComponent(repo)}`}`);
    await body(new Workbench(page, repo));
  } finally {
    await browser?.close();
    if (server?.exitCode === null && server.signalCode === null) {
      // The whole group, so that the extension host and the language server stop too.
      process.kill(-server.pid);
      await once(server, 'exit');
    }
    // The extension host may still be writing there, which is no failure of the test.
    await fs.promises.rm(tmp, { recursive: true, force: true, maxRetries: 5 }).catch(console.warn);
  }
}

/** A `prepare` that opens a folder beside the fixture, with only these texts by path. */
export function folderWith(files) {
  return (fixture) => {
    const folder = `${path.dirname(fixture)}/plain`;
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(`${folder}/${file}`), { recursive: true });
      fs.writeFileSync(`${folder}/${file}`, text);
    }
    return folder;
  };
}

/** The query that opens these folders in one window. */
function workspaceOf(tmp, folders) {
  const file = `${tmp}/both.code-workspace`;
  fs.writeFileSync(file, JSON.stringify({ folders: folders.map((folder) => ({ path: folder })) }));
  return `workspace=${encodeURIComponent(file)}`;
}

function startCodeServer(tmp, flags) {
  const prefix = process.env.CODE_SERVER_PREFIX;
  if (!prefix) throw new Error('Set CODE_SERVER_PREFIX to a conda prefix with code-server, or run .ci/vscode.');
  // Not bin/code-server: that wrapper takes `node` from PATH and splits arguments at spaces.
  const node = `${prefix}/bin/node`;
  const common = [
    `${prefix}/share/code-server/out/node/entry.js`,
    `--config=${tmp}/config.yaml`,
    `--user-data-dir=${tmp}/data`,
    `--extensions-dir=${tmp}/extensions`,
  ];
  const env = { ...process.env, XDG_DATA_HOME: tmp, XDG_CONFIG_HOME: tmp, EXTENSIONS_GALLERY: '{}' };
  execFileSync(node, [...common, '--install-extension', 'exposure.vsix'], { env });
  const serve = ['--auth=none', '--bind-addr=127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
  return spawn(node, [...common, ...serve, '--disable-proxy', ...flags], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
}

function listeningUrl(server) {
  return new Promise((resolve, reject) => {
    createInterface(server.stdout).on('line', (line) => {
      const found = /listening on (http:\S+)/.exec(line);
      if (found) resolve(found[1]);
    });
    server.once('exit', (code) => reject(new Error(`code-server stopped with code ${code}`)));
  });
}

export function launchChromium() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
