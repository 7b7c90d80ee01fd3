- id: exposure
  name: exposure
  description: Check what Claude Code and Codex load from the repository.
  entry: exposure validate
  language: rust
  pass_filenames: false
  always_run: true
