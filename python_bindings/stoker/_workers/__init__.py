"""Runs the Python code of a pipeline: in worker processes, or else in the trainer's."""
