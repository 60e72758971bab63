"""The trials on which the lessons rerun Breiman's published comparisons."""

from sklearn.model_selection import RepeatedKFold

from forestcourse.synthetic import Arrays, make_waveform
from forestlib import datasets

TABLES = {
    "breast cancer": datasets.load_breast_cancer_wisconsin,
    "glass": datasets.load_glass,
    "ionosphere": datasets.load_ionosphere,
    "sonar": datasets.load_sonar,
}


def breiman_trials(name: str) -> list[tuple[Arrays, Arrays]]:
    """Thirty pairs of a training set and a test set, for "waveform" or one of `TABLES`.

    A real table gives three passes of ten-fold cross-validation, one after another. The passes
    share their rows, so the thirty errors are not independent.
    """
    if name == "waveform":
        return [(make_waveform(300, seed), make_waveform(1500, 100 + seed)) for seed in range(30)]
    X, y = (part.to_numpy() for part in TABLES[name]())
    folds = RepeatedKFold(n_splits=10, n_repeats=3, random_state=0).split(X)
    return [((X[train], y[train]), (X[test], y[test])) for train, test in folds]
