from manual_inputs import first_samples, photos


def afterwards():
    (image,) = first_samples(globals()["validation"](photos()[0], 128.0, 64.0))
    assert image.shape == (3, 224, 224)
