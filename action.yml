name: exposure
description: Annotate what coding agents do not load as meant, and sum up what a pull request changes at session start.
branding: { icon: eye, color: orange }

inputs:
  working-directory:
    description: The folder in which to run.
    default: .
  fail-on:
    description: The least severity that fails the job (error, warning, info or none). By default the configured one.
    default: ''
  max-growth:
    description: The most start tokens that a pull request may add. By default any number.
    default: ''
  program:
    description: An exposure that is installed already. By default that of the action's own revision.
    default: ''

runs:
  using: composite
  steps:
    - id: install
      if: inputs.program == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/install.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/check.sh"
      env:
        PROGRAM: ${{ inputs.program || steps.install.outputs.program }}
        FAIL_ON: ${{ inputs.fail-on }}
        MAX_GROWTH: ${{ inputs.max-growth }}
        BASE: ${{ github.event.pull_request.base.sha }}
