# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.
