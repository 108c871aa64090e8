"""`hide`, `relabel`, `prioritise` and `property`."""
