"""Nodes, under the name of DALI's module for them."""

from ._graph import DataNode
from ._subscript import newaxis

__all__ = ["DataNode", "newaxis"]
