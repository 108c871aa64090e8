"""Models as grids of terminal cells. Nothing here knows Textual."""
