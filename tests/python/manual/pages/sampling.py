from manual_inputs import token_lists

root = "photos"
PAD = 0
dataset, books_dataset, code_dataset = (token_lists(200, seed) for seed in range(3))
lengths = [len(tokens) for tokens in dataset]


def afterwards():
    assert sum(batch.size for batch in globals()["loader"]) == len(dataset)
