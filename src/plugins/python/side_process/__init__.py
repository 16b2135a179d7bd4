"""The Python half of the plugins module. `channel` describes the conversation."""
