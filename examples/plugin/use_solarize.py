"""Uses the plugin's operator at once, and in a pipeline."""

import argparse
from typing import Any

import numpy as np

import stoker
from stoker import eager, fn, plugin_manager

RAMP = np.arange(0, 256, 32, dtype=np.uint8)


@stoker.pipeline_def(batch_size=3, seed=1)
def solarized(device: str) -> Any:
    ramps = fn.external_source(lambda: [RAMP] * 3, device=device)
    threshold = fn.random.uniform(values=[64, 128, 192], dtype=stoker.types.INT32)
    return fn.example.solarize(ramps, threshold=threshold), threshold  # type: ignore[attr-defined]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="such as build/libstoker_example.so")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    arguments = parser.parse_args()

    plugin_manager.load_library(arguments.library)
    print(RAMP, "becomes", eager.example.solarize(RAMP))  # type: ignore[attr-defined]
    ramps, thresholds = solarized(arguments.device).run()
    for ramp, threshold in zip(ramps.as_cpu().as_array(), thresholds.as_array(), strict=True):
        print(f"from {threshold} up: {ramp}")


if __name__ == "__main__":
    main()
