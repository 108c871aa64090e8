"""Plain, immutable data: machines, projects, their edits and history. No I/O."""
