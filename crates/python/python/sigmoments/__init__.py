"""Path signatures, signature kernels and two-sample tests for time series.

Start with :func:`compare`. A sample is an array shaped (path, time, channel) or (path, time), a
list of arrays of unequal length, a data frame, or what :func:`read` returns.

Bad input raises ``ValueError``, and a job past the size limits ``MemoryError``.
"""

from ._data import Dataset, delete_ticks, read, simulate, with_times
from ._kernels import Kernel, gram
from ._native import VERSION as __version__
from ._questions import compare, compare_groups, dependence
from ._signatures import (
    SignatureStream,
    branched_labels,
    branched_signature,
    dilation,
    join_signatures,
    log_signature,
    log_signature_labels,
    normalize,
    signature,
    signature_coefficients,
    signature_from_log,
    sliding_signature,
)
from ._tests import Association, Comparison, Finding, Verdict, mmd, permutation_test, threshold

__all__ = [
    "Association",
    "Comparison",
    "Dataset",
    "Finding",
    "Kernel",
    "SignatureStream",
    "Verdict",
    "__version__",
    "branched_labels",
    "branched_signature",
    "compare",
    "compare_groups",
    "delete_ticks",
    "dependence",
    "dilation",
    "gram",
    "join_signatures",
    "log_signature",
    "log_signature_labels",
    "mmd",
    "normalize",
    "permutation_test",
    "read",
    "signature",
    "signature_coefficients",
    "signature_from_log",
    "simulate",
    "sliding_signature",
    "threshold",
    "with_times",
]
