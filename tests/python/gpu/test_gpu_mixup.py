"""`mixup` and `cutmix` give the same bits on both devices."""

import numpy as np
import pytest
from support import build

from stoker import fn


@pytest.mark.parametrize("mix", [fn.mixup, fn.cutmix])
@pytest.mark.parametrize("uploads_labels", [False, True])
def test_labels_may_be_on_either_device_and_follow_the_images(mix, uploads_labels):
    def graph():
        images = fn.random.uniform(range=[0, 255], shape=[9, 8, 3], dtype="uint8")
        labels, options = fn.random.choice(4), {"num_classes": 4, "per_sample": True, "seed": 5}
        on_gpu = mix(images.gpu(), labels.gpu() if uploads_labels else labels, **options)
        assert [node.device for node in on_gpu] == ["gpu", "gpu"]
        return *mix(images, labels, **options), *on_gpu

    outputs = [np.array(out.as_cpu().as_tensor()) for out in build(graph, batch_size=4).run()]
    np.testing.assert_array_equal(outputs[2], outputs[0])
    np.testing.assert_array_equal(outputs[3], outputs[1])
