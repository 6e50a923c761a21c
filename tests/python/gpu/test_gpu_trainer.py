import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

import stoker

ROOT = Path(__file__).parents[3]
# The package is imported from <build>/python/stoker.
TRAINER = Path(stoker.__file__).parents[2] / "examples" / "trainer"
PICTURES = 8  # An epoch is one short batch.
SMALLEST_DEVIATION = 57.12


@pytest.mark.skipif(not TRAINER.exists(), reason="an installed package has no C++ trainer")
def test_the_cpp_trainer_gets_the_cpus_batch_from_a_mixed_decoder(tmp_path):
    generate = runpy.run_path(str(ROOT / "examples" / "pictures.py"))["generate"]
    generate(tmp_path / "pictures", PICTURES)

    def first_batch(*options):
        output = tmp_path / "batch"
        subprocess.run([TRAINER, *options, tmp_path / "pictures", "1", output], check=True)
        words = np.fromfile(output, np.float32)
        return words[:-PICTURES], words[-PICTURES:].view(np.int32)

    images, labels = first_batch("--gpu")
    expected_images, expected_labels = first_batch()
    assert images.size == PICTURES * 3 * 224 * 224
    np.testing.assert_array_equal(labels, expected_labels)
    # Resized bytes may differ by one level, and most do not.
    assert np.abs(images - expected_images).max() <= 1.001 / SMALLEST_DEVIATION
    assert np.mean(images != expected_images) < 0.2
