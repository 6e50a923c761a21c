import pytest
from support import write_photos

from stoker import jpeg_index


@pytest.fixture(autouse=True)
def empty_index():
    budget = jpeg_index.status().memory_budget
    jpeg_index.configure(memory_budget=0, directory=None)
    jpeg_index.configure(memory_budget=budget)
    yield
    jpeg_index.configure(memory_budget=budget, directory=None)


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", 12)
