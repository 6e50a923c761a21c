"""One cluster of two nodes for all tests here. test_ray.py runs them, or by hand:

python scripts/lib/loopback_only.py python -m pytest tests/python/ray_pool
"""

import os
import tempfile
from pathlib import Path

import pytest

from stoker.ray import Pool

if "STOKER_LOOPBACK_ONLY" not in os.environ:
    collect_ignore_glob = ["*"]

NODE = {"num_cpus": 2, "object_store_memory": 100 << 20, "include_dashboard": False}


@pytest.fixture(scope="session")
def cluster():
    import ray
    from ray.cluster_utils import Cluster

    here = Path(__file__).parent
    folders = [here, here.parent, *filter(None, [os.environ.get("PYTHONPATH")])]
    os.environ.update(
        PYTHONPATH=os.pathsep.join(map(str, folders)),
        RAY_enable_worker_prestart="0",
        RAY_prestart_worker_first_driver="0",
    )
    # Not pytest's folder, whose name is too long for a socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["RAY_TMPDIR"] = folder
        started = Cluster()
        try:
            started.add_node(no_monitor=True, **NODE)
            started.add_node(**NODE)
            os.environ["RAY_ADDRESS"] = started.address
            ray.init(started.address, logging_level="error")
            yield started
        finally:
            ray.shutdown()
            started.shutdown()


@pytest.fixture(scope="session")
def pool(cluster):
    """An actor on each node."""
    with Pool(2, timeout=60, actor_options={"scheduling_strategy": "SPREAD"}) as shared:
        yield shared
