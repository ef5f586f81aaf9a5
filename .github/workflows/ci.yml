name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    container:
      # The scripts install Debian's packages, and the formatters' output depends on their versions.
      image: node:20-bookworm
      # The tests need perf events, namespaces and shared memory, and something that reaps orphans.
      options: --privileged --init --shm-size 2g
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: github.event_name != 'schedule'
        run: .ci/run
      - if: github.event_name == 'schedule'
        run: scripts/test-all
