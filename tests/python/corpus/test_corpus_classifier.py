"""A trained classifier sees the same in Stoker's validation batches as in torchvision's."""

import pytest
from corpus_support import CORPUS
from PIL import Image

import stoker
from stoker import fn, types

PHOTOGRAPHS = CORPUS.parent / "imagenet"


@stoker.pipeline_def(batch_size=50)
def validation(files, shorter, crop, mean, std):
    jpegs, _ = fn.readers.file(files=files)
    images = fn.resize(
        fn.decoders.image(jpegs),
        resize_shorter=shorter,
        interp_type=types.INTERP_CUBIC,
        size_rounding="truncate",
    )
    scaled = {"mean": [255 * value for value in mean], "std": [255 * value for value in std]}
    return fn.crop_mirror_normalize(images, crop=[crop, crop], rounding="even", **scaled)


@pytest.mark.skipif(not PHOTOGRAPHS.is_dir(), reason="there is no ../shared/data/imagenet")
@pytest.mark.timeout(600)
def test_resnet_gives_the_same_top_class(record_testsuite_property):
    import timm
    import torch
    from torchvision import transforms

    try:
        model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    except OSError as error:
        pytest.skip(f"the model could not be downloaded: {error}")
    settings = timm.data.resolve_model_data_config(model)
    assert settings["interpolation"] == "bicubic"
    crop, mean, std = settings["input_size"][-1], settings["mean"], settings["std"]
    shorter = int(crop / settings["crop_pct"])
    reference = transforms.Compose(
        [
            transforms.Resize(shorter, transforms.InterpolationMode.BICUBIC),
            transforms.CenterCrop(crop),
            transforms.ToTensor(),
            transforms.Normalize(mean, std),
        ]
    )
    files = sorted(str(path) for path in PHOTOGRAPHS.glob("*/*") if path.is_file())

    agreements = 0
    loader = stoker.Loader(validation(files, shorter, crop, mean, std), ["images"], "torch")
    with loader, torch.inference_mode():
        for batch in loader:
            expected = [reference(Image.open(files[i]).convert("RGB")) for i in batch.indices]
            classes = [model(images).argmax(1) for images in (batch.images, torch.stack(expected))]
            agreements += int((classes[0] == classes[1]).sum())
    record_testsuite_property("agreement", f"{agreements} of {len(files)}")
    assert agreements >= 0.98 * len(files) > 0
