"""Checks for assignment 10."""

import numpy as np
import pandas as pd

from forestcourse.grader.authoring import Assignment, Clue, Scale, case

assignment = Assignment(__file__)
solution = assignment.solution


# Task 1

audit = assignment.answer(
    "audit",
    hint="Compare history.describe() with new.describe(), then each agency's medians with the "
    "others'.",
)
audit.wrong(
    "That column is known on the day of listing, however useful it is. Which one matches "
    "the price too well to be true?",
    '"leak": "valuation"',
    '"leak": "area"',
)
audit.wrong(
    "The month of sale would be a leak, but it is not in `new`, so it can fool nobody. "
    "Look for one that is in both tables.",
    '"leak": "valuation"',
    '"leak": "sold"',
)
audit.wrong(
    "Floor 0 is the ground floor. Look for a value that cannot be true.", '"built"', '"floor"'
)
audit.wrong(
    "That column's gaps are out in the open, as NaN. Look for gaps that pandas does not count.",
    '"built"',
    '"state"',
)
audit.right("capital letters", '"area"', '"Area"')


# Task 2


def dates(rng, n_rows, n_months):
    listed = rng.integers(n_months, size=n_rows)
    return listed, listed + rng.integers(1, 4, n_rows)


def in_any_order(folds, case):
    return {
        "the number of folds": len(folds),
        "the test rows of each fold": [sorted(test) for _, test in folds],
        "the training rows of each fold": [sorted(train) for train, _ in folds],
    }


@assignment.task(
    measure=in_any_order,
    hint="Write down the first and last month of each window. Return row numbers, not masks or "
    "months.",
)
def forward_folds(rng):
    listed = np.arange(4) + rng.integers(5)
    yield case(listed=listed, sold=listed + [1, 1, 2, 1], n_folds=1, width=2)
    for n_rows in range(6, 26, 2):
        listed, sold = dates(rng, n_rows, 12)
        yield case(
            listed=listed, sold=sold, n_folds=int(rng.integers(2, 4)), width=int(rng.integers(1, 4))
        )


forward_folds.wrong(
    "A flat that was listed before the window may not have been sold by then, and you "
    "cannot train on an unknown price.",
    "sold < start",
    "listed < start",
)
forward_folds.wrong(
    "A sale in the window's first month is not known before that month.",
    "sold < start",
    "sold <= start",
)
forward_folds.wrong(
    "Rows from after the window are in your training set. Only the past may be.",
    "sold < start",
    "(listed < start) | (listed >= start + width)",
)
forward_folds.wrong(
    "Your windows are a month early: the last must include the latest month.",
    "listed.max() + 1",
    "listed.max()",
)
forward_folds.wrong("Return the earliest window first.", "return folds", "return folds[::-1]")
forward_folds.right(
    "lists, in another order", "(train, test)", "[list(train[::-1]), list(test[::-1])]"
)


# Task 3


@assignment.task(
    hint="For the first row that differs, list the prices that were public when it was listed."
)
def known_mean(rng):
    price = 10 * rng.permutation(np.arange(10, 40))
    yield case(
        district=np.array(["A"] * 3),
        price=price[:3],
        listed=np.array([0, 1, 3]),
        sold=np.array([2, 3, 4]),
    )
    for n_rows in range(4, 16):
        listed, sold = dates(rng, n_rows, 7)
        yield case(
            district=rng.choice(["A", "B"], n_rows), price=price[:n_rows], listed=listed, sold=sold
        )


known_mean.wrong(
    "This row's own month of sale is still in the future when the feature is needed.",
    "sold < listed[i]",
    "sold < sold[i]",
)
known_mean.wrong(
    "Nearly: a sale in the month of listing is not known before that month.",
    "sold < listed[i]",
    "sold <= listed[i]",
)
known_mean.wrong(
    "Leaving out the row's own price is not enough: the others must have been known in time.",
    "sold < listed[i]",
    "np.arange(len(price)) != i",
)
known_mean.right("a list", "return means", "return means.tolist()")


# Task 4


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        return int(rng.integers(1, 60))
    return random_tree(rng, depth - 1), random_tree(rng, depth - 1)


@assignment.task(
    hint="Draw the tree, write each node's rows beside it, and ring the nodes that need a "
    "histogram."
)
def row_visits(rng):
    a, b, c = (int(n) for n in np.sort(rng.choice(np.arange(5, 50), 3, replace=False)))
    for tree in [a, (a, b), ((b, c), a), (a + b + c, (a, b)), ((b, c), (a, b))]:
        yield case(tree=tree)
    for depth in [2, 3, 4, 5] * 3:
        yield case(tree=random_tree(rng, depth))


row_visits.wrong(
    "When both children are leaves, neither needs a histogram.", " if needed else 0", ""
)
row_visits.wrong(
    "Either child's histogram gives the other's. Choose which one to tally.",
    "min(n_left, n_right)",
    "n_left",
)
row_visits.wrong(
    "A leaf needs no histogram of its own, but tallying a small one can be the cheapest "
    "way to its sibling's.",
    "min(n_left, n_right)",
    "min(n for n, child in zip((n_left, n_right), node) if not isinstance(child, int))",
)
row_visits.wrong(
    "The root has no parent to subtract from, so it must be tallied in full.",
    "n_rows + below)",
    "below)",
)
row_visits.wrong(
    "Without subtraction, only the nodes that are split get tallied. You count the leaves too.",
    "return 0, node, 0",
    "return node, node, 0",
)


@row_visits.right("lists the splits first")
def _(tree):
    def size(node):
        return sum(map(size, node)) if isinstance(node, tuple) else node

    def splits(node):
        return [node, *splits(node[0]), *splits(node[1])] if isinstance(node, tuple) else []

    nodes = splits(tree)
    smaller = [min(map(size, node)) for node in nodes if len(splits(node)) > 1]
    return [sum(map(size, nodes)), sum(map(size, nodes[:1])) + sum(smaller)]


# Task 5

DISTRICTS = ["Abbey", "Brook", "Castle", "Docks", "Elms", "Ferry", "Green", "Heath", "Kiln", "Mill"]


def make_town(rng, n_history=1200, n_new=400):
    """Past sales, flats still to be sold, and the prices that those will fetch."""
    n = n_history + n_new
    is_new = np.arange(n) >= n_history
    wait = rng.integers(1, 7, n)
    listed = np.where(is_new, rng.integers(36, 48, n), rng.integers(0, 36 - wait))
    district = rng.integers(len(DISTRICTS), size=n)
    area = rng.lognormal(4.2, 0.4, n)
    floor, lift = rng.integers(0, 9, n), rng.random(n) < 0.55
    built = rng.integers(1880, 2020, n)
    state = rng.choice(3, n, p=[0.2, 0.55, 0.25])
    log_price = (
        np.log(5.0)
        + 0.9 * np.log(area)
        + rng.permutation(np.linspace(-0.35, 0.35, len(DISTRICTS)))[district]
        + floor * np.where(lift, 0.02, -0.035)
        - 0.18 * np.exp(-(((built - rng.uniform(1955, 1975)) / 20) ** 2))
        + np.array([-0.15, 0, 0.08])[state]
    )
    value = np.exp(log_price + rng.uniform(0.012, 0.015) * listed)
    price = value * rng.lognormal(0, 0.05, n)
    stale = value * rng.lognormal(-0.1, 0.2, n)
    valuation = np.where(is_new, stale, price * rng.lognormal(0, 0.015, n))
    lost_digit = np.where(rng.random(n) < 0.02, 0.1, 1)
    agency = np.where(
        rng.random(n) < np.where(is_new, 0.4, 0.15), "Crown", rng.choice(["Key", "Nest"], n)
    )
    names = np.array(DISTRICTS)[district]
    names = np.where(agency == "Crown", np.char.upper(names), names)
    names = np.where(rng.random(n) < 0.1, np.char.add(names, " "), names)
    table = pd.DataFrame(
        {
            "listed": listed,
            "agency": agency,
            "district": names,
            "area": (area * np.where(agency == "Crown", 10.764, 1)).round().astype(int),
            "floor": floor,
            "lift": lift.astype(int),
            "built": np.where(rng.random(n) < 0.08, 0, built),
            "state": pd.Series(np.array(["poor", "fair", "good"])[state]).mask(rng.random(n) < 0.1),
            "valuation": valuation.round().astype(int),
        }
    )
    history = table[~is_new].assign(
        sold=(listed + wait)[~is_new], price=(price * lost_digit)[~is_new].round().astype(int)
    )
    return history, table[is_new].reset_index(drop=True), price[is_new].round().astype(int)


def error_and_cause(predicted, case):
    """The error, and the first cause that the residuals point to."""
    ratio = np.array(predicted, dtype=float).reshape(len(case._price)) / case._price
    miss = np.abs(ratio - 1)
    residual = np.log(np.maximum(ratio, 0.01))
    misvalued = np.log(case.new.valuation / case._price)
    crown = (case.new.agency == "Crown").to_numpy()
    signs = {
        "another scale": abs(np.median(residual)) > 1,
        "follows the leak": np.cov(residual, misvalued)[0, 1] > 0.4 * misvalued.var(),
        "lags behind the market": np.median(residual) < -0.05,
        "worse for one agency": miss[crown].mean() > 1.15 * miss[~crown].mean(),
    }
    cause = next((name for name, seen in signs.items() if seen), None)
    return {"mean error, in per cent": 100 * miss.mean(), "cause": cause}


@assignment.task(
    measure=error_and_cause,
    expect=lambda case: {"mean error, in per cent": Scale(zero=15, full=7), "cause": Clue()},
    allow=["forestlib", "sklearn"],
    seconds=60,
    hint="Look at the training rows that your model fits worst. Are their prices believable? "
    "Then ask what target would be easiest for trees to learn: do a flat's features add to "
    "its price, or multiply it?",
)
def predict_prices(rng):
    history, new, price = make_town(rng)
    yield case(history=history, new=new, _price=price)


predict_prices.wrong(
    "Your predictions are not on the scale of the prices. If you transformed the target, "
    "transform them back.",
    "np.exp(model.predict(X_new) + growth * new.listed) * X_new.area",
    "model.predict(X_new) + growth * new.listed",
)


@predict_prices.wrong(
    "Your errors follow one column closely. It is far more accurate in `history` than in "
    "`new`: see the leak in task 1.",
)
def _(history, new):
    from forestlib import HistGradientBoostingRegressor

    return HistGradientBoostingRegressor().fit(history[new.columns], history.price).predict(new)


predict_prices.wrong(
    "Your predictions are too low on the whole. Plot price against `listed`: what does a "
    "tree predict beyond the last month that it has seen?",
    "growth * new.listed",
    "growth * history.listed.max()",
)
predict_prices.wrong(
    "You do worse on one agency's flats than on the others'. Compare the way that it fills "
    "in each column.",
    "table.district.str.strip().str.title()",
    "table.district",
    'table.area / np.where(table.agency == "Crown", 10.764, 1)',
    "table.area",
    "history.price / X.area",
    "history.price",
    " * X_new.area",
    "",
)


@predict_prices.right("no trees: a linear model on well-chosen features")
def _(history, new):
    import pandas as pd

    history = history[history.price > history.valuation / 2]
    both = pd.concat([history, new])
    names = [
        both.district.str.strip().str.lower(),
        both.state.fillna("?"),
        both.built // 15,
        both.agency,
    ]
    numbers = [np.log(both.area), both.listed, both.floor, both.floor * both.lift]
    X = np.column_stack([*numbers, *map(pd.get_dummies, names)]).astype(float)
    slopes = np.linalg.lstsq(X[: len(history)], np.log(history.price))[0]
    return np.exp(X[len(history) :] @ slopes).tolist()
