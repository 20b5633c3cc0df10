"""What earlier releases stored must open, whole.

stored/format-1.pickle was written by version 0.1.0, with each object beside what it gave then.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

STORED = Path(__file__).parent / "stored" / "format-1.pickle"

# scikit-learn warns about estimators that another version of it pickled.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def stored():
    return pickle.loads(STORED.read_bytes())


def test_kernels_give_what_they_gave(stored):
    for name, (kernel, gram) in stored["kernels"].items():
        # A branched kernel's normalization is only as accurate as its tolerance.
        tolerance = 1e-3 if "refinement" in name else 1e-10
        for copy in (kernel, pickle.loads(pickle.dumps(kernel))):
            np.testing.assert_allclose(copy.gram(stored["paths"]), gram, tolerance, tolerance)
        kernel.fit(stored["paths"])


def test_transformers_give_what_they_gave(stored):
    for transformer, features in stored["transformers"].values():
        found, features = transformer.transform(stored["paths"]), np.array(features)
        # An eigenvector's sign may differ between processors, but the inner products may not.
        np.testing.assert_allclose(found @ found.T, features @ features.T, 1e-8)


def test_a_comparison_keeps_its_words_findings_and_report(stored):
    comparison, text, fields = stored["comparison"]
    assert (str(comparison), comparison.to_dict()) == (text, fields)
    assert comparison.findings[0].description == fields["findings"][0]["description"]
    assert "<svg" in comparison.to_html()
