"""How the user calls vmap, whatever the case."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from .._frameworks.base import Flat, Framework, InDims, OutDims, Vmap

RANDOMNESS = (None, "different", "same")  # in the order of the engine's `vc_randomness`


def _takes(vmap: Callable[..., Any], count: int, *keywords: str) -> bool:
    try:
        inspect.signature(vmap).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    except ValueError:  # it is compiled, and shows no signature
        pass
    return True


@dataclass(frozen=True)
class Batching:
    randomness: str | None = None
    axis_name: Hashable | None = None
    vmap: Callable[..., Any] | None = None  # in place of the framework's own
    may_decline: bool = False  # a rule may, by raising NotImplementedError

    def keywords(self, framework: Framework, *, is_innermost: bool = True) -> dict[str, Any]:
        """What vmap is told. Of nested ones, only the innermost has the axis name."""
        given = {
            "randomness": self.randomness,
            "axis_name": self.axis_name if is_innermost else None,
        }
        return {key: given[key] for key in framework.vmap_options if given[key] is not None}

    def takes(self, framework: Framework, *keywords: str) -> bool:
        """Whether the vmap can be called with these too."""
        return (
            self.vmap is None
            or self.takes_dims_by_name(framework, *keywords)
            or _takes(self.vmap, 3, *keywords)
        )

    def takes_dims_by_name(self, framework: Framework, *keywords: str) -> bool:
        """Equinox's takes them only so, and a wrapper may have other names for them."""
        return self.vmap is None or _takes(self.vmap, 1, *framework.dims_keywords, *keywords)

    def transform(
        self, framework: Framework, function: Flat, in_dims: InDims, out_dims: OutDims, **more: Any
    ) -> Flat:
        """Calls the user's vmap."""
        assert self.vmap is not None
        vmap: Vmap = self.vmap
        if self.takes_dims_by_name(framework, *more):
            dims = dict(zip(framework.dims_keywords, (in_dims, out_dims)))
            return vmap(function, **dims, **more)
        return vmap(function, in_dims, out_dims, **more)

    def left_out(self, framework: Framework) -> dict[str, str]:
        """The dimensions of the plan that cannot be tried so, each with the reason."""
        reasons = {}
        if not self.takes(framework, *self.keywords(framework), "chunk_size"):
            reasons["chunks"] = "the given vmap takes no chunk_size"
        if self.vmap is not None:
            reasons["unreached"] = "the given vmap need not take the out-dim None"
        if self.axis_name is not None:
            reasons["empty_batch"] = "a collective needs a lane"
            reasons["large"] = "with collectives, the loop would have to run every lane"
        return reasons

    def require_fit(self, framework: Framework) -> None:
        if self.randomness not in RANDOMNESS:
            raise ValueError(f'randomness is "different" or "same", not {self.randomness!r}')
        if self.randomness and framework.random_state() is None:
            raise ValueError(
                f"randomness= is not for {framework.title}, which draws from keys: "
                "pass the key as an argument, and each lane is compared on its own key"
            )
        if self.axis_name is not None and "axis_name" not in framework.vmap_options:
            raise ValueError(f"axis_name= is for JAX; {framework.title} has no collectives in vmap")
        if not isinstance(self.axis_name, Hashable):
            raise TypeError(f"axis_name must be hashable, as a string is, not {self.axis_name!r}")
        if self.vmap is not None and not callable(self.vmap):
            raise TypeError(f"vmap is a function to use in place of vmap, not {self.vmap!r}")
        if not self.takes(framework, *self.keywords(framework)):
            keywords = (*framework.dims_keywords, *self.keywords(framework))
            call = ", ".join(f"{keyword}=..." for keyword in keywords)
            raise TypeError(f"vmap is called as {framework.title}'s is, as vmap(function, {call})")
