"""Elementwise functions of nodes. `+`, `-`, `*` and `/` are methods of the nodes themselves."""

__all__: list[str] = []
