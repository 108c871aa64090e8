"""What the terminal gives and takes: keys, lines of styled text, themes and the driver."""
