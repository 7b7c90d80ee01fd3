#!/usr/bin/env node
// Runs the program from the package for this platform, which npm chose among the optional dependencies.
const { spawn } = require('node:child_process');
const { name } = require('../package.json');

const platformPackage = `${name}-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function findProgram() {
  try {
    return require.resolve(`${platformPackage}/${process.platform === 'win32' ? 'exposure.exe' : 'exposure'}`);
  } catch {
    fail(`${platformPackage} is not installed: optional dependencies were left out, or this platform has no build`);
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });

// An editor or a CI job signals only this process. On Windows the console tells both, and kill() would not ask.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => process.platform === 'win32' || child.kill(signal));
}
child.on('error', (error) => fail(`cannot run ${program}: ${error.message}`));
child.on('exit', (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
