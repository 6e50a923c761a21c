"""Programs in the styles that are published for DALI. It prints their results as JSON.

Usage: older_programs.py FOLDER [--stoker]. Nothing but `install_as_dali` differs between the two.
"""

import ctypes
import json
import sys
import warnings

import numpy as np

if "--stoker" in sys.argv:
    import stoker

    stoker.install_as_dali()

import nvidia.dali.ops as ops
import nvidia.dali.types as types
from nvidia.dali import fn
from nvidia.dali.backend import TensorListCPU
from nvidia.dali.pipeline import Pipeline
from nvidia.dali.pipeline.experimental import pipeline_def
from nvidia.dali.plugin.base_iterator import LastBatchPolicy, _DaliBaseIterator

ROOT = sys.argv[1]


def described(batch):
    values = batch.as_array()
    return [batch.layout(), str(values.dtype), values.shape, values.astype(float).ravel().tolist()]


class Validation(Pipeline):
    def __init__(self):
        super().__init__(3, 2, None, seed=12, exec_async=False, exec_pipelined=False)
        self.input = ops.FileReader(file_root=ROOT, shard_id=0, num_shards=1, random_shuffle=False)
        self.decode = ops.ImageDecoder(
            device="cpu",
            output_type=types.RGB,
            device_memory_padding=211025920,
            host_memory_padding=140544512,
        )
        self.resize = ops.Resize(
            resize_shorter=12.0, image_type=types.RGB, interp_type=types.INTERP_TRIANGULAR
        )
        self.normalize = ops.CropMirrorNormalize(
            device="cpu",
            output_dtype=types.FLOAT,
            output_layout=types.NCHW,
            crop=(8.0, 8.0),
            image_type=types.RGB,
            mean=[0.5 * 255] * 3,
            std=[64] * 3,
        )
        self.coin = ops.CoinFlip(probability=1)
        self.to_int64 = ops.Cast(dtype=types.INT64)

    def define_graph(self):
        self.jpegs, self.labels = self.input(name="Reader")
        images = self.resize(self.decode(self.jpegs))
        return [self.normalize(images, mirror=self.coin()), self.to_int64(self.labels)]


def subclass_with_old_names():
    pipe = Validation()
    pipe.build()
    images, labels = pipe.run()
    facts = [pipe.epoch_size("Reader"), pipe.num_outputs, pipe.exec_async, pipe.output_ndim()]
    return {"exact": [facts, described(labels)], "images": described(images)}


class ToChannelsFirst(ops.Transpose):
    def __init__(self, *args, device="cpu", **kwargs):
        super().__init__(*args, device=device, perm=[2, 0, 1], **kwargs)
        self.scale = 1 / 64

    def __call__(self, data, **kwargs):
        return super().__call__(data, **kwargs) * self.scale


def composed_operators():
    pipe = Pipeline(batch_size=2, num_threads=1, device_id=None)
    steps = ops.Compose([ops.decoders.Image(), ops.Crop(crop=[5, 4]), ToChannelsFirst()])
    with pipe:
        jpegs, _ = fn.file_reader(file_root=ROOT)
        images = steps(jpegs)
        pipe.set_outputs(images, fn.image_decoder(jpegs).property("layout"))
    images, layouts = pipe.run()
    return {"exact": described(layouts), "images": described(images)}


class Fed(Pipeline):
    """Epochs of three batches. The log shows how far ahead `iter_setup` is called."""

    def __init__(self, log, **options):
        super().__init__(2, 1, None, **options)
        self.values, self.labels = ops.ExternalSource(), ops.ExternalSource(name="labels")
        self.log, self.position = log, 0

    def define_graph(self):
        self.node = self.values()
        return self.node * 2, self.labels()

    def iter_setup(self):
        self.log.append(f"setup {self.position}")
        if self.position == 3:
            self.position = 0
            raise StopIteration
        self.feed_input(self.node, [np.float32([self.position + i]) for i in (0, 0.5)], layout="C")
        self.feed_input("labels", np.int32([[self.position], [7]]))
        self.position += 1


def fed_by_iter_setup():
    log = []
    for depth in (1, 2, 3):
        pipe = Fed(log, prefetch_queue_depth=depth)
        for _ in range(9):
            try:
                log.append([described(batch) for batch in pipe.run()])
            except StopIteration:
                log.append("end")
                pipe.reset()
            log.append(pipe.empty())
    return {"exact": log}


def scheduled_and_copied_out():
    log = []
    pipe = Fed(log)
    pipe.build()
    with pipe._check_api_type_scope(types.PipelineAPIType.ITERATOR):
        pipe.schedule_run()
        while not pipe.empty():
            batch = pipe.share_outputs()[0]
            tensor = batch.as_tensor()
            copy = np.empty(tensor.shape(), types.to_numpy_type(tensor.dtype))
            tensor.copy_to_external(ctypes.c_void_p(copy.ctypes.data))
            squeezed = [tensor.squeeze(), tensor.shape(), np.dtype(tensor.dtype()).name]
            log.append([copy.tolist(), squeezed, isinstance(batch, TensorListCPU)])
            pipe.release_outputs()
            pipe.schedule_run()
    return {"exact": log}


class NumpyIterator(_DaliBaseIterator):
    """An iterator for another framework, which takes its first step in the constructor."""

    def __init__(self, pipelines, **options):
        super().__init__(pipelines, **options)
        self._first_batch = None
        self._first_batch = next(self)
        self._ever_consumed = False

    def __next__(self):
        self._ever_consumed = True
        if self._first_batch is not None:
            step, self._first_batch = self._first_batch, None
            return step
        step = [outputs[0].as_array().ravel().tolist() for outputs in self._get_outputs()]
        self._schedule_runs()
        self._advance_and_check_drop_last()
        is_padded, kept = self._remove_padded()
        return (
            [labels[:n] for labels, n in zip(step, kept, strict=True)]
            if np.any(is_padded)
            else step
        )


def iterator_of_ones_own():
    @pipeline_def(num_threads=1, device_id=None, debug=False)
    def labels():
        return fn.readers.file(file_root=ROOT, pad_last_batch=True, name="Reader")[1]

    log = []
    for policy in LastBatchPolicy:
        for batch_size in (2, 5):
            iterator = NumpyIterator(
                labels(batch_size=batch_size),
                reader_name="Reader",
                last_batch_policy=policy,
                auto_reset=True,
            )
            log += [iterator._size_no_pad, iterator._shards_num, iterator._num_gpus, len(iterator)]
            log.append([step for step in iterator])  # noqa: C416
    return {"exact": log}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    programs = [
        subclass_with_old_names,
        composed_operators,
        fed_by_iter_setup,
        scheduled_and_copied_out,
        iterator_of_ones_own,
    ]
    print(json.dumps({program.__name__: program() for program in programs}))
