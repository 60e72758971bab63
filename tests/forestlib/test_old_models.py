"""Models saved in every format so far still open, and predict what they did when saved.

After raising `saving.FORMAT`, add a file for the new format and leave the others alone:

    python tests/forestlib/test_old_models.py
"""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import is_classifier

import forestlib
from forestlib._input import saving
from forestlib.datasets import load_penguins

SAVED = Path(__file__).parent / "saved"
KINDS = [name for name in dir(forestlib) if name[0].isupper()]


def outputs(model):
    X, _ = load_penguins()
    return (model.predict_proba if is_classifier(model) else model.predict)(X[::7])


@pytest.mark.parametrize("number", range(1, saving.FORMAT + 1))
def test_models_of_each_format_predict_as_they_did(number):
    saved = pickle.loads(gzip.decompress((SAVED / f"format-{number}.pickle.gz").read_bytes()))
    assert len(saved) >= 15
    for model, expected in saved:
        np.testing.assert_allclose(outputs(model), expected, rtol=1e-12)


if __name__ == "__main__":
    X, y = load_penguins()
    models = [getattr(forestlib, name)(random_state=0) for name in KINDS]
    for model in models:
        model.set_params(**dict.fromkeys({"n_estimators", "max_iter"} & set(model.get_params()), 2))
        model.fit(X, y if is_classifier(model) else y.cat.codes)
    SAVED.mkdir(exist_ok=True)
    with (SAVED / f"format-{saving.FORMAT}.pickle.gz").open("xb") as file:
        file.write(gzip.compress(pickle.dumps([(m, outputs(m).tolist()) for m in models]), mtime=0))
