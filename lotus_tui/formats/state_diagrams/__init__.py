"""State diagrams of other tools, read as machines and written from them."""
