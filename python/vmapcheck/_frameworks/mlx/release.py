"""What differs between releases of MLX. Importing this refuses one that is too old."""

from __future__ import annotations

import mlx.core as mx

from ..release import require

VERSION: str = vars(mx)["__version__"]  # its stubs lack this

require("MLX", VERSION, "0.28")
