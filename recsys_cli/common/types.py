"""Names for the kinds of array and row that pass between layers."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array, for which SciPy ships no types
Row: TypeAlias = dict[str, Any]
