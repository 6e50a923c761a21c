"""`python -m stoker` is the `stoker` command."""

import sys as _sys

from . import _cli

if __name__ == "__main__":
    _sys.exit(_cli.main())
