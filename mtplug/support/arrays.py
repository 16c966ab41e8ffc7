"""The names of the array types that several packages use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
#: Positions in a text or in another array.
Offsets = NDArray[np.int64]
#: The numbers that stand for words, entries and the like.
Numbers = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
#: A scipy.sparse array. SciPy ships no types.
Sparse = Any
