"""Programs of the runtime's own ops, which a seed chooses. All are right, so none may fail.

`python random_programs.py FIRST COUNT > FILE.vc` writes any number of them.
"""

import random
import sys

SMOOTH = "sin cos tanh sigmoid erf gelu silu softplus atan exp expm1 exp2 sinh cosh square"
KINKED = "neg abs relu floor round sign"
SINGULAR = "log log1p sqrt rsqrt reciprocal tan acos"
BINARY = "add sub mul add sub mul div logaddexp maximum minimum atan2"
REDUCTIONS = "sum sum mean logsumexp prod amax amin var.correction std.correction"
SCALARS = [0.001, 0.1, 0.5, -1, 1, 2, 10, 50, 1000]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.name = f"random_{seed}"
        rows, columns = (self.random.choice([1, 2, 3, 4, 5, 8, 17, 33]) for _ in range(2))
        shapes = [[rows, columns], self.pick([[columns], [rows, columns], [columns, 4], []])]
        self.dtype = self.pick(["f32", "f32", "f32", "f64"])
        self.values = list(enumerate(shapes))
        self.lines = []
        for _ in range(self.random.randint(2, 12)):
            families = [self.smooth] * 3 + [self.binary, self.reduce, self.along_axis] * 2
            families += [self.rough, self.scale, self.product, self.choose, self.rearrange]
            self.pick(families)(*self.values[-1])

    def pick(self, choices):
        return self.random.choice(choices.split() if isinstance(choices, str) else choices)

    def emit(self, call, shape):
        self.values.append((len(self.values), shape))
        self.lines.append(f"  %v{len(self.values) - 1} = {call}")
        return len(self.values) - 1

    def partner(self, shape):
        """An earlier value that broadcasts to the shape."""
        return self.pick([v for v, own in self.values if own == shape[len(shape) - len(own) :]])

    def with_axis(self, x, shape):
        if not shape:
            x, shape = self.emit(f"unsqueeze(%v{x}, 0)", [1]), [1]
        return x, shape, self.random.randrange(len(shape))

    def smooth(self, x, shape):
        self.emit(f"{self.pick(SMOOTH)}(%v{x})", shape)

    def rough(self, x, shape):
        self.emit(f"{self.pick(f'{KINKED} {SINGULAR}')}(%v{x})", shape)

    def scale(self, x, shape):
        self.emit(f"{self.pick('add mul')}.Scalar(%v{x}, other={self.pick(SCALARS)})", shape)

    def binary(self, x, shape):
        a, b = self.random.sample([x, self.partner(shape)], 2)
        self.emit(f"{self.pick(BINARY)}(%v{a}, %v{b})", shape)

    def choose(self, x, shape):
        mask = self.emit(f"{self.pick('lt ge')}(%v{x}, %v{self.partner(shape)})", shape)
        self.values[mask] = mask, [None] * 9  # it is no partner for anything
        self.emit(f"where(%v{mask}, %v{self.partner(shape)}, %v{x})", shape)

    def reduce(self, x, shape):
        x, shape, axis = self.with_axis(x, shape)
        keep, op = self.pick([True, False]), self.pick(REDUCTIONS)
        correction = ", correction=0" * op.endswith("correction")
        left = shape[:axis] + [1] * keep + shape[axis + 1 :]
        self.emit(f"{op}(%v{x}, [{axis}]{correction}, keepdim={keep})", left)

    def along_axis(self, x, shape):
        x, shape, axis = self.with_axis(x, shape)
        op = self.pick("softmax log_softmax cumsum cumprod sort.values layer_norm")
        self.emit(f"{op}(%v{x}, {shape[-1:] if op == 'layer_norm' else axis})", shape)

    def product(self, x, shape):
        x, shape, _ = self.with_axis(x, shape)
        rights = [(v, own) for v, own in self.values if own[:1] == shape[-1:] and len(own) <= 2]
        if rights and self.pick([True, False]):
            y, own = self.pick(rights)
            self.emit(f"matmul(%v{x}, %v{y})", shape[:-1] + own[1:])
        else:
            y, own = self.pick([(v, own) for v, own in self.values if own[-1:] == shape[-1:]])
            if len(own) == 1:
                y, own = self.emit(f"unsqueeze(%v{y}, 0)", [1, *own]), [1, *own]
            self.emit(f"linear(%v{x}, %v{y})", shape[:-1] + own[:1])

    def rearrange(self, x, shape):
        x, shape, axis = self.with_axis(x, shape)
        thinned = [*shape[:axis], (shape[axis] + 2) // 3, *shape[axis + 1 :]]
        doubled = [*shape[:axis], 2 * shape[axis], *shape[axis + 1 :]]
        choices = [
            (f"transpose.int(%v{x}, 0, -1)", shape[::-1]),
            (f"flip(%v{x}, [{axis}])", shape),
            (f"slice.Tensor(%v{x}, {axis}, 0, None, 3)", thinned),
            (f"cat([%v{x}, %v{x}], {axis})", doubled),
        ]
        self.emit(*self.pick(choices))

    def __str__(self):
        parameters = ", ".join(f"%v{v}: {self.dtype}{shape}" for v, shape in self.values[:2])
        body = "\n".join([*self.lines, f"  return %v{len(self.values) - 1}"])
        return f"func {self.name}({parameters}) {{\n{body}\n}}\n"


def programs(first, count):
    return "\n".join(str(Program(seed)) for seed in range(first, first + count))


if __name__ == "__main__":
    print(programs(*map(int, sys.argv[1:])))
