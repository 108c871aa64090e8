"""Graph algorithms that know nothing of what the nodes mean."""
