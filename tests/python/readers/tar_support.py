"""Tar archives of pictures and labels, and short ways to read them."""

import random
import tarfile

from shard_support import epoch_of, open_reader

from stoker import fn


def samples(count, size=700):
    generator = random.Random(count)
    return [(generator.randbytes(size + index), b"%d" % index) for index in range(count)]


def members(pairs, key="{:03}"):
    return [
        (f"{key.format(index)}.{extension}", data)
        for index, pair in enumerate(pairs)
        for extension, data in zip(["jpg", "cls"], pair, strict=True)
    ]


def reader(paths, ext=("jpg", "cls"), **arguments):
    return open_reader(fn.readers.webdataset, paths=paths, ext=list(ext), **arguments)


def read(*arguments, **keywords):
    return epoch_of(reader(*arguments, **keywords))


def write_index(archive, path, version="v1.2"):
    with tarfile.open(archive) as opened:
        fields = [
            f"{m.name.partition('.')[2]} {m.offset_data} {m.size}"
            + (f" {m.name}" if version == "v1.2" else "")
            for m in opened
        ]
    lines = [" ".join(fields[start : start + 2]) for start in range(0, len(fields), 2)]
    path.write_text("\n".join([f"{version} {len(lines)}", *lines, ""]))
    return path


def link(archive, name, target, kind=tarfile.LNKTYPE):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    archive.addfile(info)
