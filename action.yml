name: moot review
description: AI models review a pull request and try to refute each other. What survives is shown beside the diff.
branding:
  icon: message-square
  color: gray-dark

inputs:
  models:
    description: The seats, separated by spaces, commas or lines. By default, the vendors whose keys the step has.
  fail-on:
    description: The least severity that fails the step. One of low, medium and high.
    default: high
  budget:
    description: A hard cap on the spending of each push, in US dollars.
  timeout:
    description: Seconds for the whole review. 900 by default.
  effort:
    description: How hard the models think. One of low, medium and high.
  exclude:
    description: Globs of files to set aside, one a line.
  context:
    description: Background for the seats.
  run:
    description: Let the seats prove findings with scripts, in a sandbox. It needs bubblewrap, and is ignored for a fork. Off, unless `config` turns it on.
  base-dismissals:
    description: Count only the base branch's dismissals. A fork's pull request always does.
    default: "false"
  config:
    description: The text of a config.toml.
  name:
    description: Tells this review's earlier run from that of another use of the action on the same pull request.
    default: review

outputs:
  status:
    description: One of passed, unresolved, partial and failed.
    value: ${{ steps.review.outputs.status }}
  run-id:
    description: The id of the run.
    value: ${{ steps.review.outputs.run-id }}
  findings:
    description: How many findings are open.
    value: ${{ steps.review.outputs.findings }}
  blocking:
    description: How many of them fail the step.
    value: ${{ steps.review.outputs.blocking }}
  json-file:
    description: The path of the result as JSON.
    value: ${{ steps.review.outputs.json-file }}
  sarif-file:
    description: The path of the findings as SARIF. Empty if the review has no verdict.
    value: ${{ steps.review.outputs.sarif-file }}

# Inputs reach a script only through `env`, where the shell cannot take them for code. Python runs isolated
# (-I) and outside the checkout, so that it loads nothing of the pull request's.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install moot
      id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: "" # The Python that pip starts to build moot is not isolated.
      run: |
        "$PYTHON" -I -m venv moot-venv
        moot-venv/bin/python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    # A cache cannot be rewritten, so each push saves a new one, and the newest is found by its prefix.
    - name: Restore the earlier review
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/moot-store-${{ inputs.name }}
        key: moot-${{ inputs.name }}-pr${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: moot-${{ inputs.name }}-pr${{ github.event.pull_request.number }}-

    - name: Review
      id: review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        MOOT_HOME: ${{ runner.temp }}/moot-home
        MOOT_ACTION_STORE: ${{ runner.temp }}/moot-store-${{ inputs.name }}
        MOOT_INPUT_MODELS: ${{ inputs.models }}
        MOOT_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        MOOT_INPUT_BUDGET: ${{ inputs.budget }}
        MOOT_INPUT_TIMEOUT: ${{ inputs.timeout }}
        MOOT_INPUT_EFFORT: ${{ inputs.effort }}
        MOOT_INPUT_EXCLUDE: ${{ inputs.exclude }}
        MOOT_INPUT_CONTEXT: ${{ inputs.context }}
        MOOT_INPUT_RUN: ${{ inputs.run }}
        MOOT_INPUT_BASE_DISMISSALS: ${{ inputs.base-dismissals }}
        MOOT_INPUT_CONFIG: ${{ inputs.config }}
      run: |
        exec moot-venv/bin/python -I -X utf8 -m moot.cli.action

    - name: Save this review for the next push
      if: ${{ !cancelled() && (steps.review.outputs.status == 'passed' || steps.review.outputs.status == 'unresolved') }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/moot-store-${{ inputs.name }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
