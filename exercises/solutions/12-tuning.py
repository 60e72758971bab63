"""Checks for assignment 12."""

import numpy as np

from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)
solution = assignment.solution
LIBRARIES = ["forestlib", "sklearn"]


# Task 1

judgements = assignment.answer(
    "judgements",
    decimals=1,
    hint={
        "gap": "Add up the 400 differences, divide by 400, and multiply by 100.",
        "standard error": "Divide the standard deviation of all 400 differences by the square "
        "root of 400, and multiply by 100.",
        "convincing": 'Write "yes" if the gap is more than twice its standard error, else "no".',
        "folds": "Which folds never have one patient on both sides?",
        "report": "Which rows played no part in fitting the winner, or in choosing it?",
    },
)
judgements.wrong("Give the gap in percentage points: multiply it by 100.", "2.0", "0.02")
judgements.wrong("The six emails that only the new filter gets wrong count as -1.", "2.0", "3.5")
judgements.wrong(
    "That is the standard deviation of single emails. Divide by the square root of their number.",
    "1.1",
    "22.3",
)
judgements.wrong(
    "With shuffled folds, the model is scored on patients whose other visits it has learnt.",
    '"grouped"',
    '"shuffled"',
)
judgements.wrong(
    "A patient's earlier visits would still be among the training rows.",
    '"grouped"',
    '"time-ordered"',
)
judgements.wrong(
    "The winner was picked for that score, so it is partly luck: the winner's curse.",
    '"test"',
    '"cross-validated"',
)


# Task 2


def some_people(work, case):
    from forestlib.datasets import load_adult

    people, income = load_adult()
    X = people.sample(case.n_people, random_state=case.sample)
    y = (income[X.index] == ">50K").to_numpy().astype(int)
    return {"X": X.reset_index(drop=True), "y": y, "leaf_sizes": case.leaf_sizes}


def errors_on_some_people(work, case):
    return work.out_of_bag_errors(*some_people(work, case).values())


@assignment.task(
    probe=errors_on_some_people,
    arguments=some_people,
    allow=LIBRARIES,
    seconds=30,
    hint="Compare your forest's settings with the task's, and score column 1 of its "
    "`oob_decision_function_`.",
)
def out_of_bag_errors(rng):
    for leaf_sizes in ([1, 5], [2, 20]):
        yield case(n_people=200, sample=int(rng.integers(10_000)), leaf_sizes=leaf_sizes)


out_of_bag_errors.wrong(
    "These errors are too good: `predict_proba` lets trees vote on the rows that they were grown "
    "on. Use the out-of-bag probabilities.",
    "forest.oob_decision_function_",
    "forest.predict_proba(X)",
)
out_of_bag_errors.wrong("Column 0 is the chance of class 0. Take column 1.", "[:, 1]", "[:, 0]")
out_of_bag_errors.wrong(
    "`oob_score_` is an accuracy. Work out the squared error of the probabilities.",
    "np.mean((chance - y) ** 2)",
    "forest.oob_score_",
)
out_of_bag_errors.wrong(
    "That is the share of wrong decisions. Work out the squared error of the probabilities.",
    "np.mean((chance - y) ** 2)",
    "1 - forest.oob_score_",
)
out_of_bag_errors.wrong(
    "A forest keeps its out-of-bag predictions only if you pass `oob_score=True`.",
    "oob_score=True,",
    "",
)
out_of_bag_errors.wrong(
    "Every size gets the same forest. Pass the size as `min_samples_leaf`.",
    "min_samples_leaf=size,",
    "",
)
out_of_bag_errors.wrong(
    "Square each difference before you average.", "(chance - y) ** 2", "abs(chance - y)"
)
out_of_bag_errors.wrong(
    "Only the last size has an error. Is the dictionary started before the loop, and each error "
    "stored inside it?",
    "        errors[size] =",
    "    errors[size] =",
)
out_of_bag_errors.right(
    "by the chance of class 0", "[:, 1]", "[:, 0]", "(chance - y)", "(chance - (1 - y))"
)


# Task 3


def some_flights(work, case):
    from scipy.stats import loguniform, randint

    from forestlib import HistGradientBoostingClassifier
    from forestlib.datasets import load_flights

    flights, delay = load_flights()
    sample = flights.sample(case.n_flights, random_state=case.sample)
    return {
        "model": HistGradientBoostingClassifier(max_iter=5, random_state=0),
        "ranges": {"learning_rate": loguniform(0.05, 0.5), "max_leaf_nodes": randint(2, 9)},
        "X": sample[["month", "sched_dep_time", "distance"]].reset_index(drop=True),
        "y": (delay[sample.index] >= 15).to_numpy().astype(int),
        "day": (100 * sample["month"] + sample["day"]).to_numpy(),
    }


def facts_of_the_search(work, case):
    search = work.tune(*some_flights(work, case).values())
    if not hasattr(search, "cv_results_"):
        return {"returns a fitted search": False}
    return {
        "returns a fitted search": True,
        "the number of draws": len(search.cv_results_["params"]),
        "the number of folds": search.n_splits_,
        "the best score": search.best_score_,
        "the mean of all the scores": search.cv_results_["mean_test_score"].mean(),
    }


def search_by_another_road(model, ranges, X, y, day):
    from sklearn import model_selection

    draws = model_selection.ParameterSampler(ranges, 4, random_state=0)
    grids = [{name: [value] for name, value in draw.items()} for draw in draws]
    folds = list(model_selection.GroupKFold(3).split(X, y, day))
    return model_selection.GridSearchCV(model, grids, cv=folds, scoring="neg_log_loss").fit(X, y)


@assignment.task(
    probe=facts_of_the_search,
    arguments=some_flights,
    stand_in=search_by_another_road,
    allow=LIBRARIES,
    seconds=30,
    hint="Go through the task's list: 4 draws, `GroupKFold(3)` with the days as groups, log loss "
    "and `random_state=0`.",
)
def tune(rng):
    yield case(n_flights=600, sample=int(rng.integers(10_000)))


tune.wrong(
    'Your search is judged by accuracy, the default. Ask for `scoring="neg_log_loss"`.',
    'scoring="neg_log_loss",',
    "",
)
tune.wrong(
    "Your folds put flights of one day on both sides. Pass `GroupKFold(3)` as `cv`.",
    "GroupKFold(3)",
    "3",
    ", groups=day",
    "",
)
tune.wrong("`GroupKFold` must be told the groups: pass `groups=day` to `fit`.", ", groups=day", "")
tune.wrong(
    "Return the search itself, after fitting it, and not a part of it.",
    "return search",
    "return search.best_estimator_",
)
tune.wrong("Your search makes the default of 10 draws. Set `n_iter`.", "n_iter=4,", "")
tune.right(
    "folds made beforehand",
    "cv=GroupKFold(3)",
    "cv=list(GroupKFold(3).split(X, groups=day))",
    "y, groups=day",
    "y",
)


# Task 4


def gap_by_least_squares(first, second, day):
    from scipy.stats import sem

    if not len(first) == len(second) == len(day):
        raise ValueError("gap_by_day needs first, second and day to have the same length")
    members = np.equal.outer(day, np.unique(day)).astype(float)
    levels = np.linalg.lstsq(members, np.subtract(first, second))[0]
    return np.average(levels), sem(levels)


@assignment.task(
    stand_in=gap_by_least_squares,
    allow=LIBRARIES,
    hint="Print your daily averages. There should be one for each day, and both results should "
    "come from them alone.",
)
def gap_by_day(rng):
    for n_days in range(2, 10):
        day = rng.permutation(np.repeat(101 + np.arange(n_days), 1 + np.arange(n_days) % 4))
        first, second = rng.uniform(0.1, 2, (2, len(day))).round(2)
        yield case(first=first, second=second, day=day)


gap_by_day.wrong("Take `first` minus `second`, in that order.", "first - second", "second - first")
gap_by_day.wrong(
    "You treat every row as a piece of evidence. Average within each day first.",
    'rows.groupby("day")["difference"].mean()',
    'rows["difference"]',
)
gap_by_day.wrong(
    "Average each day's differences. A sum lets busy days count for more.", '"].mean()', '"].sum()'
)
gap_by_day.wrong(
    "Divide by the square root of the number of days, not rows.", "len(daily)", "len(day)"
)
gap_by_day.wrong(
    "That is the spread of single days. Divide it by the square root of their number.",
    " / np.sqrt(len(daily))",
    "",
)
gap_by_day.wrong("Take the square root of the number of days.", "np.sqrt(len(daily))", "len(daily)")
gap_by_day.wrong(
    "Nearly: NumPy's `std` divides by the count unless you pass `ddof=1`.", "std()", "std(ddof=0)"
)
gap_by_day.wrong(
    "The gap is the mean of the daily averages, so that each day counts once.",
    "return daily.mean()",
    "return np.mean(first - second)",
)


@gap_by_day.right("a loop over the days")
def _(first, second, day):
    daily = [first[day == one].mean() - second[day == one].mean() for one in set(day)]
    return [np.mean(daily), np.std(daily, ddof=1) / len(daily) ** 0.5]


# Task 5


def verdict_on_some_flights(work, case):
    return work.verdict(*some_flights(work, case).values())


@assignment.task(
    probe=verdict_on_some_flights,
    arguments=some_flights,
    uses=["tune", "gap_by_day"],
    allow=LIBRARIES,
    seconds=30,
    hint="Both rivals learn from the rows with `day % 4 != 0`, and all four numbers come from the "
    "other rows.",
)
def verdict(rng):
    yield case(n_flights=600, sample=int(rng.integers(10_000)))


verdict.wrong(
    "The search has seen the test rows, so the tuned model's score is not a fair one. Give `tune` "
    "the training rows only.",
    "X[train], y[train], day[train]",
    "X, y, day",
)
verdict.wrong(
    "The untuned model has seen the test rows. Fit it to the training rows only.",
    "model.fit(X[train], y[train])",
    "model.fit(X, y)",
)
verdict.wrong(
    "A search fits copies of the model, so the model itself is still unfitted. Fit it too.",
    "model.fit(X[train], y[train])",
    "",
)
verdict.wrong(
    "That is the search's own best score, which the winner was picked for. Score it on the test "
    "rows.",
    "after.mean()",
    "-search.best_score_",
)
verdict.wrong(
    "A lower loss is better, so the gain is the untuned loss minus the tuned.",
    "gap_by_day(before, after,",
    "gap_by_day(after, before,",
)
verdict.wrong(
    "Take the gain from `gap_by_day`, which counts every day equally.",
    '"gain": gain',
    '"gain": before.mean() - after.mean()',
)
verdict.wrong(
    "The two parts have changed places. The days that divide by 4 are the test.", "== 0", "!= 0"
)
verdict.right("the winner on its own", "row_losses(search,", "row_losses(search.best_estimator_,")
