"""Event logs: generating, replaying, annotating from them and learning from them."""
