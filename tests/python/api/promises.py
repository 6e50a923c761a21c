"""The stored form of the public interface, and what makes a change to it incompatible.

An interface maps each name to its traits. A parameter is named after its owner, as in
`stoker.Loader(names)`. Whatever a program may rely on is a trait, so a compatible change only adds.
"""

from pathlib import Path

RECORD = Path(__file__).parent / "public_api.txt"
_HEADING = "# What Stoker promises. Written by scripts/record-api; do not edit.\n"


def to_text(interface):
    lines = [" | ".join([name, *interface[name]]) for name in sorted(interface)]
    return _HEADING + "".join(f"{line}\n" for line in lines)


def from_text(text):
    rows = [line.split(" | ") for line in text.removeprefix(_HEADING).splitlines()]
    return {name: traits for name, *traits in rows}


def recorded():
    return from_text(RECORD.read_text(encoding="utf-8"))


def broken(old, new):
    """What would stop a program that was written for `old`."""
    found = []
    for name, traits in old.items():
        if name not in new:
            found.append(f"{name} is gone")
        elif lost := [trait for trait in traits if trait not in new[name]]:
            found.append(f"{name} has lost {lost}, and is now {new[name]}")
    for name in sorted(new.keys() - old.keys()):
        owner, is_parameter, _ = name.partition("(")
        is_optional = any(trait.startswith(("default ", "any number")) for trait in new[name])
        if is_parameter and owner in old and not is_optional:
            found.append(f"{name} is new, and has no default")
    return found


def added(old, new):
    return [name for name in sorted(new) if name not in old or set(new[name]) - set(old[name])]
