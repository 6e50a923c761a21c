"""What a loader and a pipeline report about the data that they delivered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BadSample:
    """A sample that `on_error` skipped or substituted."""

    __module__ = "stoker"

    epoch: int
    #: In the dataset.
    index: int
    #: The message that its `DataError` would have had.
    reason: str


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class LoaderStats:
    """Counts over the batches that one loader has handed over, without their padding samples.

    Tokens and sequences are those of the graph's first `pad_sequence`. A rate of nothing is 0.
    """

    __module__ = "stoker"

    batches: int
    samples: int
    #: Those that were kept, without padding.
    tokens: int
    padding_tokens: int
    sequences: int
    truncated_sequences: int
    truncated_tokens: int
    bad_samples: int
    #: How long the loop waited for batches that were not ready.
    waiting_seconds: float
    seconds: float
    #: Of the samples that decoded JPEG files, those that found them all indexed, and the others.
    jpeg_index_hits: int
    jpeg_index_misses: int

    @property
    def samples_per_second(self) -> float:
        return _ratio(self.samples, self.seconds)

    @property
    def tokens_per_second(self) -> float:
        return _ratio(self.tokens, self.seconds)

    @property
    def tokens_per_batch(self) -> float:
        return _ratio(self.tokens, self.batches)

    @property
    def truncation_rate(self) -> float:
        """The share of sequences that were cut."""
        return _ratio(self.truncated_sequences, self.sequences)

    @property
    def padding_rate(self) -> float:
        """The share of the padded tensors' elements that is padding."""
        return _ratio(self.padding_tokens, self.tokens + self.padding_tokens)

    @property
    def jpeg_index_hit_rate(self) -> float:
        """Of the samples that decoded JPEG files, the share that found them indexed."""
        return _ratio(self.jpeg_index_hits, self.jpeg_index_hits + self.jpeg_index_misses)

    def __str__(self) -> str:
        parts = [f"{self.samples} samples at {self.samples_per_second:.0f}/s"]
        if self.sequences:
            parts += [
                f"{self.tokens_per_second:.0f} tokens/s",
                f"{self.tokens_per_batch:.0f} tokens/batch",
                f"{self.truncation_rate:.1%} truncated",
                f"{self.padding_rate:.1%} padding",
            ]
        if self.jpeg_index_hits or self.jpeg_index_misses:
            parts.append(f"{self.jpeg_index_hit_rate:.1%} JPEG index hits")
        waiting = f"waited {self.waiting_seconds:.2f} of {self.seconds:.2f} s"
        return ", ".join([*parts, f"{self.bad_samples} bad", waiting])
