// Packs exposure.vsix for this platform, with the server from EXPOSURE_BIN or the checkout's release build.
import fs from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const name = process.platform === 'win32' ? 'exposure.exe' : 'exposure';
const binary = process.env.EXPOSURE_BIN ?? `../../target/release/${name}`;
if (!fs.existsSync(binary)) {
  console.error(`No server at ${binary}: run "cargo build --release" or set EXPOSURE_BIN.`);
  process.exit(1);
}

await build({
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode'],
});

fs.mkdirSync('server', { recursive: true });
fs.copyFileSync(binary, `server/${name}`);
fs.copyFileSync('../../LICENSE', 'LICENSE');

await createVSIX({
  packagePath: 'exposure.vsix',
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
