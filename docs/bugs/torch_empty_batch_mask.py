"""index_put holds an empty batch of masks against the wrong axes.

Any other batch of masks is refused as unsupported; this one gets an IndexError about its shape.
"""

import torch

x = torch.zeros(5, 3)
masks = torch.zeros(0, 5, dtype=torch.bool)

try:
    batched = torch.vmap(lambda mask: x.index_put((mask,), torch.ones(3)))(masks)
except RuntimeError as error:
    if "dynamic shape" not in str(error):
        raise
else:
    assert batched.shape == (0, 5, 3), batched.shape
