"""Commands that work across features: undo, palette, command line, clipboard and themes."""
