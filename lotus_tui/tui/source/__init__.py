"""The editor of source text, for any language."""
