"""Questions about machines: a machine goes in, a result comes out."""
