"""What a node can tell about its samples, besides their values."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._graph import DataNode


class Metadata:
    """A base of `DataNode`, in whose own body the name `property` must stay Python's."""

    def property(self, key: str, *, device: str = "cpu") -> "DataNode":
        """Each sample's "source_info" or "layout", as the bytes of a text."""
        from ._graph import call

        return call("get_property", [self], {"key": key, "device": device})[0]

    def source_info(self, *, device: str = "cpu") -> "DataNode":
        """The file or record that each sample came from, as the bytes of a text."""
        return self.property("source_info", device=device)
