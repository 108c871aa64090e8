"""`minimize` and `compare`."""
