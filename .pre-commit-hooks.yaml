- id: exposure-system
  name: exposure
  description: Check what coding agents load from the repository, with the exposure on PATH.
  entry: exposure validate
  language: system
  pass_filenames: false
  always_run: true

# pre-commit builds this one without `--locked`, and has no way to pass that flag.
- id: exposure
  name: exposure
  description: Check what coding agents load from the repository, with an exposure that pre-commit builds.
  entry: exposure validate
  language: rust
  pass_filenames: false
  always_run: true
