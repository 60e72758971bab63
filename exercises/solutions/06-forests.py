"""Checks for assignment 6."""

from itertools import combinations

import numpy as np

from forestcourse.grader.authoring import Assignment, Between, case

assignment = Assignment(__file__)
solution = assignment.solution


def columns(*values):
    return np.array(values, dtype=float).T


def usable_in(X):
    return [j for j, x in enumerate(X.T) if len(set(x)) > 1]


def possible_draws(case):
    usable = usable_in(case.X)
    return list(combinations(usable, min(case.m, len(usable))))


# Task 1

by_hand = assignment.answer(
    "by_hand",
    hint={
        "sees a good one": "Find the chance that all three draws are useless, one draw after "
        "another, and take it from 1.",
        "variance of 10": "The shared part of the variance stays whole, and only the rest is "
        "divided by the number of trees.",
        "trees needed": "Find the endless forest's variance, add 7%, and see which whole "
        "number of trees first gets down to that.",
        "cuts off the 10": "The threshold may fall anywhere from 0 to 10. How much of that "
        "range sets the 10 apart?",
    },
)
by_hand.wrong(
    "The three features are different, so each useless one drawn leaves fewer to draw from.",
    "0.533",
    "0.488",
)
by_hand.wrong(
    "Adding the three chances counts twice the draws that hold both useful features.",
    "0.533",
    "0.6",
)
by_hand.wrong(
    "Dividing the variance by the number of trees is right only for uncorrelated trees.",
    "1.3",
    "0.4",
)
by_hand.wrong(
    "Only the part of the variance that the trees do not share is divided by their number.",
    "1.3",
    "1.4",
    "43",
    "58",
)
by_hand.wrong(
    "The threshold is uniform over the range, so a wide gap is likelier than a narrow one.",
    "0.8",
    "0.333",
)
by_hand.wrong(
    "That is the chance of exactly one useful feature, which happens to equal the chance of "
    "none. You want at least one.",
    "0.533",
    "0.467",
)
by_hand.wrong(
    "That is the endless forest's variance. Ten trees still have some of their own.", "1.3", "1.0"
)
by_hand.wrong("The variance of one tree is 4. You have used its square root.", "1.3", "0.65")
by_hand.wrong("That many trees are just short of the target. Round up.", "43", "42")
by_hand.wrong("A forest has a whole number of trees. Round up.", "43", "42.857")
by_hand.wrong("The 7% is of the endless forest's variance, not of one tree's.", "43", "11")
by_hand.wrong("It is the width of a gap that counts, not the number of values.", "0.8", "0.25")
by_hand.wrong(
    "The 4 is the variance already. Do not square it again.",
    "1.3",
    "5.2",
)
by_hand.right("a fraction", "0.533", "8 / 15")


# Task 2


def spare_features(X, m, rng):
    ranks = np.where(np.ptp(X, axis=0) > 0, rng.random(X.shape[1]), np.inf)
    return np.argsort(ranks)[: min(m, np.isfinite(ranks).sum())]


def without_n_calls(work, case):
    return {name: value for name, value in vars(case).items() if name != "n_calls"}


def many_draws(work, case):
    state = case.rng.bit_generator.state
    draws = [work.draw_features(case.X, case.m, case.rng) for _ in range(case.n_calls)]
    return draws, case.rng.bit_generator.state != state


def draw_facts(result, case):
    draws, used_rng = result
    sets = [tuple(sorted(draw)) for draw in draws]
    seen = sorted(set(sets))
    share = 1 / len(seen)
    margin = 5.5 * np.sqrt(share * (1 - share) / len(sets))
    return {
        "the different draws seen, each sorted": seen,
        "the column numbers are integers": all(type(j) is int for draw in seen for j in draw),
        "the draws are about equally common": all(
            abs(sets.count(one) / len(sets) - share) <= margin for one in seen
        ),
        "draws from rng": used_rng or len(seen) == 1,
    }


@assignment.task(
    probe=many_draws,
    measure=draw_facts,
    stand_in=spare_features,
    hint="Call your function a few times on this table. Can it return each of the expected "
    "sets, and nothing else?",
    arguments=without_n_calls,
)
def draw_features(rng):
    yield case(X=columns([4, 4], [7, 7]), m=1, rng=rng, n_calls=30)
    yield case(X=columns([4, 4], [1, 2]), m=1, rng=rng, n_calls=30)
    yield case(X=columns([1, 2], [3, 5]), m=1, rng=rng, n_calls=60)
    yield case(X=columns([1, 2], [3, 5]), m=2, rng=rng, n_calls=30)
    yield case(X=columns([1, 2], [4, 4], [5, 3]), m=3, rng=rng, n_calls=30)
    yield case(X=columns([0.1, 0.1, 0.1], [1, 2, 1]), m=2, rng=rng, n_calls=30)
    X = np.array([rng.permutation(4) for _ in range(6)], dtype=float).T
    X[:, rng.permutation(6)[:2]] = 7
    yield case(X=X, m=2, rng=rng, n_calls=150)
    yield case(X=columns([1, 1, 2], [3, 2, 1]), m=2, rng=rng, n_calls=5)


draw_features.trait(
    "there is more than one possible draw", lambda case: len(possible_draws(case)) > 1
)
draw_features.trait("fewer than m columns are usable", lambda case: len(usable_in(case.X)) < case.m)
draw_features.trait(
    "some column is constant", lambda case: len(usable_in(case.X)) < case.X.shape[1]
)
SHUFFLE, VARIES = "rng.permutation(usable)[:m]", "X.min(axis=0) < X.max(axis=0)"
draw_features.wrong(
    "The same column can come up twice. rng.choice draws with replacement unless you tell "
    "it not to.",
    SHUFFLE,
    "rng.choice(usable, min(m, len(usable)))",
)
draw_features.wrong(
    "A constant column that is drawn and then dropped has wasted a place. Drop them first, "
    "then draw.",
    SHUFFLE,
    "[j for j in rng.permutation(X.shape[1])[:m] if j in usable]",
)
draw_features.wrong(
    "A column with a single value cannot be split, and must never be drawn.",
    "permutation(usable)",
    "permutation(X.shape[1])",
)
draw_features.wrong(
    "Those are positions in your list of usable columns. Return column numbers of X.",
    "permutation(usable)",
    "permutation(len(usable))",
)
draw_features.wrong(
    "There may be fewer than m usable columns. Return all of them then.",
    SHUFFLE,
    "rng.choice(usable, m, replace=False)",
)
draw_features.wrong(
    "Rounding can leave a constant column with a tiny standard deviation. Compare the "
    "values themselves.",
    VARIES,
    "X.std(axis=0) > 0",
)
draw_features.wrong(
    "Draw from the rng that you are given, so that a forest can be grown again.",
    "rng.permutation",
    "np.random.permutation",
)
draw_features.wrong(
    "You always return the first usable columns. Shuffle them before you take m.",
    SHUFFLE,
    "usable[:m]",
)
draw_features.wrong("You return every usable column. Take only m of them.", "[:m]", "")
draw_features.wrong(
    "You keep the constant columns, and drop the usable ones.",
    VARIES,
    "X.min(axis=0) == X.max(axis=0)",
)
draw_features.wrong(
    "You test the rows of X. A column's values run along axis 0.",
    VARIES,
    "X.min(axis=1) < X.max(axis=1)",
)
draw_features.wrong(
    "A column may vary although its first and last values agree. Look at all of them.",
    VARIES,
    "X[0] != X[-1]",
)
draw_features.wrong(
    "A usable column may repeat some values. It only needs two that differ.",
    VARIES,
    "[len(set(x)) == len(x) for x in X.T]",
)
draw_features.wrong(
    "A column with just two different values is usable.", VARIES, "[len(set(x)) > 2 for x in X.T]"
)
draw_features.wrong(
    "You test rows where you mean columns: X[j] is a row, and X[:, j] a column.",
    "X.min(axis=0) < X.max(axis=0)",
    "[len(set(X[j])) > 1 for j in range(X.shape[1])]",
)
draw_features.wrong(
    "With no usable column, return an empty list, not None.",
    SHUFFLE,
    "rng.permutation(usable)[:m] if len(usable) else None",
)
draw_features.wrong(
    "Some draws hold one column twice. Pass replace=False to rng.choice.",
    "rng.permutation(usable)[:m]",
    "rng.choice(usable, m) if len(usable) > m else usable",
)


@draw_features.right("walks through a shuffle of all the columns")
def _(X, m, rng):
    order = np.argsort(rng.random(X.shape[1])).tolist()
    return sorted([j for j in order if any(X[:, j] != X[0, j])][:m])


# Task 3


def many_forest_splits(work, case):
    return [work.forest_split(case.X, case.y, case.m, case.rng) for _ in range(case.n_calls)]


def different_splits(splits, case):
    seen = {split and tuple(split) for split in splits}
    return {"the different results seen": sorted(seen, key=lambda split: split or ())}


def winners_of_every_draw(case):
    best = {j: solution.best_threshold(case.X[:, j], case.y) for j in usable_in(case.X)}
    winners = [max(draw, key=best.get, default=None) for draw in possible_draws(case)]
    return different_splits([None if j is None else (j, best[j][1]) for j in winners], case)


@assignment.task(
    probe=many_forest_splits,
    measure=different_splits,
    expect=winners_of_every_draw,
    uses=["draw_features"],
    hint="Print the drawn features beside the result. Is the feature that is returned always "
    "one of them?",
    old_starters=["8c317dc1e2ca"],
    arguments=without_n_calls,
)
def forest_split(rng):
    y = np.array([0, 0, 1, 1])
    yield case(X=columns([4, 4]), y=y[1:3], m=1, rng=rng, n_calls=1)
    yield case(X=columns([4, 4], [1, 3]), y=y[1:3], m=1, rng=rng, n_calls=1)
    X = columns([1, 3, 2, 4], [5, 6, 7, 8]) + rng.integers(9, size=2)
    yield case(X=X, y=y, m=1, rng=rng, n_calls=30)
    yield case(X=X, y=y, m=2, rng=rng, n_calls=30)
    X = rng.permutation(columns([7, 7, 7, 7], [1, 2, 1, 2], [1, 3, 2, 4], [5, 6, 7, 8]), axis=1)
    yield case(X=X + rng.integers(9, size=4), y=y, m=2, rng=rng, n_calls=50)
    yield case(X=columns([1, 2, 3, 4], [15, 17, 16, 18]), y=y, m=2, rng=rng, n_calls=30)


forest_split.wrong(
    "Searching every column makes the numbers line up, but then this is bagging. Keep the "
    "draw, and translate the result.",
    "draw_features(X, m, rng)",
    "np.sort(draw_features(X, X.shape[1], rng))",
)
forest_split.wrong(
    "The threshold belongs to the winner, but the feature is just one of those that were "
    "drawn. Look up the winner's in `features`.",
    "features[winner]",
    "features[0]",
)
forest_split.wrong(
    "Sorting the draw helps only when it happens to be columns 0 to m - 1. What does `winner` "
    "count?",
    "draw_features(X, m, rng)",
    "np.sort(draw_features(X, m, rng))",
    "features[winner]",
    "winner",
)
forest_split.wrong(
    "The best feature has the largest gain, not the smallest.", "np.argmax", "np.argmin"
)
forest_split.wrong(
    "`thresholds` has an entry for each drawn feature, so it needs the position in the draw, "
    "not the column number.",
    "thresholds[winner]",
    "thresholds[features[winner]]",
)
forest_split.wrong(
    "Return the winner's threshold, not its gain.", "thresholds[winner]", "gains[winner]"
)
forest_split.wrong(
    "The threshold that you return belongs to another feature. After the loop, `threshold` is "
    "just the last one's.",
    "thresholds[winner]",
    "threshold",
)
forest_split.right(
    "plain numbers in a list",
    "features[winner], thresholds[winner]",
    "[int(features[winner]), float(thresholds[winner])]",
)


# Task 4


def many_extra_splits(work, case):
    def split(rng):
        return work.extra_split(case.X, case.y, case.m, case.n_cuts, rng)

    twice = [split(np.random.default_rng(0)) for _ in range(2)]
    return [split(case.rng) for _ in range(case.n_calls)], twice


def gain_of(y, left):
    share = left.mean()
    return 2 * share * (1 - share) * (y[left].mean() - y[~left].mean()) ** 2


def cut_facts(result, case):
    splits = [split for split in result[0] if split is not None]
    sides = [case.X[:, feature] <= threshold for feature, threshold in splits]
    gains = [gain_of(case.y, left) for left in sides if 0 < left.sum() < len(left)]
    return {
        "some call returns a split": bool(splits),
        "some call returns None": len(splits) < len(result[0]),
        "every threshold is within its column's range": len(gains) == len(splits),
        "no two calls give the same threshold": len({t for _, t in splits}) == len(splits),
        "the mean gain of the splits": np.mean(gains) if gains else 0.0,
        "the same seed gives the same split": result[1][0] == result[1][1],
    }


def gain_moments(case):
    """The exact mean and variance of the best candidate's gain."""
    gaps = {}
    for j in usable_in(case.X):
        values = np.unique(case.X[:, j])
        gains = [gain_of(case.y, case.X[:, j] <= value) for value in values[:-1]]
        gaps[j] = np.array(gains), np.diff(values) / np.ptp(values)
    levels = np.unique(np.concatenate([[0], *(gains for gains, _ in gaps.values())]))
    at_most = {j: (gains <= levels[:, None]) @ widths for j, (gains, widths) in gaps.items()}
    best_at_most = [
        np.prod([np.ones(len(levels)), *(at_most[j] for j in draw)], axis=0) ** case.n_cuts
        for draw in possible_draws(case)
    ]
    chances = np.diff(np.mean(best_at_most, axis=0), prepend=0)
    return chances @ levels, chances @ (levels - chances @ levels) ** 2


def fair_cuts(case):
    mean, variance = gain_moments(case)
    margin = 5.5 * np.sqrt(max(variance, 0) / case.n_calls) + 1e-9
    return {
        "some call returns a split": bool(usable_in(case.X)),
        "some call returns None": not usable_in(case.X),
        "every threshold is within its column's range": True,
        "no two calls give the same threshold": True,
        "the mean gain of the splits": Between(mean - margin, mean + margin),
        "the same seed gives the same split": True,
    }


@assignment.task(
    probe=many_extra_splits,
    measure=cut_facts,
    expect=fair_cuts,
    uses=["draw_features"],
    hint="Print every candidate of one call with its gain. There should be n_cuts for each "
    "drawn feature, spread over that column's range.",
    arguments=without_n_calls,
)
def extra_split(rng):
    def calls(X, m, n_cuts, n_calls):
        X = X + 20 * rng.permutation(X.shape[1]) + rng.integers(1, 9)
        return case(X=X, y=np.array([0, 0, 1, 1]), m=m, n_cuts=n_cuts, rng=rng, n_calls=n_calls)

    useless, perfect = [0, 1, 0, 1], [0, 0, 1, 1]
    yield calls(columns([3, 3, 3, 3]), 1, 1, 2)
    yield calls(columns(useless), 1, 1, 10)
    yield calls(columns([0, 1, 9, 10]), 1, 1, 100)
    yield calls(columns([0, 4, 6, 10]), 1, 5, 100)
    yield calls(columns(useless, perfect), 1, 1, 100)
    yield calls(columns(useless, [3, 3, 3, 3], perfect), 2, 1, 30)
    # A draw may come in any order, so the best column is not always the last. These columns
    # share one range, so that only the choice among them is tested.
    X = columns(perfect, useless, [0, 0, 0, 1])
    yield case(X=X, y=np.array(perfect), m=3, n_cuts=1, rng=rng, n_calls=60)


extra_split.trait("there is more than one column", lambda case: case.X.shape[1] > 1)
extra_split.trait("n_cuts is more than 1", lambda case: case.n_cuts > 1)
UNIFORM = "rng.uniform(x.min(), x.max(), n_cuts)"
extra_split.wrong(
    "Your thresholds repeat. Draw them from the whole range with rng.uniform: not whole "
    "numbers, and not the column's values or midpoints.",
    UNIFORM,
    "rng.choice(np.unique(x)[:-1], n_cuts)",
)
extra_split.wrong(
    "Each feature has a range of its own. You are using the smallest and largest value of "
    "the whole table.",
    UNIFORM,
    "rng.uniform(X.min(), X.max(), n_cuts)",
    "gini_gain(y, x <= threshold)",
    "np.nan_to_num(gini_gain(y, x <= threshold))",
)
extra_split.wrong(
    "Your thresholds fall outside the column's range, which leaves one side empty. Draw them "
    "from its smallest value to its largest.",
    UNIFORM,
    "rng.random(n_cuts) * x.max()",
)
extra_split.wrong(
    "Only one threshold of each feature competes. Do you draw n_cuts of them, and compare each "
    "one inside the loop over them?",
    "x.max(), n_cuts",
    "x.max(), 1",
)
extra_split.wrong(
    "Your splits gain too little. The candidates are random, but the choice among them is "
    "not: keep the one with the largest gain, and remember that gain.",
    "best_gain = gain",
    "pass",
)
extra_split.wrong(
    "Only m of the features may compete at a node. You are trying them all.",
    "draw_features(X, m,",
    "draw_features(X, X.shape[1],",
)
extra_split.wrong(
    "A candidate that gains nothing is still a split. Return None only when no column is usable.",
    "-np.inf",
    "0",
)
extra_split.wrong(
    "Draw the thresholds from the rng that you are given, so that a forest can be grown again.",
    "rng.uniform",
    "np.random.uniform",
)
extra_split.wrong(
    "You keep the candidate that gains least. Keep the one that gains most.",
    "-np.inf",
    "np.inf",
    "gain > best_gain",
    "gain < best_gain",
)
extra_split.wrong(
    "Evenly spaced thresholds are the same on every call. Draw them at random.",
    UNIFORM,
    "np.linspace(x.min(), x.max(), n_cuts + 2)[1:-1]",
)
extra_split.wrong(
    "Return the column number of X, not the position in your draw.",
    "(feature, threshold)",
    "(0, threshold)",
)
extra_split.wrong(
    "Return just (feature, threshold), without the gain.",
    "(feature, threshold)",
    "(feature, threshold, gain)",
)
extra_split.wrong(
    "With several columns, your thresholds often miss the drawn one's range, and then no split is "
    "kept. Use that column's smallest and largest value, not the whole table's.",
    "rng.uniform(x.min(), x.max(), n_cuts)",
    "rng.uniform(X.min(), X.max(), n_cuts)",
)
extra_split.wrong(
    "Only one of the drawn features gets to compete. Is your `return` inside the loop over the "
    "features, or does the best so far start again for each?",
    "draw_features(X, m, rng)",
    "draw_features(X, m, rng)[:1]",
)
extra_split.wrong(
    "With no usable column, return None itself, not a pair.", "best = None", "best = (None, None)"
)
extra_split.wrong(
    "Each candidate is compared with the one before it. Change the best gain only when you "
    "change the best split.",
    "                best_gain = gain",
    "            best_gain = gain",
)
extra_split.wrong(
    "The last feature that is drawn always wins. Set the best gain once, before the loop over "
    "the features, and update it with the best split.",
    "in draw_features(X, m, rng):",
    "in sorted(draw_features(X, m, rng)):\n        best_gain = -np.inf",
)
extra_split.wrong(
    "You keep the last candidate, not the best. Are the best split and its gain both stored, "
    "inside the `if` that compares them?",
    "in draw_features(X, m, rng):",
    "in sorted(draw_features(X, m, rng)):",
    "best_gain = gain",
    "pass",
)


@extra_split.right("lists the candidates, then takes the best")
def _(X, y, m, n_cuts, rng):
    features = list(solution.draw_features(X, m, rng)) * n_cuts
    cuts = [(j, X[:, j].max() - (1 - rng.random()) * np.ptp(X[:, j])) for j in features]
    return max(cuts, key=lambda cut: solution.gini_gain(y, X[:, cut[0]] <= cut[1]), default=None)


# Task 5


def forest_facts(work, case):
    n, total = case.n_rows, sum(case.batches)
    X, y = np.arange(n, dtype=float)[:, None], np.arange(n) % 2

    def grown(seed, batches):
        roots = []

        def choose(X, y, rng):
            """Split the root anywhere in the middle, and note what it was given."""
            if X.min() > n / 2 - 1 or X.max() < n / 2:
                return None
            threshold = n / 2 - rng.uniform(0.1, 0.9)
            roots.append((tuple(np.sort(X[:, 0])), threshold, np.array_equal(X[:, 0] % 2, y)))
            return 0, threshold

        forest = work.Forest(choose, case.bootstrap, seed)
        returned = [forest.add_trees(X, y, n_trees) for n_trees in batches]
        return forest, roots, returned[-1] is forest

    forest, roots, returns_self = grown(case.seed, [total])
    in_batches, other_seed = grown(case.seed, case.batches)[0], grown(case.seed + 1, [total])[0]
    repeatable = grown(case.seed, [total])[0].trees == forest.trees
    samples, thresholds, aligned = zip(*roots, strict=True) if roots else ((), (), ())
    many_samples = {rows for rows, _, _ in grown(case.seed, [30])[1]}
    reached = {row for rows in many_samples for row in rows}
    mean = np.mean([work.tree_proba(tree, X) for tree in forest.trees], axis=0)
    proba = np.asarray(forest.predict_proba(X))
    return {
        "add_trees returns self": returns_self,
        "the number of trees after all the batches": len(in_batches.trees),
        "the numbers of rows that trees are given": sorted({len(rows) for rows in samples}),
        "the rows keep their labels": all(aligned),
        "samples repeat some rows": any(len(set(rows)) < len(rows) for rows in samples),
        "the number of different samples": len(set(samples)),
        "every row can be drawn": len(reached) == n or len(many_samples) < 30,
        "every sample has many different rows": all(
            len(set(rows)) > n / 4 for rows in many_samples
        ),
        "each tree gets different random numbers": len(set(thresholds)) == len(roots),
        "the same seed gives the same forest": repeatable,
        "another seed gives another forest": other_seed.trees != forest.trees,
        "growing in batches gives the same forest": in_batches.trees == forest.trees
        or not repeatable,
        "predict_proba is the trees' mean": proba.shape == mean.shape and np.allclose(proba, mean),
    }


@assignment.task(
    probe=forest_facts,
    hint="Grow a few trees with a `choose` that prints its rows and rng.random(), and compare "
    "one tree with the next.",
    old_starters=["4e6d07ad2d45"],
)
def Forest(rng):
    for bootstrap, batches in [(True, [2, 3]), (False, [2, 3]), (True, [1, 4, 2])]:
        n_rows = 2 * int(rng.integers(20, 30))
        yield case(
            bootstrap=bootstrap, seed=int(rng.integers(1000)), batches=batches, n_rows=n_rows
        )


Forest.trait("bootstrap is False", lambda case: not case.bootstrap)
Forest.trait("bootstrap is True", lambda case: case.bootstrap)
SAMPLE = "self.rng.integers(len(y), size=len(y))"
Forest.wrong(
    "End add_trees with `return self`, so that calls can be chained.", "return self\n", "\n"
)
Forest.wrong(
    "Every tree starts from the same seed, so they are all the same tree.",
    "        self.rng = np.random.default_rng(seed)",
    "        self.seed = seed",
    "            rows = np.arange",
    "            self.rng = np.random.default_rng(self.seed)\n            rows = np.arange",
)
Forest.wrong(
    "A second call to add_trees must carry on where the first stopped. Do your random numbers "
    "start again?",
    "        self.rng = np.random.default_rng(seed)",
    "        self.seed = seed",
    "        for _ in",
    "        self.rng = np.random.default_rng(self.seed)\n        for _ in",
)
Forest.wrong(
    "add_trees must keep the trees that are already there.",
    "        for _ in range(n_trees):",
    "        self.trees = []\n        for _ in range(n_trees):",
)
Forest.wrong(
    "A bootstrap sample has len(y) rows, repeats included. Do not drop the repeats.",
    SAMPLE,
    "np.unique(self.rng.integers(len(y), size=len(y)))",
)
Forest.wrong(
    "The randomness must follow from the seed, so that the same forest can be grown twice.",
    "default_rng(seed)",
    "default_rng()",
)
Forest.wrong("One sample must choose both the rows and their labels.", "y[rows]", "y")
Forest.wrong(
    "Without the bootstrap, every tree gets all the rows, once each.",
    "if self.bootstrap",
    "if True",
)
Forest.wrong(
    "Your trees get every row once, even with the bootstrap. Draw the rows with replacement, "
    "and grow the tree on that sample.",
    SAMPLE,
    "self.rng.permutation(len(y))",
)
Forest.wrong(
    "Return one number for each row, the plain mean of the trees' probabilities (axis=0): not "
    "their sum, and not the share of their votes.",
    "tree_proba(tree, X) for",
    "tree_proba(tree, X) > 0.5 for",
)
Forest.wrong(
    "Every seed gives the same forest. Make the generator from the seed that you are given.",
    "default_rng(seed)",
    "default_rng(0)",
)
Forest.wrong(
    "The trees of one call share a sample. Draw a new one inside the loop.",
    "        for _ in range(n_trees):",
    "        once = self.rng.integers(len(y), size=len(y))\n        for _ in range(n_trees):",
    "rows = self.rng.integers(len(y), size=len(y))",
    "rows = once",
)
Forest.wrong(
    "The bootstrap is back to front: sample the rows when it is True.",
    "if self.bootstrap",
    "if not self.bootstrap",
)
Forest.wrong("A bootstrap sample has exactly len(y) rows.", "size=len(y)", "size=len(y) * 2 // 3")
Forest.wrong(
    "Each call must add n_trees trees. Is the `append` inside the loop, and the `return` after it?",
    "range(n_trees)",
    "range(1)",
)
Forest.wrong(
    "Later trees see fewer and fewer different rows. Draw every sample from the whole table: do "
    "not store a sample in X and y.",
    "self.trees.append(grow(X[rows], y[rows],",
    "X = X[rows]\n            y = y[rows]\n            self.trees.append(grow(X, y,",
)
Forest.wrong(
    "With the bootstrap, batches give another forest. Draw each tree's sample just before you "
    "grow it, from random numbers that carry on between calls.",
    "        for _ in range(n_trees):",
    "        drawn = self.bootstrap and self.rng.integers(len(y), size=(n_trees, len(y)))\n"
    "        for number in range(n_trees):",
    "rows = self.rng.integers(len(y), size=len(y))",
    "rows = drawn[number]",
)
Forest.wrong(
    "One row is never drawn. rng.integers(n) starts at 0, and already stops at n - 1.",
    "integers(len(y),",
    "integers(len(y) - 1,",
)
Forest.right(
    "a generator for each tree",
    "        self.rng = np.random.default_rng(seed)",
    "        self.seed = seed",
    "            rows = np.arange",
    "            self.rng = np.random.default_rng([self.seed, len(self.trees)])\n"
    "            rows = np.arange",
)


# Task 6


@assignment.task(
    hint="Print the shape after each step, and work the smallest input by hand: first within, "
    "then between."
)
def variance_and_correlation(rng):
    yield case(predictions=np.array([[[0.0], [2.0]], [[4.0], [6.0]]]))
    yield case(predictions=np.array([[[0.0], [4.0]], [[1.0], [5.0]]]))
    for shape in [(2, 3, 1), (3, 2, 2), (2, 4, 3), (4, 3, 2), (3, 5, 2)]:
        shared = rng.normal(size=(shape[0], 1, shape[2]))
        yield case(predictions=(shared + rng.normal(size=shape)).round(2))


variance_and_correlation.trait(
    "the numbers of training sets and of trees differ",
    lambda case: case.predictions.shape[0] != case.predictions.shape[1],
)
variance_and_correlation.trait(
    "there is more than one test row", lambda case: case.predictions.shape[2] > 1
)
variance_and_correlation.wrong(
    "A mean of B trees still holds some of their own randomness. Take it out of the "
    "variance between training sets.",
    " - within / n_trees",
    "",
)
variance_and_correlation.wrong(
    "NumPy's var divides by the number of values unless you pass ddof=1.",
    "axis=1, ddof=1",
    "axis=1",
    "axis=0, ddof=1",
    "axis=0",
)
variance_and_correlation.wrong(
    "B is the number of trees, which is the second axis.", "shape[1]", "shape[0]"
)
variance_and_correlation.wrong(
    "Take the variance over training sets for each test row, and only then average. "
    "Different rows ought to get different predictions.",
    ".var(axis=0, ddof=1).mean()",
    ".var(ddof=1)",
)
variance_and_correlation.wrong(
    "Leave a negative estimate as it is. Raising it to 0 would make the estimates too high on "
    "average.",
    "    variance =",
    "    between = max(between, 0)\n    variance =",
)
variance_and_correlation.wrong(
    "The variance over the trees needs ddof=1 too.", "axis=1, ddof=1", "axis=1"
)
variance_and_correlation.wrong(
    "The variance over the training sets needs ddof=1 too.", "axis=0, ddof=1", "axis=0"
)
variance_and_correlation.wrong(
    "The correction is subtracted, not added.", "- within / n_trees", "+ within / n_trees"
)
variance_and_correlation.wrong(
    "Only 1/B of the part within stays in a mean of B trees. Divide before you subtract.",
    "within / n_trees",
    "within",
)
variance_and_correlation.wrong(
    "The correction divides by B itself, not by B - 1.", "/ n_trees", "/ (n_trees - 1)"
)
variance_and_correlation.wrong(
    "B is the number of trees, not of test rows: it is axis 1.", "shape[1]", "shape[2]"
)
variance_and_correlation.wrong(
    "The correlation is the share of the variance that is between training sets, not within them.",
    "between / variance",
    "within / variance",
)
variance_and_correlation.wrong(
    "Divide the part between by the whole variance, not by the part within.",
    "between / variance",
    "between / within",
)
variance_and_correlation.wrong(
    "The part within is a variance over the trees, which are axis 1.", "var(axis=1,", "var(axis=0,"
)
variance_and_correlation.wrong(
    "The trees' mean is taken along axis 1. You average the training sets.",
    "mean(axis=1)",
    "mean(axis=0)",
)
variance_and_correlation.wrong(
    "Those are standard deviations. Use var, not std.",
    "predictions.var",
    "predictions.std",
    "forests.var",
    "forests.std",
)
variance_and_correlation.wrong(
    "Return the variance itself, not its square root.", "return variance,", "return variance**0.5,"
)
variance_and_correlation.wrong(
    "The part between is the variance of the forests' means. Average the trees first.",
    "predictions.mean(axis=1)",
    "predictions",
)
variance_and_correlation.wrong(
    "Average the forests' variance over the test rows last, not first.",
    "predictions.mean(axis=1)",
    "predictions.mean(axis=(1, 2))",
)


@variance_and_correlation.right("from the mean squares of an analysis of variance")
def _(predictions):
    n_sets, n_trees, n_rows = predictions.shape
    means = predictions.mean(axis=1, keepdims=True)
    inner = np.sum((predictions - means) ** 2) / (n_sets * (n_trees - 1) * n_rows)
    outer = n_trees * np.sum((means - means.mean(axis=0)) ** 2) / ((n_sets - 1) * n_rows)
    total = outer + (n_trees - 1) * inner
    return [total / n_trees, (outer - inner) / total]
