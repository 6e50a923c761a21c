from manual_inputs import photos

import stoker

_, images, _ = photos()
pipe = stoker.Pipeline(batch_size=4)
pipe.set_outputs(images)
steps = 5
