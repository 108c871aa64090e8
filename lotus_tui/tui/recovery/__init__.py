"""Keeping unsaved work through a hang-up, a signal or a crash, and offering it again."""
