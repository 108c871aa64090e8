"""Reading and writing files: one module or package for each format."""
