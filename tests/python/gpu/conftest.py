import pytest

from stoker import _native


@pytest.fixture(autouse=True)
def _needs_a_gpu():
    if _native.gpu_count() == 0:
        pytest.skip("there is no GPU; run these tests with scripts/with-gpu-emulator")
