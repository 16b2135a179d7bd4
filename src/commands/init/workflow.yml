on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: <directory>
    steps:
      - uses: actions/checkout@v4
      # Set the repository variable NODERENDER_GIT to the git URL that you installed from.
      - run: cargo install --locked --git "$NODERENDER_GIT" noderender@<version>
        env:
          NODERENDER_GIT: ${{ vars.NODERENDER_GIT }}
      # <requirements>
      - run: noderender check --format github
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: noderender check --format markdown >> "$GITHUB_STEP_SUMMARY" || true
