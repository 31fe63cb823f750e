name: goalgate
description: Judge a pull request against the whole workflow, by the policy of its base.
inputs:
  base:
    description: The ref to judge against. By default the pull request's base branch, or the commit before a push.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  maintainers:
    description: >-
      The logins whose labels count, separated by spaces or commas. By default a label counts from any person
      but the pull request's author, and from the repository's owner.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    # Values reach the scripts through the environment only, and -I keeps the judged tree off Python's path.
    - name: Install goalgate from the action's own commit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "${PYTHON:-python3}" -I -m venv "$RUNNER_TEMP/goalgate"
        "$RUNNER_TEMP/goalgate/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH/../../.."
    - name: Judge the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GOALGATE_BASE: ${{ inputs.base }}
        GOALGATE_MAINTAINERS: ${{ inputs.maintainers }}
      run: |
        "$RUNNER_TEMP/goalgate/bin/python" -I "$GITHUB_ACTION_PATH/judge.py"
