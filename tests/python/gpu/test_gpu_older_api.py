import numpy as np
from support import values, write_photos

from stoker import Pipeline, backend, ops, types


class Hybrid(Pipeline):
    def __init__(self, root, decoder_device, device):
        super().__init__(2, 1, 0, seed=12)
        self.input = ops.FileReader(file_root=root)
        self.decode = ops.ImageDecoderRandomCrop(device=decoder_device, host_memory_padding=1)
        self.finish = ops.Compose(
            [
                ops.Resize(device=device, resize_x=6, resize_y=1),
                ops.CropMirrorNormalize(device=device, output_layout=types.NCHW),
            ]
        )

    def define_graph(self):
        images = self.decode(self.input()[0])
        return self.finish(images), images.property("layout")


def test_a_subclass_gives_on_the_gpu_what_it_gives_on_the_cpu(tmp_path):
    write_photos(tmp_path, 2)
    assert backend.GetCUDADeviceCount() > 0
    expected = Hybrid(tmp_path, "cpu", "cpu").run()[0].as_array()[:, :, 0]
    for decoder_device in ("cpu", "mixed"):
        pipe = Hybrid(tmp_path, decoder_device, "gpu")
        pipe.schedule_run()
        images, layouts = pipe.share_outputs()
        tensor = images.as_tensor()
        assert type(tensor) is backend.TensorGPU
        assert tensor.squeeze()
        np.testing.assert_allclose(tensor.as_cpu(), expected, atol=1)
        assert values(layouts) == [list(b"HWC")] * 2
