from manual_inputs import photos

_, images, _ = photos()


def afterwards():
    assert len(globals()["train"]("photos").run()[0]) == 64
