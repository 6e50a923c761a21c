# Written by scripts/generate. Do not edit.

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal
from stoker._argument_types import Array, Bool, DType, Float, Floats, Input, Int, Ints, Path, Text, Texts
from stoker._operator_classes import Operator
from stoker.pipeline import DataNode
from stoker.tfrecord import Feature
from stoker.types import DALIDataType

class COCO(Operator):
    """Reads images with their boxes, labels and masks from a COCO annotations file.

    Images come in the order of their ids. The outputs are the image file's bytes, the boxes as
    float32 of shape (M, 4), their labels as int32 of shape (M,), and then what `polygon_masks` or
    `pixelwise_masks` adds, and what `image_ids` adds.

    An image with a bad record or annotation raises `DataError` when its turn comes.

    Args:
        annotations_file (str): The JSON file.
        file_root (str): The folder that each `file_name` is relative to: by default the JSON
            file's.
        images (str or list of str): Read only the images with these file names, in this order.
        ltrb (bool): Give boxes as left, top, right and bottom, not as left, top, width and height.
        ratio (bool): Give boxes and vertices as fractions of the image's annotated size.
        size_threshold (float): Leave out objects whose boxes are narrower or lower than this many
            pixels.
        skip_empty (bool): Leave out images that have no objects.
        include_iscrowd (bool): Keep the objects marked as `iscrowd`.
        avoid_class_remapping (bool): Use category ids as labels. Otherwise categories count from 1
            in the file's order.
        polygon_masks (bool): Add the polygons, as int32 rows of an object's index, a first vertex
            and one past the last, and the vertices, as float32 rows of x and y. An object with a
            run-length mask has no polygons.
        pixelwise_masks (bool): Add each pixel's label, as int32 of shape (H, W, 1), from polygons
            and run-length masks. The background is 0, and the greatest label wins where objects
            overlap.
        masks (bool): The older form of `polygon_masks`, whose rows count coordinates, not vertices.
        image_ids (bool): Add the image's id, with the shape (1,).
        image_id_dtype (DALIDataType): The type of that id: INT32 or INT64.
        preprocessed_annotations (str): DALI's own files are not read, so `annotations_file` is
            needed in any case.
        save_preprocessed_annotations (bool): Nothing is saved, and a warning says so.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: save_preprocessed_annotations_dir, dump_meta_files_path, initial_fill,
    lazy_init, prefetch_queue_depth, dont_use_mmap, skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        annotations_file: Text = "",
        file_root: Text = None,
        images: Texts = None,
        ltrb: Bool = False,
        ratio: Bool = False,
        size_threshold: Float = 0.1,
        skip_empty: Bool = False,
        include_iscrowd: Bool = True,
        avoid_class_remapping: Bool = False,
        polygon_masks: Bool = False,
        pixelwise_masks: Bool = False,
        masks: Bool = False,
        image_ids: Bool = False,
        image_id_dtype: DType | None = DALIDataType.INT32,
        preprocessed_annotations: Text = "",
        save_preprocessed_annotations: Bool = False,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        save_img_ids: Bool = None,
        meta_files_path: Text = None,
        dump_meta_files: Bool = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        save_preprocessed_annotations_dir: object = None,
        dump_meta_files_path: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> DataNode | Any: ...

class Dataset(Operator):
    """Reads anything that has `len()` and `[index]`, in the pipeline's Python workers.

    Arrays, tensors, numbers, lists of numbers, bytes and PIL images become tensors. Other values
    are pickled, for a `Loader` field whose name begins with an underscore. Raising
    `stoker.DataError` marks a bad sample. Any other exception fails its batch.

    Without `num_outputs` or `keys`, the first sample is read at once to see what it is: a tuple
    gives a list of nodes, a dict a dict of nodes, and anything else one node.

    Args:
        dataset: Such as a list, a `torch.utils.data.Dataset` or a Hugging Face dataset.
        num_outputs: Samples are tuples or lists of this length. With 1, a sample is the output.
        keys: Samples are dicts, and a node is returned for each of these keys, in a list. One
            string gives one node.
        labels: Each sample's class, for `balance_classes`. By default they are the dataset's
            `targets` or `labels`.
        fingerprint: Names this version of the data. A checkpoint is refused if this or the length
            differs.
        seed_generators: Seed `random`, `numpy.random` and PyTorch before each sample.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        num_outputs: int | None = None,
        keys: str | Iterable[Any] | None = None,
        labels: Any = None,
        fingerprint: str | None = None,
        seed_generators: bool = True,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, dataset: Any, /, *, name: str | None = None, **arguments: Any) -> Any: ...

class File(Operator):
    """Reads whole files and gives each a label.

    The files are those in `files`, those in `file_list`, or else those under `file_root`. There,
    each folder is a class, labelled from 0 in bytewise order of its name, and holds its files at
    any depth. A `file_root` with no folders is all class 0. Hidden names, `__MACOSX` and
    `Thumbs.db` are ignored.

    A file that is missing, unreadable, empty, not a regular file or larger than 4 GiB raises
    `DataError` when its turn comes.

    Args:
        file_root (str): The folder of class folders, or the folder that the paths in `files` or
            `file_list` are relative to. It may be a URL, a zip archive, or a folder in one, as in
            "data.zip/train".
        files (str or list of str): The paths or URLs to read, in order.
        labels (int or list of int): A label for each of `files`. By default a file's label is its
            position.
        file_list (str): A text file with a path, a space and an integer label on each line, or a
            CSV or TSV table with integers or texts as labels. Without `file_root`, paths are
            relative to the list's own folder.
        path_column (str): The heading of the list's column of paths, if several could be it.
        label_column (str): The heading of the list's column of labels, if several could be it.
        path_suffix (str): Added to each path in the list, such as ".png" if it leaves out
            extensions.
        label_names (str or list of str): The text in the list for each label, from 0. By default
            its texts are numbered in bytewise order.
        separator (str): The character between the list's cells, if several could be it. A space
            means DALI's format.
        encoding (str): The list's encoding, as iconv names it, unless it is UTF-8, UTF-16 or
            Windows-1252.
        file_filters (str or list of str): Shell patterns, one of which a file's name must match.
            Not applied to `files` or `file_list`.
        dir_filters (str or list of str): Shell patterns, one of which a class folder's name must
            match. Other folders take no label. Not applied to `files` or `file_list`.
        case_sensitive_filter (bool): Whether the patterns tell upper case from lower.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Returns:
        contents: The file's bytes, as uint8.
        labels: The file's label, as int32 of shape (1,).

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        file_root: Text = "",
        files: Texts = None,
        labels: Ints = None,
        file_list: Text = None,
        path_column: Text = None,
        label_column: Text = None,
        path_suffix: Text = None,
        label_names: Texts = None,
        separator: Text = None,
        encoding: Text = None,
        file_filters: Texts = ["*.jpg", "*.jpeg", "*.jfif", "*.png", "*.bmp", "*.tif", "*.tiff", "*.pnm", "*.ppm", "*.pgm", "*.pbm", "*.jp2", "*.webp", "*.gif", "*.avif", "*.flac", "*.ogg", "*.wav", "*.opus", "*.mp3"],
        dir_filters: Texts = ["*"],
        case_sensitive_filter: Bool = False,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> list[DataNode] | Any: ...

class MXNet(Operator):
    """Reads images and labels from MXNet RecordIO files.

    Records with labels but no data, in which face-recognition datasets keep the ranges of their
    identities, are not samples.

    Args:
        path (str or list of str): The .rec files, as paths or URLs. Each may be a pattern.
        index_path (str or list of str): The .idx file of each. Without them the files are scanned.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Returns:
        contents: The record's data, as uint8.
        labels: Its one or more labels, as float32.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        path: Texts = ...,
        index_path: Texts = None,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> list[DataNode] | Any: ...

class Mix(Operator):
    """Reads each sample from one of several readers, in set proportions.

    Each source goes through its own order again and again, wherever the mix's epochs end. By
    default an epoch is as long as those of the sources together. Shard the mix rather than its
    sources. Shuffling it shuffles them all. Its indices number the sources' samples one source
    after another.

    Inputs:
        sources: What each reader returned, which nothing else may use.

    Args:
        weights (float or list of float): Each source's share of the samples. By default it is in
            proportion to its length.
        num_outputs (int): How many outputs each reader has. In Python it is worked out.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        weights: Floats = None,
        num_outputs: Int = 1,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(
        self,
        sources: Input,
        /,
        *more: Input,
        name: str | None = None,
        **arguments: Any,
    ) -> Any: ...

class NemoAsr(Operator):
    """Reads and decodes the speech that NeMo manifests list.

    Each line of a manifest is a JSON object with an "audio_filepath", and optionally a "text", and
    an "offset" and a "duration" in seconds that pick a part of the file.

    The outputs are the audio, as `decoders.audio` gives it, and then those of the following that
    are asked for: its sample rate as a float32 scalar, the text's UTF-8 as uint8, and the sample's
    index as int64 of shape (1,).

    Args:
        manifest_filepaths (str or list of str): The manifests' paths or URLs, which may have braces
            and wildcards.
        sample_rate (float): The rate in Hz to resample to. Unless it is positive, each file keeps
            its own.
        min_duration (float): If positive, leave out entries with a smaller "duration", or with
            none.
        max_duration (float): If positive, leave out entries with a greater "duration".
        read_sample_rate (bool): Give the sample rate.
        read_text (bool): Give the text, which is empty if there is none.
        read_idxs (bool): Give the index among the entries that are kept.
        downmix (bool): Take the mean of the channels.
        dtype (DALIDataType): float32, in which full scale is -1 to 1, or int16 or int32, in which
            it is the whole range.
        quality (float): From 0 to 100: resampling keeps frequencies up to 65% of the lower Nyquist
            frequency at 0, 91% at 50 and 98% at 100. It never aliases.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: normalize_text, initial_fill, lazy_init, prefetch_queue_depth,
    dont_use_mmap, skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        manifest_filepaths: Texts = ...,
        sample_rate: Float = -1,
        min_duration: Float = 0,
        max_duration: Float = 0,
        read_sample_rate: Bool = True,
        read_text: Bool = True,
        read_idxs: Bool = False,
        downmix: Bool = True,
        dtype: DType | None = DALIDataType.FLOAT,
        quality: Float = 50,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        normalize_text: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> DataNode | Any: ...

class Numpy(Operator):
    """Reads arrays from NumPy's .npy and .npz files.

    The files are those in `files`, those in `file_list`, or else those at any depth under
    `file_root`. They must agree in rank and, without `dtype`, in dtype. Any byte order and Fortran
    order are read. Pickled objects are refused.

    Args:
        file_root (str): The folder to search, or the folder that the paths in `files` or
            `file_list` are relative to.
        file_filter (str): A shell pattern that the names under `file_root` must match. By default
            "*.npy", or with `keys` "*.npz", in any letter case.
        files (str or list of str): The paths to read, in order.
        file_list (str): A text file with a path on each line. Without `file_root`, paths are
            relative to the list's own folder.
        keys (str or list of str): The names of the arrays to read from each .npz file, which give
            one output each. Without it, a file must hold one array.
        rows (bool): Make a sample of each index along the first axis, rather than of each file. A
            region is then part of a row.
        dtype (DALIDataType): The dtype of all outputs. By default, the files' own. Values are
            rounded and saturated.
        roi_start (int or list of int, or a node): Read only a region, with this first index on each
            of `roi_axes`. By default, 0.
        rel_roi_start (float or list of float, or a node): `roi_start` as a fraction of the extent.
        roi_end (int or list of int, or a node): The index after the last one. By default, the
            extent.
        rel_roi_end (float or list of float, or a node): `roi_end` as a fraction of the extent.
        roi_shape (int or list of int, or a node): The region's size, in place of `roi_end`.
        rel_roi_shape (float or list of float, or a node): `roi_shape` as a fraction of the extent.
        roi_axes (int or list of int): The axes that the coordinates are for, negative ones counting
            from the last. By default, all.
        out_of_bounds_policy ("error" | "pad" | "trim_to_shape"): Whether a region that reaches
            outside the array is an error, is padded, or is cut to fit.
        fill_value (float): What the "pad" policy writes. The output's dtype must be able to hold
            it.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes, cache_header_information, register_buffers, use_o_direct.
    """

    def __init__(
        self,
        /,
        *,
        file_root: Text = "",
        file_filter: Text = None,
        files: Texts = None,
        file_list: Text = None,
        keys: Texts = None,
        rows: Bool = False,
        dtype: DType | None = None,
        roi_start: Ints | DataNode = None,
        rel_roi_start: Floats | DataNode = None,
        roi_end: Ints | DataNode = None,
        rel_roi_end: Floats | DataNode = None,
        roi_shape: Ints | DataNode = None,
        rel_roi_shape: Floats | DataNode = None,
        roi_axes: Ints = None,
        out_of_bounds_policy: Literal["error", "pad", "trim_to_shape"] | None = "error",
        fill_value: Float = 0,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
        cache_header_information: object = None,
        register_buffers: object = None,
        use_o_direct: object = None,
    ) -> None: ...

    def __call__(
        self,
        /,
        *,
        roi_start: Ints | DataNode = None,
        rel_roi_start: Floats | DataNode = None,
        roi_end: Ints | DataNode = None,
        rel_roi_end: Floats | DataNode = None,
        roi_shape: Ints | DataNode = None,
        rel_roi_shape: Floats | DataNode = None,
        name: str | None = None,
        **arguments: Any,
    ) -> DataNode | Any: ...

class Parquet(Operator):
    """Reads the rows of Parquet files, such as a Hugging Face dataset's. It needs pyarrow.

    A number keeps its dtype, and each list around it adds an axis. Bytes, UTF-8 strings, and the
    {bytes, path} structs that hold images and audio give uint8. Other values are pickled, for a
    `Loader` field whose name begins with an underscore. A null raises `DataError` for its row.

    Args:
        path: Local files, folders of them, or patterns with braces and wildcards.
        columns: A name gives one node, and a list gives a list. Dots lead into structs, as in
            "objects.bbox". By default a dict holds a node for every column.
        label_column: The column of classes, for `balance_classes` and `class_names`. By default it
            is the first that Hugging Face's metadata calls a `ClassLabel`.
        file_root: The folder for a {bytes, path} whose bytes are null: by default the file's own.
        cache_bytes: The memory for decoded rows that wait for their turn.
        spill_bytes: The room in a temporary file for those that do not fit: by default half of
            what is free. Beyond it, a shuffled epoch decodes row groups again and again.
        spill_dir: Where that file is: by default $TMPDIR, or else /var/tmp.
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        path: Path | Iterable[Path] = ...,
        columns: str | Sequence[str] | None = None,
        label_column: str | None = None,
        file_root: Path | None = None,
        cache_bytes: int = 536870912,
        spill_bytes: int | None = None,
        spill_dir: Path | None = None,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> Any: ...

class TFRecord(Operator):
    """Reads `tf.train.Example` records from TFRecord files, and verifies their checksums.

    Files may be compressed with gzip or zlib. A string is a list of uint8, and several strings are
    padded with zeros to the longest. As in DALI, a feature that a record lacks is an empty tensor,
    unless it is a single number of shape (), which takes its default.

    Args:
        path (str or list of str): The files, as paths or URLs. Each may be a pattern, such as
            "train-*".
        index_path (str or list of str): One of DALI's index files for each file. Without them the
            files are scanned.
        features (str or list of str): In Python, a dict from names to `tfrecord.FixedLenFeature` or
            `tfrecord.VarLenFeature`; the result is a dict with the same keys. In C++, a text for
            each output, such as "image/encoded:string[]", "boxes:float32[-1,4]" or
            "label:int64[]=-1".
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: use_o_direct, initial_fill, lazy_init, prefetch_queue_depth,
    dont_use_mmap, skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        path: Texts = ...,
        index_path: Texts = None,
        features: Mapping[str, Feature] = ...,
        *,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        use_o_direct: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> dict[str, DataNode]: ...

class Webdataset(Operator):
    """Reads samples from tar archives, with one output for each entry of `ext`.

    The members of one archive whose names agree up to the first dot of their last part are one
    sample, wherever they lie. Hidden members are ignored, and so are samples with none of the
    extensions. Archives may be compressed with gzip.

    Args:
        paths (str or list of str): The archives, as paths or URLs. Each may be a pattern, such as
            "train-{000..127}.tar" or "train-*.tar".
        ext (str or list of str): For each output, the extension of its member, such as "seg.png",
            or several with semicolons between, such as "jpg;png".
        index_paths (str or list of str): One of DALI's index files for each archive. Without them
            the archives are scanned.
        dtypes (DALIDataType or list of DALIDataType): For each output, the dtype of its bytes. By
            default uint8.
        missing_component_behavior (str): For a sample that lacks a member: "empty" gives an empty
            tensor, "skip" leaves the sample out of the dataset, and "error" makes it a bad sample.
        case_sensitive_extensions (bool): Whether "jpg" differs from "JPG".
        random_shuffle (bool): Read the whole dataset in a fresh random order each epoch.
        shuffle_after_epoch (bool): Like `random_shuffle`, but the order does not depend on `seed`.
        shuffle_seed (int): Decides the order, and must be the same on every rank. By default it is
            a constant when there are several shards, and derives from `seed` when there is one.
        shard_id (int): Which shard to read, counting from 0.
        num_shards (int): How many parts the dataset is divided into.
        stick_to_shard (bool): Without shuffling, stay on one shard instead of moving to the next
            each epoch.
        pad_last_batch (bool): Repeat a shard's last sample until every shard has the same number of
            full batches.
        shuffle_block_size (int): For storage on which random reads are costly: shuffle blocks of
            this many neighbouring samples, and read each block straight through.
        shuffle_block_count (int): How many of those blocks take turns to give a sample: by default
            64. With a multiple of `num_shards`, shards seldom share a block.
        read_ahead (bool): Whether separate threads read local files ahead of the decoders. By
            default they do on network file systems. Remote data is always read ahead.
        indices (array): Read only the samples with these indices, in this order unless it is
            shuffled.
        split (float or list of float): Read only a random part of the dataset, given as two
            fractions: `[0, 0.9]` and `[0.9, 1]` share no sample and leave none out.
        split_seed (int): Decides, alone, which samples fall in which part of a `split`. By default
            it is 0.
        sample_weights (array): Draw with replacement, in proportion to these. There is one for each
            sample of the whole dataset.
        balance_classes (bool): Draw with replacement, so that every label is equally likely.
        samples_per_epoch (int): The length of an epoch, across all shards. Each goes on where the
            last one stopped.
        sample_lengths (array): Put samples of similar length in one batch. There is one length for
            each sample of the whole dataset. Only a `Loader` can run such a reader.
        max_tokens (int): The most that a batch's size times its greatest length may be. A sample
            longer than that is a batch by itself.
        max_length (int): The length to which the pipeline truncates. Greater `sample_lengths` count
            as this.
        bucket_window (int): How many times `batch_size` samples are sorted by length together: by
            default 100. With 0 nothing is sorted, and only `max_tokens` applies.
        seed (int): Replaces the pipeline's seed for this call. Calls with equal seeds draw equal
            numbers.

    Accepted and ignored: initial_fill, lazy_init, prefetch_queue_depth, dont_use_mmap,
    skip_cached_images, tensor_init_bytes.
    """

    def __init__(
        self,
        /,
        *,
        paths: Texts = ...,
        ext: Texts = ...,
        index_paths: Texts = None,
        dtypes: DType | Sequence[DType] | None = None,
        missing_component_behavior: Text = "empty",
        case_sensitive_extensions: Bool = True,
        random_shuffle: Bool = False,
        shuffle_after_epoch: Bool = False,
        shuffle_seed: Int = None,
        shard_id: Int = 0,
        num_shards: Int = 1,
        stick_to_shard: Bool = False,
        pad_last_batch: Bool = False,
        shuffle_block_size: Int = None,
        shuffle_block_count: Int = None,
        read_ahead: Bool = None,
        indices: Array = None,
        split: Floats = None,
        split_seed: Int = None,
        sample_weights: Array = None,
        balance_classes: Bool = False,
        samples_per_epoch: Int = None,
        sample_lengths: Array = None,
        max_tokens: Int = None,
        max_length: Int = None,
        bucket_window: Int = None,
        seed: Int = None,
        name: str | None = None,
        device: str | None = None,
        preserve: Bool = None,
        bytes_per_sample_hint: object = None,
        initial_fill: object = None,
        lazy_init: object = None,
        prefetch_queue_depth: object = None,
        dont_use_mmap: object = None,
        skip_cached_images: object = None,
        tensor_init_bytes: object = None,
    ) -> None: ...

    def __call__(self, /, *, name: str | None = None, **arguments: Any) -> DataNode | Any: ...
