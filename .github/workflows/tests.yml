name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install OpenMP, for XGBoost and LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Install
        run: python -m pip install -c .ci/constraints.txt -e ".[test,dev,students]"
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports
      - name: Try the lowest versions allowed
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: .ci/lowest "$RUNNER_TEMP/lowest"
      - name: Prove the sandbox
        # Without this, the sandbox's tests would skip on a runner that has none.
        if: runner.os != 'Windows'
        run: |
          grader doctor | tee "$RUNNER_TEMP/doctor.txt"
          grep -q 'Can do ordinary work  *yes' "$RUNNER_TEMP/doctor.txt"
      - name: Take the main paths
        run: env -u GITHUB_ACTIONS python tools/wine/main_paths.py "$RUNNER_TEMP/main paths"
      - name: Test
        if: ${{ !cancelled() }}
        # Otherwise each `grader check` in a test would report to this job.
        run: env -u GITHUB_ACTIONS python -m pytest -n auto
