"""PRISM's formats: the explicit `.tra` and `.lab`, and its modelling and property languages."""
