"""Runs pipelines on the CPUs of a Ray cluster: give a `Pool` to a `Loader`. See docs/ray.md."""

from ._pool import Pool

__all__ = ["Pool"]
