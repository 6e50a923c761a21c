"""The names that DALI has, and what to use in place of those that Stoker lacks."""

#: The release of DALI that these lists describe.
VERSION = "1.53.0"

#: The operators of `fn`, under their current names.
OPERATORS = tuple(
    """
    arithmetic_generic_op audio_resample batch_permutation bb_flip bbox_paste bbox_rotate
    box_encoder brightness brightness_contrast cast cast_like cat color_space_conversion color_twist
    constant contrast coord_flip coord_transform copy crop crop_mirror_normalize
    decoders.audio decoders.image decoders.image_crop decoders.image_random_crop
    decoders.image_slice decoders.numpy
    dl_tensor_python_function dump_image element_extract erase expand_dims
    experimental.debayer experimental.decoders.image experimental.decoders.image_crop
    experimental.decoders.image_random_crop experimental.decoders.image_slice
    experimental.decoders.video experimental.equalize experimental.filter experimental.inflate
    experimental.inputs.video experimental.peek_image_shape experimental.readers.fits
    experimental.readers.video experimental.remap experimental.tensor_resize
    external_source flip full full_like gaussian_blur get_property grid_mask hsv hue io.file.read
    jitter jpeg_compression_distortion laplacian lookup_table mel_filter_bank mfcc multi_paste
    noise.gaussian noise.salt_and_pepper noise.shot
    nonsilent_region normalize one_hot ones ones_like optical_flow pad paste peek_image_shape
    per_frame permute_batch power_spectrum preemphasis_filter python_function
    random.beta random.choice random.coin_flip random.normal random.uniform
    random_bbox_crop random_crop_generator random_resized_crop
    readers.caffe readers.caffe2 readers.coco readers.file readers.mxnet readers.nemo_asr
    readers.numpy readers.sequence readers.tfrecord readers.video readers.video_resize
    readers.webdataset
    reductions.max reductions.mean reductions.mean_square reductions.min reductions.rms
    reductions.std_dev reductions.sum reductions.variance
    reinterpret reshape resize resize_crop_mirror roi_random_crop rotate saturation
    segmentation.random_mask_pixel segmentation.random_object_bbox segmentation.select_masks
    sequence_rearrange shapes slice spectrogram sphere squeeze ssd_random_crop stack
    subscript_dim_check tensor_subscript to_decibels
    transforms.combine transforms.crop transforms.rotation transforms.scale transforms.shear
    transforms.translation
    transpose warp_affine water zeros zeros_like
    """.split()  # noqa: SIM905
)

#: The older names of operators, each with the current one.
OLD_NAMES = {
    "audio_decoder": "decoders.audio",
    "caffe2_reader": "readers.caffe2",
    "caffe_reader": "readers.caffe",
    "coco_reader": "readers.coco",
    "coin_flip": "random.coin_flip",
    "experimental.audio_resample": "audio_resample",
    "fast_resize_crop_mirror": "resize_crop_mirror",
    "file_reader": "readers.file",
    "image_decoder": "decoders.image",
    "image_decoder_crop": "decoders.image_crop",
    "image_decoder_random_crop": "decoders.image_random_crop",
    "image_decoder_slice": "decoders.image_slice",
    "mxnet_reader": "readers.mxnet",
    "nemo_asr_reader": "readers.nemo_asr",
    "normal_distribution": "random.normal",
    "numpy_reader": "readers.numpy",
    "sequence_reader": "readers.sequence",
    "tfrecord_reader": "readers.tfrecord",
    "transform_translation": "transforms.translation",
    "uniform": "random.uniform",
    "video_reader": "readers.video",
    "video_reader_resize": "readers.video_resize",
}


def _each(table: dict[str, str]) -> dict[str, str]:
    return {name: advice for names, advice in table.items() for name in names.split()}


#: What to do in place of each operator that Stoker lacks.
OPERATOR_ALTERNATIVES = _each(
    {
        "arithmetic_generic_op": "use Python's operators on nodes, or `stoker.math`",
        "subscript_dim_check tensor_subscript": "subscript the node",
        "dl_tensor_python_function": "use `fn.python_function`",
        "dump_image": "save the images in a `fn.python_function` with `num_outputs=0`",
        "experimental.debayer experimental.remap optical_flow": (
            "call OpenCV in `fn.python_function`"
        ),
        "experimental.decoders.video experimental.inputs.video experimental.readers.video "
        "readers.video readers.video_resize": (
            "decode the frames with a video library in `fn.readers.dataset`"
        ),
        "experimental.inflate": "decompress in `fn.python_function`",
        "experimental.readers.fits": "read the files with Astropy in `fn.readers.dataset`",
        "jitter sphere water": "use `fn.warp_affine`, or OpenCV's remap in `fn.python_function`",
        "readers.caffe readers.caffe2": "read the LMDB database in `fn.readers.dataset`",
        "readers.sequence": "stack the frames in `fn.readers.dataset`",
    }
)

#: The same for modules and for other names, by their paths below the package.
OTHER_ALTERNATIVES = _each(
    {
        "experimental experimental.dynamic experimental.eager": "use `stoker.eager`",
        "external_source": "use `fn.external_source` or `ops.ExternalSource`",
        "pickling": 'install cloudpickle, or use `py_start_method="fork"`',
        "plugin_manager.load_directory": "call `plugin_manager.load_library` for each file",
        "plugin.tf plugin.paddle": "use `stoker.Loader`, and convert its NumPy arrays",
        "plugin.numba": "call the compiled function in `fn.python_function`",
        "plugin.triton": "call `Pipeline.run` with named inputs in a Python back end",
        "plugin.pytorch.experimental": "use `fn.readers.dataset` with `stoker.Loader`",
        "plugin.jax.clu": "use `plugin.jax.DALIGenericIterator`",
        "plugin.jax.fn": "use `fn.python_function`",
        "backend.GetSchema backend.TryGetSchema backend.OpSchema backend.OpSpec "
        "ops.Operator.schema ops.Operator.schema_name ops.Operator.spec": (
            "use `help` and `inspect.signature` on the function in `fn`"
        ),
        "backend.RegisteredCPUOps backend.RegisteredGPUOps backend.RegisteredMixedOps "
        "ops.cpu_ops ops.gpu_ops ops.mixed_ops": "use `dir(fn)`",
        "types.ConstantNode": "use `types.Constant`",
        "types.CUDAStream": "pass the stream, or its handle, as it is",
        "types.STRING": "use `types.UINT8` for the bytes of a text",
        "Pipeline.executor_statistics Pipeline.external_source_shm_statistics": (
            "use `Loader.stats`"
        ),
        "Pipeline.input_feed_count": "feed each input once for each batch",
        "Pipeline.output_stream tensors.TensorGPU.stream tensors.TensorListGPU.stream": (
            "give your own stream to `Pipeline.run` as `cuda_stream`"
        ),
        "tensors.Tensor.reinterpret tensors.TensorList.reinterpret": "use `eager.reinterpret`",
        "tensors.TensorList.reset": "drop the batch",
    }
)

_CAPITALS = {
    "bbox": "BBox",
    "coco": "COCO",
    "dl": "DL",
    "mfcc": "MFCC",
    "mxnet": "MXNet",
    "rms": "RMS",
    "roi": "ROI",
    "ssd": "SSD",
    "tfrecord": "TFRecord",
}


def alternative(operator: str) -> str:
    """What to do in place of a missing operator, under any of its names."""
    current = OLD_NAMES.get(operator, operator)
    return OPERATOR_ALTERNATIVES.get(current, "use `fn.python_function`")


def class_path(path: str) -> str:
    """The path under `ops` of the operator that has `path` under `fn`."""
    *groups, name = path.split(".")
    words = [_CAPITALS.get(word, word.capitalize()) for word in name.split("_")]
    return ".".join([*groups, "".join(words)])
