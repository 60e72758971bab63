"""What is raced, against whom, and on which tables."""

from typing import NamedTuple

from benchmarks.tables import HELD_BACK, TUNED_ON

SKLEARN = ("scikit-learn",)
BOOSTERS = ("scikit-learn", "LightGBM", "XGBoost")

REAL = tuple(HELD_BACK)
EVERY = (*HELD_BACK, *TUNED_ON)
SMALL_AND_LARGE = ("vehicle", "bikeshare", "shuttle")
NUMBERS = ("bikeshare", "counts")
TEXT = ("few reviews", "reviews")
HISTOGRAM = "HistGradientBoosting"


class Contest(NamedTuple):
    title: str
    method: str
    tables: tuple[str, ...]
    work: str = "fit"
    peers: tuple[str, ...] = SKLEARN  # the fastest of these is the one to beat
    threads: int = 1


# These are also run on the user's own files, and again without AVX-512.
MAIN = [
    Contest("Tree fit", "DecisionTree", EVERY),
    Contest("Random forest fit", "RandomForest", EVERY),
    Contest("Extra-Trees fit", "ExtraTrees", EVERY),
    Contest("Gradient boosting fit", "GradientBoosting", EVERY),
    Contest("Histogram boosting fit", HISTOGRAM, EVERY, peers=BOOSTERS),
    Contest("Histogram boosting fit, 2 threads", HISTOGRAM, EVERY, peers=BOOSTERS, threads=2),
    Contest("Forest predict", "RandomForest", EVERY, work="batch"),
]
OTHERS = [
    Contest("Random forest fit, 2 threads", "RandomForest", SMALL_AND_LARGE, threads=2),
    Contest("Random forest fit, against YDF", "RandomForest", REAL, peers=("YDF",)),
    Contest("Bagging fit", "Bagging", SMALL_AND_LARGE),
    Contest("AdaBoost fit", "AdaBoost", SMALL_AND_LARGE),
    Contest(
        "Histogram boosting, 10 rounds", f"{HISTOGRAM} short", (*REAL, "continuous"), peers=BOOSTERS
    ),
    *[
        Contest(f"Histogram boosting, {option}", f"{HISTOGRAM} {option}", NUMBERS, peers=BOOSTERS)
        for option in ["poisson", "quantile", "monotonic", "max_features"]
    ],
    Contest("Random forest fit, 200 names", "RandomForest", ("few orders", "orders")),
    Contest("Random forest fit, sparse text", "RandomForest", TEXT),
    Contest("Extra-Trees fit, sparse text", "ExtraTrees", TEXT),
    Contest("Gradient boosting fit, sparse text", "GradientBoosting", TEXT),
    Contest("Forest predict, sparse text", "RandomForest", TEXT, work="batch"),
    Contest("Forest predict, one row", "RandomForest", EVERY, work="one row"),
    Contest("Tree predict", "DecisionTree", EVERY, work="batch"),
    Contest("Gradient boosting predict", "GradientBoosting", EVERY, work="batch"),
    Contest("Histogram boosting predict", HISTOGRAM, EVERY, work="batch", peers=BOOSTERS),
    Contest("Pruning by cross-validation", "Pruning", ("cancer", "vehicle", "segment")),
    Contest("Permutation importance", "Importance", ("cancer", "bikeshare", "pendigits")),
]
CONTESTS = MAIN + OTHERS
