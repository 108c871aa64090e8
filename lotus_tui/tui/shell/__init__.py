"""The command table, the layout and the loop that runs commands. It imports no feature."""
