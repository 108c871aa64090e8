"""A machine on show: its graph and its table, and the commands that draw and explore it."""
