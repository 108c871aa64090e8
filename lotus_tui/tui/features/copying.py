"""Copying what is on the screen."""
