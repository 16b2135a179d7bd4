- id: noderender-check
  name: noderender check
  description: Fails if the rendered files differ from the golden tree
  entry: noderender check
  language: python
  pass_filenames: false
  always_run: true

- id: noderender-lint
  name: noderender lint
  description: Finds faults that a passing render hides
  entry: noderender lint
  language: python
  pass_filenames: false
  always_run: true
