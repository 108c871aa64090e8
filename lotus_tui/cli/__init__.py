"""The `lotus` command: a subcommand for each operation, and the way into the app."""
