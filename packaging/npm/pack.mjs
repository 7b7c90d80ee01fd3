// Usage: node pack.mjs PROGRAM FOLDER. Writes two tarballs: the launcher, and the program for this platform.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const NAME = 'exposure-cli';
// The Linux builds are static, so one serves every C library.
const PLATFORMS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-x64'];

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.join(here, '../..');
const platform = `${process.platform}-${process.arch}`;
const [program, folder] = process.argv.slice(2);
if (!folder || !fs.existsSync(program) || !PLATFORMS.includes(platform)) {
  console.error(`Usage: node pack.mjs PROGRAM FOLDER, on one of ${PLATFORMS.join(', ')}`);
  process.exit(1);
}

const crate = fs.readFileSync(path.join(root, 'Cargo.toml'), 'utf8');
const ofCrate = (key) => crate.match(new RegExp(`^${key} = "(.*)"`, 'm'))[1];
const version = ofCrate('version');

/** `files` maps each path in the package to its source. */
function pack(manifest, files) {
  const staged = fs.mkdtempSync(path.join(os.tmpdir(), 'exposure-'));
  for (const [name, source] of Object.entries({ ...files, LICENSE: path.join(root, 'LICENSE') })) {
    fs.cpSync(source, path.join(staged, name), { dereference: true });
  }
  const whole = { name: NAME, version, license: ofCrate('license'), ...manifest };
  fs.writeFileSync(path.join(staged, 'package.json'), `${JSON.stringify(whole, null, 2)}\n`);
  const tarball = execSync('npm pack --silent', { cwd: staged, encoding: 'utf8' }).trim();
  fs.cpSync(path.join(staged, tarball), path.join(folder, tarball));
  fs.rmSync(staged, { recursive: true });
  console.log(path.join(folder, tarball));
}

pack(
  {
    description: ofCrate('description'),
    bin: { exposure: 'bin/exposure.js' },
    engines: { node: '>=18' },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((each) => [`${NAME}-${each}`, version])),
  },
  { 'bin/exposure.js': path.join(here, 'bin/exposure.js'), 'README.md': path.join(root, 'README.md') },
);
pack(
  {
    name: `${NAME}-${platform}`,
    description: `The program of ${NAME} for ${platform}`,
    os: [process.platform],
    cpu: [process.arch],
    // Yarn would keep it in a zip file, from which it cannot run.
    preferUnplugged: true,
  },
  { [process.platform === 'win32' ? 'exposure.exe' : 'exposure']: program },
);
