"""What `cmake --install` installs. Projects are built against it by test_embedding.py and .ci/."""

import re
import subprocess

import pytest
from plugin_support import BUILD, ROOT, needs_build

pytestmark = needs_build

LISTS = (ROOT / "cmake" / "public_headers.cmake").read_text()
#: The standard's headers have no folder, and no suffix but for C's.
STANDARD = re.compile(r"[a-z_]+|std(bool|def|int)\.h")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True
    )
    return folder


def listed(kind):
    return re.search(rf"set\(STOKER_{kind}_HEADERS([^)]*)\)", LISTS)[1].split()


def test_the_headers_are_those_that_the_entries_need(prefix):
    include = prefix / "include"
    waiting = ["stoker/version.h", *(f"stoker/{path.split('/')[-1]}" for path in listed("ENTRY"))]
    reached = set()
    while waiting:
        reached.add(header := waiting.pop())
        for name in re.findall(r'^#include [<"](.*)[>"]', (include / header).read_text(), re.M):
            if name.startswith("stoker/"):
                waiting += {name} - reached
            elif (header, name) != ("stoker/testing.h", "gtest/gtest.h"):
                assert STANDARD.fullmatch(name), f"{header} includes {name}"
    installed = {str(path.relative_to(include)) for path in include.rglob("*") if path.is_file()}
    assert installed == reached

    marked = {name for name in installed if "Not part of" in (include / name).read_text()[:20]}
    assert marked == {f"stoker/{name}" for name in listed("SUPPORTING")}


def test_the_package_can_be_moved(prefix):
    assert not [
        path for path in prefix.rglob("*") if path.is_symlink() and path.readlink().is_absolute()
    ]
    files = list(prefix.rglob("*.cmake"))
    assert "StokerConfig.cmake" in [path.name for path in files]
    for path in files:
        assert str(prefix) not in path.read_text() and str(ROOT) not in path.read_text()
    for library in prefix.rglob("*.so"):
        dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True)
        assert "python" not in dynamic and str(BUILD) not in dynamic


def test_the_library_exports_only_its_own_names(prefix):
    command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols"]
    symbols = subprocess.check_output([*command, *prefix.rglob("libstoker.so")], text=True).split()
    assert any("load_plugin" in symbol for symbol in symbols)
    assert [name for name in symbols if not re.match(r"stoker_|_Z(T[ISV])?NK?6stoker", name)] == []
    assert [name for name in symbols if re.search("N_AVX2|N_NEON|protobuf|schema_of", name)] == []
