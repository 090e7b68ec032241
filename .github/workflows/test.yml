# What needs only Rust, on each system. The tests against LLVM and the corpus are .ci/run's.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
      - run: cargo +1.95 fmt --all --check
      - run: cargo +1.95 clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo +1.95 test --workspace --locked --no-fail-fast
      - name: PowerShell waits for the program, and gets its output and status
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $findings = Get-Content samples/two-catchrets.ll | target/debug/cfgscope check - --json | ConvertFrom-Json
          target/debug/cfgscope check missing.ll
          exit [int]($LASTEXITCODE -ne 2 -or $null -eq $findings)
