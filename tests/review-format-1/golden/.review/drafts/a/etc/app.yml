port: 6443
token: «unknown: token.stdout»
