"""What the gallery shows. Each entry is the very code that makes its picture."""

IMAGES = {
    "Colour": [
        "image",
        "fn.brightness(image, brightness=1.5)",
        "fn.contrast(image, contrast=0.4)",
        "fn.brightness_contrast(image, brightness=0.8, contrast=2)",
        "fn.hue(image, hue=120)",
        "fn.saturation(image, saturation=0.3)",
        "fn.hsv(image, hue=-40, saturation=1.5, value=0.9)",
        "fn.color_twist(image, hue=60, contrast=1.4)",
        "fn.color_space_conversion(image, image_type=types.RGB, output_type=types.GRAY)",
        "fn.experimental.equalize(image)",
    ],
    "Geometry": [
        "fn.flip(image)",
        "fn.crop(image, crop=[80, 80], crop_pos_x=1)",
        "fn.resize(image, size=[60, 160])",
        "fn.random_resized_crop(image, size=[120, 120])",
        "fn.rotate(image, angle=20, fill_value=0)",
        "fn.warp_affine(image, fn.transforms.shear(angles=[20, 0]))",
        "fn.pad(image, shape=[150, 170, 3])",
        "fn.transpose(image, perm=[1, 0, 2])",
    ],
    "Filters and noise": [
        "fn.gaussian_blur(image, sigma=2)",
        "fn.laplacian(image, window_size=3)",
        "fn.experimental.filter(image, [[-2.0, -1, 0], [-1, 1, 1], [0, 1, 2]])",
        "fn.noise.gaussian(image, stddev=30)",
        "fn.noise.salt_and_pepper(image, prob=0.1)",
        "fn.noise.shot(image, factor=20)",
        "fn.jpeg_compression_distortion(image, quality=4)",
    ],
    "Pasting, erasing and mixing": [
        "fn.paste(image, ratio=1.5, fill_value=90, paste_x=0.2)",
        "fn.multi_paste(image, in_ids=[0, 1], shapes=[[120, 160], [70, 90]])",
        'fn.erase(image, anchor=[30, 40], shape=[50, 60], axis_names="HW")',
        "fn.grid_mask(image, tile=30, angle=0.4)",
        "fn.random_erasing(image, probability=1)",
        "fn.mixup(image, label, num_classes=2, alpha=20)[0]",
        "fn.cutmix(image, label, num_classes=2, alpha=20)[0]",
    ],
    "Policies": [
        "rand_augment(image, n=3, m=20, shape=[120, 160])",
        "auto_augment(image, shape=[120, 160])",
        "trivial_augment_wide(image)",
    ],
}

#: `name = code` also names the result for later entries.
AUDIO = [
    "audio",
    "fn.preemphasis_filter(audio)",
    "fn.audio_resample(audio, scale=0.15)",
    "fn.slice(audio, *fn.nonsilent_region(audio, cutoff_db=-30, window_length=256), axes=[0])",
    "fn.power_spectrum(audio, nfft=16384)",
    "power = fn.spectrogram(audio, window_length=256, window_step=100)",
    "fn.to_decibels(power, cutoff_db=-70)",
    "mel = fn.to_decibels(fn.mel_filter_bank(power, sample_rate=16000, nfilter=40), cutoff_db=-70)",
    "fn.mfcc(mel, n_mfcc=13)[1:]",
    'fn.spec_augment(mel, layout="ft", max_freq_width=10, max_time_width=30, fill_with_mean=True)',
]
