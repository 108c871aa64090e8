"""The terminal app. docs/architecture.md says how its parts fit."""
