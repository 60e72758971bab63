"""The tables that the benchmark runs on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import datasets as sk
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split

from forestlib import datasets as ours
from forestlib import read_table

DATA = Path(__file__).parent / "data"


class Table(NamedTuple):
    name: str
    n_classes: int  # 0 for regression
    X: Any
    X_test: Any
    y: Any
    y_test: Any

    @property
    def cells(self) -> int:
        """A rough measure of the work in one round of boosting."""
        n_cells = 20 * self.X.nnz if issparse(self.X) else self.X.size
        return n_cells * (self.n_classes if self.n_classes > 2 else 1)


def shop_orders(n: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Counts, prices and two columns of text, one with 200 values."""
    rng = np.random.default_rng(1)
    town = rng.zipf(1.3, n) % 200
    channel = rng.integers(5, size=n)
    frame = pd.DataFrame(rng.poisson(3, (n, 6)), columns=[f"count {j}" for j in range(6)])
    frame["price"] = rng.lognormal(size=n).round(2)
    frame["town"] = pd.Categorical(town.astype(str))
    frame["channel"] = pd.Categorical(channel)
    signal = (
        rng.normal(size=200)[town] + np.log1p(frame["price"]) * (channel - 2) + frame["count 0"] / 3
    )
    return frame, (signal + rng.logistic(size=n) > 1).to_numpy()


def classes(n: int, p: int, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return sk.make_classification(n, p, n_informative=10, n_classes=k, random_state=seed)


def made_up_counts() -> tuple[np.ndarray, np.ndarray]:
    X, mean = sk.make_friedman1(30_000, random_state=1)
    return X, np.random.default_rng(0).poisson(mean)


def review_words(n: int | None) -> tuple[Any, Any]:
    reviews, verdicts = ours.load_movie_reviews()
    rows = np.random.default_rng(0).permutation(len(verdicts))[:n]
    return TfidfVectorizer(min_df=4).fit_transform(np.ravel(reviews)[rows]), np.ravel(verdicts)[
        rows
    ]


def from_csv(path: Path, target: str | None = None) -> tuple[pd.DataFrame, pd.Series]:
    """A file's features and its target, which is the last column unless it is named."""
    X = pd.read_csv(path) if path.suffix == ".gz" else read_table(path)
    if target is not None and target not in X:
        raise SystemExit(f"{path} has no column {target!r}; it has {X.columns.tolist()}.")
    y = X.pop(target or X.columns[-1])
    text = [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]
    return X.astype(dict.fromkeys(text, "category"))[y.notna()], y.dropna()


class Recipe(NamedTuple):
    make: Callable[[], tuple[Any, Any]]
    has_classes: bool


# The headline: real tables on which no kernel was tuned or profiled.
HELD_BACK = {
    "penguins": Recipe(ours.load_penguins, True),
    "cancer": Recipe(partial(sk.load_breast_cancer, return_X_y=True), True),
    "bikeshare": Recipe(ours.load_bikeshare, False),
    **{
        name: Recipe(partial(from_csv, DATA / f"{name}.csv.gz"), True)
        for name in ["vehicle", "vowel", "segment", "satellite", "pendigits", "shuttle"]
    },
}
TUNED_ON = {
    "digits": Recipe(partial(sk.load_digits, return_X_y=True), True),
    "spambase": Recipe(ours.load_spambase, True),
    "adult": Recipe(ours.load_adult, True),
    "wide": Recipe(partial(classes, 2_000, 500, 2, seed=0), True),
    "friedman": Recipe(partial(sk.make_friedman1, 30_000, noise=1, random_state=0), False),
    "continuous": Recipe(partial(classes, 125_000, 20, 2, seed=0), True),
    "flights": Recipe(ours.load_flights, False),
}
SPECIAL = {
    "reviews": Recipe(partial(review_words, None), True),
    "few reviews": Recipe(partial(review_words, 1_500), True),
    "counts": Recipe(made_up_counts, False),
    "orders": Recipe(partial(shop_orders, 60_000), True),
    "few orders": Recipe(partial(shop_orders, 2_000), True),
}
RECIPES = HELD_BACK | TUNED_ON | SPECIAL


def prepare(name: str, X: Any, y: Any, has_classes: bool) -> Table:
    if isinstance(X, pd.DataFrame):  # LightGBM refuses punctuation in names
        X = X.set_axis([f"x{j}" for j in range(X.shape[1])], axis=1)
    y = np.unique(y, return_inverse=True)[1] if has_classes else np.asarray(y, dtype=float)
    held_out = min(len(y) // 5, 30_000)
    parts = train_test_split(X, y, test_size=held_out, random_state=0)
    return Table(name, y.max() + 1 if has_classes else 0, *parts)


def load(name: str) -> Table:
    return prepare(name, *RECIPES[name].make(), RECIPES[name].has_classes)


def load_csv(path: Path, target: str | None, as_classes: bool) -> Table:
    """A target of text is a class. One of numbers is a number, unless `as_classes`."""
    X, y = from_csv(path, target)
    return prepare(path.name, X, y, as_classes or not pd.api.types.is_numeric_dtype(y))
