"""The one way to add a feature: operations and formats, and the built-in ones."""
