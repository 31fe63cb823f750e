name: goalgate
on:
  pull_request:
    # A maintainer's label grants a waiver or an approval, for the run that it starts.
    types: [opened, reopened, synchronize, labeled]
permissions:
  contents: read
jobs:
  goalgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the project and its tools
        run: |
          python -m venv .venv
          .venv/bin/pip install -e '.[dev]'
      - uses: ./.github/actions/goalgate
