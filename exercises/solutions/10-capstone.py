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
forward_folds.wrong(
    "Every fold has the first window. Does the window's start move on inside the loop?",
    "        train = ",
    "        start = end - n_folds * width\n        train = ",
)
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


def average_so_far(past, future):
    """A predictor that uses any late column left in its reach, as a careless model would."""
    if "price" in future:
        return future["price"].to_numpy()
    month = future["sold"] if "sold" in future else future["listed"]
    return ((past["price"] / past["area"]).mean() * future["area"] + month).to_numpy()


def with_a_predictor(work, case):
    return {"predictor": average_so_far, "history": case.history, "folds": case.folds}


def rehearse_it(work, case):
    return work.rehearse(*with_a_predictor(work, case).values())


@assignment.task(
    probe=rehearse_it,
    arguments=with_a_predictor,
    hint="Print each fold's predictions, prices and errors. There should be one error for each "
    "test row, and one median of them all.",
)
def rehearse(rng):
    for n_rows in range(7, 23, 2):
        listed = np.sort(rng.integers(12, size=n_rows))
        area = rng.integers(30, 120, n_rows)
        price = (area * rng.uniform(2, 6, n_rows)).round().astype(int)
        history = pd.DataFrame({"listed": listed, "area": area, "sold": listed + 1, "price": price})
        rows = list(range(n_rows))
        cut = n_rows - 3
        yield case(history=history, folds=[(rows[:2], rows[2:cut]), (rows[:cut], rows[cut:])])


rehearse.wrong(
    "An error of 0 is too good to be true: the predictor can still see the test rows' prices.",
    'future.drop(columns=["sold", "price"])',
    "future",
)
rehearse.wrong(
    "The month of sale is not known yet either. Take it out of the test rows.",
    '["sold", "price"]',
    '["price"]',
)
rehearse.wrong(
    "The predictor is learning from all of `history`. Give it only the fold's training rows.",
    "predictor(past,",
    "predictor(history,",
)
rehearse.wrong("That is the mean of the errors. Return their median.", "np.median", "np.mean")
rehearse.wrong("Divide by the true price, not by the prediction.", "/ price", "/ predicted")
rehearse.wrong("Divide each miss by the price, to make it a share.", " / price", "")
rehearse.wrong(
    "Too low is as bad as too high. Take each miss without its sign.", "np.abs(", "np.array("
)
rehearse.wrong(
    "Take one median of all the rows' errors, not one for each fold.",
    "errors.extend(np.abs(predicted - price) / price)",
    "errors.append(np.median(np.abs(predicted - price) / price))",
)
rehearse.wrong(
    "Only the last fold's errors are counted. Is your list started before the loop over the "
    "folds, and added to inside it?",
    "errors.extend(np.abs(predicted - price) / price)",
    "errors = np.abs(predicted - price) / price",
)
rehearse.right("a ratio", "np.abs(predicted - price) / price", "abs(predicted / future.price - 1)")


# Task 5

N_TOWNS = 4
MEAN_ERROR = "mean error, in per cent"
DISTRICTS = ["Abbey", "Brook", "Castle", "Docks", "Elms", "Ferry"]


def log_value(rng, flats):
    """What flats are worth in month 0. Each town has its own tastes, and most of them interact."""
    district = flats.district.to_numpy()
    address = rng.permutation(np.linspace(-0.2, 0.2, len(DISTRICTS)))[district]
    is_old_town = rng.permutation([True, False] * 3)[district]
    is_period = flats.built < rng.uniform(1930, 1950)
    is_noisy = (flats.station < rng.uniform(500, 700)) & (flats.floor < rng.integers(4, 6))
    is_remote = flats.station > rng.uniform(1100, 1400)
    is_small = flats.area < rng.uniform(58, 72)
    return (
        np.log(3.5 * flats.area)
        + address
        + is_period * np.where(is_old_town, 0.3, -0.25)
        + np.where(is_period, 0.16, 0.04) * (flats.state - 1)
        + (flats.floor > 2) * np.where(flats.lift, 0.1, -0.2)
        - 0.35 * is_noisy
        + is_remote * np.where(is_small, -0.35, 0.15)
    ).to_numpy()


def unbiased_dates(rng, quality, is_new):
    """Months of listing and months to sell, with past flats no better in late months than early.

    A chance drift in quality would pass for inflation, and put luck into every learner's mark.
    """

    def draw():
        wait = rng.integers(1, 7, len(is_new))
        later = rng.integers(36, 48, len(is_new))
        return np.where(is_new, later, rng.integers(0, 36 - wait)), wait

    def drift(dates):
        return abs(np.corrcoef(dates[0][~is_new], quality[~is_new])[0, 1])

    return min((draw() for _ in range(20)), key=drift)


def make_town(rng, n_history=1500, n_new=250):
    """Past sales, flats still to be sold, and the prices that those will fetch."""
    n = n_history + n_new
    is_new = np.arange(n) >= n_history
    flats = pd.DataFrame(
        {
            "district": rng.integers(len(DISTRICTS), size=n),
            "area": rng.lognormal(4.2, 0.3, n),
            "floor": rng.integers(0, 9, n),
            "lift": rng.random(n) < 0.55,
            "built": rng.integers(1880, 2020, n),
            "state": rng.choice(3, n, p=[0.25, 0.5, 0.25]),
            "station": 50 * rng.integers(1, 41, n),
        }
    )
    worth = log_value(rng, flats)
    listed, wait = unbiased_dates(rng, worth - np.log(flats.area.to_numpy()), is_new)
    value = np.exp(worth + rng.uniform(0.0075, 0.0085) * listed)
    price = value * rng.lognormal(0, 0.04, n)
    stale = value * rng.lognormal(-0.1, 0.3, n)
    valuation = np.where(is_new, stale, price * rng.lognormal(0, 0.015, n))
    lost_digit = np.where(rng.random(n) < 0.02, 0.1, 1)
    is_crown = rng.random(n) < np.where(is_new, 0.4, 0.15)
    names = np.array(DISTRICTS)[flats.district]
    names = np.where(is_crown, np.char.upper(names), names)
    names = np.where(rng.random(n) < 0.1, np.char.add(names, " "), names)
    states = pd.Series(np.array(["poor", "fair", "good"])[flats.state])
    table = pd.DataFrame(
        {
            "listed": listed,
            "agency": np.where(is_crown, "Crown", rng.choice(["Key", "Nest"], n)),
            "district": names,
            "area": (flats.area * np.where(is_crown, 10.764, 1)).round().astype(int),
            "floor": flats.floor,
            "lift": flats.lift.astype(int),
            "built": np.where(rng.random(n) < 0.04, 0, flats.built),
            "state": states.mask(rng.random(n) < 0.1),
            "station": flats.station,
            "valuation": valuation.round().astype(int),
        }
    )
    history = table[~is_new].assign(
        sold=(listed + wait)[~is_new], price=(price * lost_digit)[~is_new].round().astype(int)
    )
    return history, table[is_new].reset_index(drop=True), price[is_new].round().astype(int)


def first_town(work, case):
    return case.towns[0]


def predict_every_town(work, case):
    return [work.predict_prices(town["history"], town["new"]) for town in case.towns]


def error_and_cause(predicted, case):
    """The error over all the towns, and the first cause that the residuals point to."""
    new = pd.concat([town["new"] for town in case.towns])
    price = np.concatenate(case._prices)
    ratio = np.array(predicted, dtype=float).reshape(len(price)) / price
    miss = np.abs(ratio - 1)
    residual = np.log(np.maximum(ratio, 0.01))
    misvalued = np.log(new.valuation / price)
    crown = (new.agency == "Crown").to_numpy()
    is_remote = (new.station > 1400).to_numpy() & ~crown
    is_small = (new.area < 65).to_numpy()
    by_size = np.median(residual[is_remote & is_small]) - np.median(residual[is_remote & ~is_small])
    signs = {
        "another scale": abs(np.median(residual)) > 1,
        "follows the leak": np.cov(residual, misvalued)[0, 1] > 0.4 * misvalued.var(),
        "worse for one agency": miss[crown].mean() > 1.25 * miss[~crown].mean(),
        "misses interactions": abs(by_size) > 0.2,
        "too low": np.median(residual) < -0.04,
    }
    cause = next((name for name, seen in signs.items() if seen), None)
    return {MEAN_ERROR: 100 * miss.mean(), "cause": cause}


@assignment.task(
    probe=predict_every_town,
    arguments=first_town,
    measure=error_and_cause,
    expect=lambda case: {MEAN_ERROR: Scale(zero=20, full=7), "cause": Clue()},
    allow=["forestlib", "sklearn"],
    seconds=15 * N_TOWNS,
    hint="Look at the training rows that your model fits worst. Are their prices believable? "
    "Then ask what target would be easiest for trees to learn: do a flat's area and features add "
    "to its price, or multiply it? Last, compare a few models with `rehearse`.",
)
def predict_prices(rng):
    towns = [make_town(rng) for _ in range(N_TOWNS)]
    yield case(
        towns=[{"history": history, "new": new} for history, new, _ in towns],
        _prices=[prices for _, _, prices in towns],
    )


predict_prices.wrong(
    "Your predictions are not on the scale of the prices. If you transformed the target, "
    "transform them back.",
    'np.exp(predicted) * X_new["area"]',
    "predicted",
)


@predict_prices.wrong(
    "Your errors follow one column closely. It is far more accurate in `history` than in "
    "`new`: see the leak in task 1.",
)
def _(history, new):
    from forestlib import HistGradientBoostingRegressor

    model = HistGradientBoostingRegressor(max_iter=40, max_leaf_nodes=8)
    return model.fit(history[new.columns], history.price).predict(new)


predict_prices.wrong(
    "Your predictions are too low on the whole. Plot price against `listed`: what does a tree "
    "predict beyond the last month that it has seen? Prices in `history` that are far too low "
    "would drag it down too.",
    'growth * new["listed"]',
    'growth * history["listed"].mean()',
)
predict_prices.wrong(
    "You do worse on one agency's flats than on the others'. Compare the way that it fills "
    "in each column.",
    "10.764",
    "1",
)


@predict_prices.wrong(
    "Far from the station, your errors depend on the size of the flat. What one feature is worth "
    "depends on another, which a weighted sum cannot learn. Give every honest column to trees "
    "that are several questions deep.",
)
def _(history, new):
    import pandas as pd
    from sklearn.linear_model import HuberRegressor

    both = pd.concat([history, new])
    area = both.area / np.where(both.agency == "Crown", 10.764, 1)
    numbers = [np.log(area), both.listed / 36, both.floor / 8, both.lift, both.station / 2000]
    names = [both.district.str.strip().str.lower(), both.state, both.built // 30]
    X = np.column_stack([*numbers, *map(pd.get_dummies, names)]).astype(float)
    X -= X.mean(axis=0)
    model = HuberRegressor(max_iter=500).fit(X[: len(history)], np.log(history.price))
    return np.exp(model.predict(X[len(history) :]))


predict_prices.right(
    "the booster's default settings",
    "max_iter=150,",
    "",
    "max_leaf_nodes=12,",
    "",
    "min_samples_leaf=10,",
    "",
)
