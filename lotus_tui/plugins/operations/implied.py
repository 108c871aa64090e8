"""`implied` and `synthesise`."""
