# Written by scripts/generate. Do not edit.

from . import file as file
