"""`tests`."""
