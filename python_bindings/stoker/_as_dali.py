"""Makes `import nvidia.dali` give Stoker."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import _dali_names
from ._errors import ArgumentError

_DALI = "nvidia.dali"


def install_as_dali() -> None:
    """Makes `import nvidia.dali`, and the import of its submodules, give Stoker's own modules.

    It is for libraries whose imports cannot be edited, and lasts for the rest of the process, its
    forks and Stoker's workers. Other `nvidia` packages are left alone. A second call does nothing.

    Libraries choose their code by `nvidia.dali.__version__`, so `stoker.__version__` becomes that
    of the DALI whose API Stoker has, with its own as a suffix: "1.53.0+stoker.0.1.0".

    Raises:
        ArgumentError: DALI itself has been imported already.
    """
    if is_installed():
        return
    if any(f"{name}.".startswith(f"{_DALI}.") for name in [*sys.modules]):
        raise ArgumentError(
            "nvidia.dali has been imported already, and the program would mix its objects with "
            "Stoker's; call install_as_dali() before any import of it"
        )
    sys.meta_path.insert(0, _Finder)
    if "nvidia" not in sys.modules and importlib.util.find_spec("nvidia") is None:
        spec = ModuleSpec("nvidia", None, is_package=True)
        spec.submodule_search_locations = _NvidiaFolders()  # type: ignore[assignment]
        sys.modules["nvidia"] = importlib.util.module_from_spec(spec)
    package = importlib.import_module(_DALI)
    vars(package)["__version__"] = f"{_dali_names.VERSION}+stoker.{package.__version__}"


def is_installed() -> bool:
    return _Finder in sys.meta_path


def _own_name(name: str) -> str:
    return "stoker" + name.removeprefix(_DALI)


class _Finder:
    """Comes first, or Python would load a second copy of each of Stoker's files."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not f"{name}.".startswith(f"{_DALI}."):
            return None
        if _own_name(name) not in sys.modules and importlib.util.find_spec(_own_name(name)) is None:
            return None
        return ModuleSpec(name, _Loader())  # type: ignore[arg-type]


class _Loader:
    """It has no base class, since `importlib.abc` is slow to import."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives whatever is here once this returns.
        sys.modules[module.__name__] = importlib.import_module(_own_name(module.__name__))


class _NvidiaFolders:
    """The `__path__` of `nvidia` where none is installed. It follows changes of `sys.path`."""

    def __iter__(self) -> Iterator[str]:
        folders = (os.path.join(entry, "nvidia") for entry in sys.path if isinstance(entry, str))
        return filter(os.path.isdir, folders)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: int) -> str:
        return list(iter(self))[index]
