"""The registered operations as commands and forms."""
