# The usual arguments, so that `noderender check` and `noderender render` need none.
inventory: inventory.yml
playbook: site.yml
output: out
golden: golden
redact: true
