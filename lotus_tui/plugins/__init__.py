"""The one way to add a feature: the registry of operations and formats, and its plugins."""
