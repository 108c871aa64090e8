"""Charts and traces for other programs to draw: `latex`, `mermaid` and `plantuml`."""
