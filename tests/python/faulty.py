"""A function of PyTorch's whose rule has the faults that a test names."""

import ctypes

import vmapcheck


def faulty(faults, name="double"):
    import torch

    class Double(torch.autograd.Function):
        forward = staticmethod(lambda x: 2 * x)
        setup_context = staticmethod(lambda *_: None)
        backward = staticmethod(lambda _, gradient: 2 * gradient)

        @staticmethod
        def vmap(info, in_dims, x):
            if info.batch_size == 0 and "crash" in faults:
                ctypes.string_at(0)
            if info.batch_size == 1 and "lone" in faults:
                ctypes.string_at(0)
            if info.batch_size == 0 and "empty" in faults:
                raise RuntimeError("<b>no</b> lanes")
            y = (3 if "values" in faults else 2) * x
            y = y.detach() + 0 * x if "detached" in faults else y
            return y.cdouble() if info.batch_size == 1 and "one_lane" in faults else y, in_dims[0]

    Double.__name__ = name
    return Double.apply


def check(faults, name="double", **options):
    import torch

    axes = {"positions", "batch_sizes", "empty_batch", "layouts"} - {options.pop("skip", None)}
    options = {"isolate": False, "skip": set(vmapcheck.AXES) - axes, **options}
    return vmapcheck.check(faulty(faults, name), torch.tensor([[0.5, -2.0, 1.0]] * 2), **options)
