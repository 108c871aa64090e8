"""What charts and process terms mean: their traces, deadlocks and races."""
