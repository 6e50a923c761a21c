"""The index that lets JPEG decoders start right at a crop.

It is on by default, and all pipelines of a process share it. It changes only their speed, never a
pixel. See docs/jpeg-index.md.
"""

from ._jpeg_index import BadFile, BuildReport, Status, build, configure, flush, status

__all__ = ["BadFile", "BuildReport", "Status", "build", "configure", "flush", "status"]
