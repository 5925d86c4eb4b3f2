"""A conversion to channels_last counts the batch axis in the rank that it requires."""

import torch

images = torch.ones(2, 1, 3, 4, 4)


def f(image):
    return image.double(memory_format=torch.channels_last)


f(images[0])
torch.vmap(f)(images)
