"""The enumerations that tune DALI's executor. Programs pass them, and Stoker ignores them."""

import enum


class StreamPolicy(enum.Enum):
    """For a pipeline's `stream_policy`, which is ignored."""

    UNSPECIFIED = enum.auto()
    SINGLE = enum.auto()
    PER_BACKEND = enum.auto()
    PER_OPERATOR = enum.auto()


class OperatorConcurrency(enum.Enum):
    """For a pipeline's `concurrency`, which is ignored."""

    UNSPECIFIED = enum.auto()
    NONE = enum.auto()
    BACKEND = enum.auto()
    FULL = enum.auto()


class PipelineAPIType(enum.Enum):
    """The ways to run a pipeline, which DALI keeps apart and Stoker lets a program mix."""

    BASIC = 0
    ITERATOR = 1
    SCHEDULED = 2
