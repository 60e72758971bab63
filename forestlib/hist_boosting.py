"""Newton boosting on binned features, in the manner of LightGBM and XGBoost."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs

from forestlib import cart, losses
from forestlib._engine import threads
from forestlib._engine.bins import Bins, bin_features
from forestlib._engine.gradients import Derivatives
from forestlib._engine.growing_tree import new_growing_tree
from forestlib._engine.histograms import new_pool
from forestlib._engine.jit import Array
from forestlib._engine.randomness import generator
from forestlib._engine.shards import Gradients, new_shards, shards_for
from forestlib._input import base, parameters
from forestlib._input.column_options import declare_categories, read_directions
from forestlib._input.parameters import FRACTION, NONE, integer, one_of, param
from forestlib.growth.best_bin import NewtonRules
from forestlib.growth.leafwise import HistogramGrower
from forestlib.rounds import Booster, Rows
from forestlib.sampling import draw_seeds
from forestlib.staging import StagedClassifier
from forestlib.tree import Tree

MANY_ROWS = 10_000  # above this many rows "auto" stops early; above this many cells, threads help
LEAST_L2 = 1e-15  # so that a leaf whose H is zero divides by something
# Finishing the smaller child first halves the rows with each histogram that is kept waiting.
SLOTS_WITHOUT_LEAF_LIMIT = 32
BY_COLUMN = (
    parameters.Rule("given column by column", lambda value: hasattr(value, "__len__")) | NONE
)
REGRESSION_LOSSES = one_of("squared_error", "absolute_error", "quantile", "poisson")


class HistGradientBoosting(Booster):
    max_iter: int = param(100, integer(1))
    max_leaf_nodes: int | None = param(31, integer(2) | NONE)
    max_depth: int | None = param(None, integer(1) | NONE)
    min_samples_leaf: int = param(20, integer(1))
    l2_regularization: float = param(0.0, parameters.number(0))
    max_features: float = param(1.0, FRACTION)
    max_bins: int = param(255, integer(2, 255))
    monotonic_cst: Any = param(None, BY_COLUMN)
    categorical_features: Any = param("from_dtype", BY_COLUMN)
    early_stopping: bool | str = param("auto", one_of(True, False, "auto"))
    n_iter_no_change: int = param(10, integer(1))
    tol: float = 1e-7
    n_jobs: int | None = param(-1, parameters.N_JOBS)
    category_splits: str = param("auto", cart.CATEGORY_SPLITS)

    _takes_sparse = False

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Learn from the table X and the target y, stopping early by `X_val` and `y_val` if given.

        If this fails or is interrupted, the model stays as it was.
        """
        fresh = self._working_copy()
        training = fresh._read_training(X, y, sample_weight)
        training = training._replace(weight=fresh._weigh_classes(training.y, training.weight))
        validation = None
        if X_val is not None or y_val is not None or sample_weight_val is not None:
            validation = fresh._read_validation(X_val, y_val, sample_weight_val)
        fresh._fit_and_validate(training, validation)
        return self._become(fresh)

    def _read_validation(self, X: Any, y: Any, sample_weight: Any) -> base.Training:
        if X is None or y is None:
            raise ValueError("Give both X_val and y_val, or neither.")
        if not self.early_stopping:
            raise ValueError("X_val and y_val are for early stopping, but early_stopping is False.")
        validation = self._read_like_training(X, y, sample_weight, suffix="_val")
        if "class_weight_" not in vars(self):
            return validation
        # Stop by the loss that is being minimised.
        return validation._replace(weight=validation.weight * self.class_weight_[validation.y])

    def _with_declared_categories(self, table: Any) -> Any:
        return declare_categories(self.categorical_features, table)

    def _fit_and_validate(self, training: base.Training, validation: base.Training | None) -> None:
        wants_to_stop = self.early_stopping
        if wants_to_stop == "auto":
            wants_to_stop = bool(np.count_nonzero(training.weight) > MANY_ROWS)
        hold_out = validation is None and bool(wants_to_stop)
        self.do_early_stopping_ = hold_out or validation is not None

        # A warm start begins with the rounds and the scores that there are.
        self.trees_: list[list[Tree]] = list(vars(self).get("trees_", []))
        self.train_score_: Any = list(vars(self).get("train_score_", []))
        history = [-score for score in vars(self).get("validation_score_", [])]
        parameters.require_more("max_iter", self.max_iter, len(self.trees_))
        n_rounds = self.max_iter - len(self.trees_)
        history = self._boost(training, n_rounds, validation, hold_out, history)

        self.validation_score_ = -np.array(history)
        self.train_score_ = np.array(self.train_score_)
        self.n_iter_ = len(self.trees_)
        is_categorical = np.array([names is not None for names in self.categories_])
        self.is_categorical_ = is_categorical if is_categorical.any() else None

    def _grower(self, bins: Bins, n_threads: int) -> HistogramGrower:
        """The parameters as plain numbers, and the memory that growing a tree needs."""
        n_features, n_rows = bins.codes.shape
        directions = read_directions(self.monotonic_cst, self)
        if directions.any() and (self.n_trees_per_iteration_ > 1 or self._loss.leaf_values):
            raise ValueError("monotonic_cst needs two classes, squared error or Poisson loss.")
        rules = NewtonRules(
            max_features=int(np.ceil(self.max_features * n_features)),
            max_depth=int(self.max_depth or n_rows),
            min_samples_leaf=int(self.min_samples_leaf),
            l2=max(float(self.l2_regularization), LEAST_L2),
            # A loss that chooses its own leaf values takes its steps afterwards.
            learning_rate=0.0 if self._loss.leaf_values else float(self.learning_rate),
            is_monotonic=bool(directions.any()),
            directions=directions,
            deck=np.arange(n_features),
            rng=generator(0),
        )
        limit = self.max_leaf_nodes
        n_leaves = cart.most_leaves(n_rows, rules.min_samples_leaf, rules.max_depth, limit)
        tree = new_growing_tree(n_leaves, 1, bins.n_categories.max(), best_first=limit is not None)
        shards = new_shards(bins, shards_for(n_rows, n_threads), len(tree.nodes))
        n_slots = SLOTS_WITHOUT_LEAF_LIMIT if limit is None else n_leaves
        return HistogramGrower(tree, shards, rules, new_pool(bins, n_slots, len(tree.nodes)))

    def _rounds(self, rows: Rows, n_rounds: int, rng: Array) -> Iterator[list[Tree]]:
        """Threads share out the classes or, if a round has one tree, its rows."""
        n_outputs = len(rows.raw)
        n_jobs = effective_n_jobs(self.n_jobs) if rows.X.size > MANY_ROWS else 1
        bins = bin_features(rows.X, self._schema.subsets, int(self.max_bins), n_jobs)
        threads_per_tree = n_jobs if n_outputs == 1 else 1
        idle = [self._grower(bins, threads_per_tree) for _ in range(min(n_jobs, n_outputs))]
        derivatives = Derivatives(n_outputs, len(rows.y))

        def add_tree(k: int) -> Tree:
            gradients = Gradients(derivatives.g[k], derivatives.h[k], rows.raw[k])
            grower = idle.pop()
            tree = grower.grow(gradients, derivatives.total_g[k], derivatives.total_h[k], seeds[k])
            idle.append(grower)
            if self._loss.leaf_values:
                self._take_own_steps(tree, rows)
            return tree

        if not self.train_score_:
            self._record_training_score(rows)
        for _ in range(n_rounds):
            derivatives.update(self._loss, rows.y, rows.raw, rows.weight, n_jobs)
            seeds = draw_seeds(n_outputs, rng)
            self.trees_.append(threads.in_threads(add_tree, range(n_outputs), n_jobs))
            self._record_training_score(rows)
            yield self.trees_[-1]

    def _take_own_steps(self, tree: Tree, rows: Rows) -> None:
        """Replace the leaves' Newton steps by the values that the loss prefers."""
        leaves = tree.apply(rows.X)
        steps = self._loss.leaf_values(rows.y - rows.raw[0], rows.weight, leaves, tree.node_count)
        tree.set_leaf_values(steps)
        rows.raw[0] += self.learning_rate * steps[leaves]

    def _record_training_score(self, rows: Rows) -> None:
        if self.do_early_stopping_:
            self.train_score_.append(-rows.mean_loss(self._loss))

    def _trees(self) -> list[Tree]:
        return [tree for one_round in self.trees_ for tree in one_round]


class HistGradientBoostingClassifier(StagedClassifier, HistGradientBoosting):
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
    max_features : float
        The fraction of the features that each node draws and tries.
    monotonic_cst : dict, list or None
        For each column, by name or by position: 1 if the output may only rise with it, -1 if it
        may only fall, and 0 if it is free. Not for more than two classes.
    max_bins : int
        The most bins for a numeric feature. Missing cells and each category get their own.
    categorical_features : list or "from_dtype"
        More columns to read as categories, by name, by position or as a mask. Text and `category`
        columns always are.
    warm_start : bool
        Let `fit` keep the rounds that there are, and add more up to `max_iter`.
    early_stopping : bool or "auto"
        Hold out `validation_fraction` of the rows, and stop once `n_iter_no_change` rounds in a
        row fail to lower their loss by `tol`. "auto" does so above 10,000 rows. If `fit` is given
        `X_val` and `y_val`, it stops by those rows and holds out none.
    verbose : int
        Show a progress bar.
    random_state : int, RandomState or None
        Seeds the choice of held-out rows, and the draws of `max_features`.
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
    train_score_, validation_score_ : array
        Minus the mean loss, at the start and after each round. Empty without early stopping.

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

    def _new_loss(self) -> losses.Loss:
        return losses.LogLoss(self.n_classes_)


class HistGradientBoostingRegressor(base.Regressor, HistGradientBoosting):
    """Histogram boosting for numbers.

    The other parameters are those of `HistGradientBoostingClassifier`, without `class_weight`.

    Parameters
    ----------
    loss : {"squared_error", "absolute_error", "quantile", "poisson"}
        What to minimise. "poisson" is for counts: it boosts their logarithm, so that every
        prediction is positive.
    quantile : float or None
        The quantile that ``loss="quantile"`` predicts.

    Examples
    --------
    >>> from forestlib.datasets import load_bikeshare
    >>> X, y = load_bikeshare()
    >>> HistGradientBoostingRegressor().fit(X[::3], y[::3]).score(X[::3], y[::3]) > 0.9
    True
    """

    loss: str = param("squared_error", REGRESSION_LOSSES, positional=True)
    quantile: float | None = param(None, parameters.PROPER_FRACTION | NONE)

    def _new_loss(self) -> losses.Loss:
        if self.loss == "quantile":
            parameters.require("quantile", self.quantile, parameters.PROPER_FRACTION)
        return losses.regression_loss(self.loss, self.quantile or 0.5)
