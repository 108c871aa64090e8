"""Generated test cases."""
