name: noderender
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Set the repository variable NODERENDER_GIT to the git URL that you installed from.
      - run: cargo install --locked --git "$NODERENDER_GIT" noderender
        env:
          NODERENDER_GIT: ${{ vars.NODERENDER_GIT }}
      - run: noderender check --format github
      - run: noderender lint --format github
