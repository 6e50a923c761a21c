# Written by scripts/generate. Do not edit.

from typing import Any

def read(
    filepaths: Any,
    /,
    *,
    device: str | None = None,
    use_o_direct: object = None,
    dont_use_mmap: object = None,
    layout: str | None = None,
    out: Any = None,
) -> Any:
    """Reads the file that each sample names.

    A URL works too, but is not read ahead as it is by `readers.file`.

    Inputs:
        filepaths: The bytes of a path, as uint8. Zeros after it are padding.

    Accepted and ignored: use_o_direct, dont_use_mmap.
    """
