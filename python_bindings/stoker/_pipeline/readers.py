"""What a pipeline can tell about its readers."""

from typing import Any, overload

from .building import Building


class Readers(Building):
    @overload
    def reader_meta(self, name: str) -> dict[str, int]: ...
    @overload
    def reader_meta(self, name: None = None) -> dict[str, dict[str, int]]: ...
    def reader_meta(self, name: str | None = None) -> Any:
        """The size and sharding of the reader called `name`, or of each named reader."""
        built = self._build()
        if name is not None:
            return built.describe_reader(name)
        # A dataset without a name is given one that begins so.
        names = [name for name in built.reader_names() if name and not name.startswith("__")]
        return {name: built.describe_reader(name) for name in names}

    @overload
    def epoch_size(self, name: str) -> int: ...
    @overload
    def epoch_size(self, name: None = None) -> dict[str, int]: ...
    def epoch_size(self, name: str | None = None) -> Any:
        """The samples in an epoch of the reader called `name`, or of each named reader.

        It counts all shards, and the padding that `pad_last_batch` adds to make them equal.
        """
        if name is not None:
            return self.reader_meta(name)["epoch_size_padded"]
        return {name: meta["epoch_size_padded"] for name, meta in self.reader_meta().items()}

    def class_names(self, name: str | None = None) -> list[str]:
        """The name of each label of the reader called `name`, or of the first that has names."""
        return self._build().class_names(name or "")
