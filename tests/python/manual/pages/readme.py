import torch


def afterwards():
    batch = globals()["batch"]
    torch.nn.functional.cross_entropy(torch.zeros(batch.size, 20), batch.labels)
