import numpy as np
from manual_inputs import photos
from PIL import Image

texts = ["good " * count for count in range(1, 71)]
stars = [count % 5 for count in range(70)]
_, images, _ = photos()


def tokenize(text):
    return list(text.encode())


def rotate(image, angle):
    return np.asarray(Image.fromarray(image).rotate(float(angle)))
