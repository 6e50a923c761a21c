from manual_inputs import photos, token_lists

from stoker import fn

PAD = 0
_, images, labels = photos()
ids = fn.readers.dataset(token_lists(20))
