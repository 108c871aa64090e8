"""Open projects: the tree of their models, their files, and the guided tour."""
