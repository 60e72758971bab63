"""Newton boosting on binned features, in the manner of LightGBM and XGBoost."""

from collections.abc import Iterator
from typing import Any

from forestlib import boosting, cart, histograms, newton, tree
from forestlib._engine import threads
from forestlib._engine.jit import Array
from forestlib._input import base, parameters
from forestlib._input.parameters import NONE, integer, one_of, param

MANY_ROWS = 10_000  # above this many rows "auto" stops early; above this many cells, threads help


class HistGradientBoosting(boosting.Booster):
    max_iter: int = param(100, integer(1))
    max_leaf_nodes: int | None = param(31, integer(2) | NONE)
    max_depth: int | None = param(None, integer(1) | NONE)
    min_samples_leaf: int = param(20, integer(1))
    l2_regularization: float = param(0.0, parameters.number(0))
    max_bins: int = param(255, integer(2, 255))
    early_stopping: bool | str = param("auto", one_of(True, False, "auto"))
    n_iter_no_change: int = param(10, integer(1))
    tol: float = 1e-7
    n_jobs: int | None = param(-1, parameters.N_JOBS)
    category_splits: str = param("auto", one_of("auto", "subsets"))

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        self.trees_: list[list[tree.Tree]] = []
        weight, wish = self._weigh_classes(y, weight), self.early_stopping
        self.do_early_stopping_ = bool((weight > 0).sum() > MANY_ROWS if wish == "auto" else wish)
        self.validation_score_ = -self._boost(X, y, weight, self.max_iter, self.do_early_stopping_)
        self.n_iter_ = len(self.trees_)

    def _rounds(self, rows: boosting.Rows, rng: Array) -> Iterator[list[tree.Tree]]:
        """Threads share out the classes or, if a round has one tree, its features."""
        X, y, weight, raw = rows
        n_jobs = threads.effective_n_jobs(self.n_jobs) if X.size > MANY_ROWS else 1
        bins = histograms.bin_features(X, self._schema.subsets, int(self.max_bins), n_jobs)
        template, l2 = cart.DecisionTreeRegressor._like(self), float(self.l2_regularization)
        workshops = (template._workshop(bins, len(X)) for _ in range(min(n_jobs, len(raw))))
        idle = [newton.HistGrower(*workshop, l2) for workshop in workshops]

        def add_tree(k: int) -> tree.Tree:
            grower = idle.pop()
            new = grower.grow(g[k], h[k], weight, n_jobs if len(raw) == 1 else 1)
            newton.add_leaf_steps(self._step * new.value.ravel(), grower.sapling, raw[k])
            idle.append(grower)
            return new

        for _ in range(self.max_iter):
            g, h = self._loss.derivatives(y, raw, weight)
            self.trees_.append(threads.in_threads(add_tree, range(len(raw)), n_jobs))
            yield self.trees_[-1]

    def _trees(self) -> list[tree.Tree]:
        return [one_tree for one_round in self.trees_ for one_tree in one_round]


class HistGradientBoostingClassifier(boosting.StagedClassifier, HistGradientBoosting):
    """Histogram boosting for classes: the model to try first on a large table.

    Parameters
    ----------
    loss : "log_loss"
        What to minimise.
    learning_rate : float
        A factor on every tree.
    max_iter : int
        The most rounds. With more than two classes, a round has a tree for each.
    max_leaf_nodes, max_depth : int or None
        Limits on each tree, which splits its most promising leaf first.
    min_samples_leaf : int
        The fewest rows in a leaf.
    l2_regularization : float
        The lambda in a leaf's value, -G / (H + lambda).
    max_bins : int
        The most bins for a numeric feature. Missing cells and each category get their own.
    early_stopping : bool or "auto"
        Hold out `validation_fraction` of the rows, and stop once `n_iter_no_change` rounds in a
        row fail to lower their loss by `tol`. "auto" does so above 10,000 rows.
    verbose : int
        Show a progress bar.
    random_state : int, RandomState or None
        Seeds the choice of held-out rows. Nothing else is random.
    n_jobs : int or None
        How many threads; -1 uses every core. The model does not depend on it.
    class_weight : dict, "balanced" or None
        A factor on the weight of each class's rows.
    category_splits : {"auto", "subsets"}
        As in `DecisionTreeClassifier`.

    Attributes
    ----------
    trees_ : list of lists of Tree
        The trees of each round. A node's value is its step before `learning_rate` is applied, its
        `weighted_n_node_samples` is its H, and its impurity is zero.
    n_iter_ : int
        How many rounds ran.
    validation_score_ : array
        Minus the held-out loss, at the start and after each round. Empty without early stopping.

    Examples
    --------
    >>> from forestlib.datasets import load_adult
    >>> X, y = load_adult()
    >>> model = HistGradientBoostingClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.86
    True
    """

    loss: str = param("log_loss", one_of("log_loss"), positional=True)
    class_weight: dict | str | None = param(None, parameters.CLASS_WEIGHT)


class HistGradientBoostingRegressor(base.Regressor, HistGradientBoosting):
    """Histogram boosting for numbers.

    The parameters are those of `HistGradientBoostingClassifier`, without `class_weight`. The one
    `loss` is "squared_error"; `GradientBoostingRegressor` has others.

    Examples
    --------
    >>> from forestlib.datasets import load_bikeshare
    >>> X, y = load_bikeshare()
    >>> HistGradientBoostingRegressor().fit(X[::3], y[::3]).score(X[::3], y[::3]) > 0.9
    True
    """

    loss: str = param("squared_error", one_of("squared_error"), positional=True)
