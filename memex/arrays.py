"""Names for the kinds of array that pass between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = NDArray[np.uint8]  # (height, width, 3), RGB, upright
type Bits = NDArray[np.uint8]  # (count, bytes), eight signs a byte
type Floats = NDArray[np.float32]
type Integers = NDArray[np.int64]
type Flags = NDArray[np.bool_]
