"""The panes of the screen: each turns some state into lines of styled text."""
