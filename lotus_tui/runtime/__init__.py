"""Running a machine step by step."""
