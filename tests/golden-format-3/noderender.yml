each: "*.yml"
inventory: hosts
extra-vars: port=80
allow-unknown: true
golden: golden
