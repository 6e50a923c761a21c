"""Iterators that hand a pipeline's batches to a training framework."""
