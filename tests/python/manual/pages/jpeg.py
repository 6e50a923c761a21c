from manual_inputs import photos

jpegs, images, labels = photos()
