"""Checks for assignment 11."""

import numpy as np

from forestcourse.grader.authoring import Assignment, Clue, OneOf, Scale, case

assignment = Assignment(__file__)
solution = assignment.solution
LIBRARIES = ["forestlib", "sklearn"]


def bike_hours():
    from forestlib.datasets import load_bikeshare

    table, rentals = load_bikeshare()
    return table.drop(columns="day"), (rentals > 450).to_numpy(), table["day"].to_numpy()


# Task 1

by_hand = assignment.answer(
    "by_hand",
    decimals=2,
    hint={
        "precision": "Of the hours in which a van was sent, what share were rushes?",
        "recall": "Of the rushes, what share got a van?",
        "cost": "Price the false alarms and the misses, add up, and divide by all 500 hours.",
        "threshold": "At which chance p do sending, 30 (1 - p), and not sending, 170 p, cost "
        "the same?",
    },
)
by_hand.wrong(
    "That is the recall. Precision is a share of the vans that were sent.",
    '"precision": 0.25',
    '"precision": 0.75',
)
by_hand.wrong("Divide by all the vans, the useful ones included.", "0.25", "0.33")
by_hand.wrong("That is the precision. Recall is a share of the rushes.", "0.75", "0.25")
by_hand.wrong("That is the total. Divide it by the number of hours.", "4.40", "2200.0")
by_hand.wrong(
    "The prices are swapped. A false alarm is a van in an ordinary hour, and costs 30.",
    "4.40",
    "15.60",
)
by_hand.wrong("A van that meets a rush is no mistake, so it adds nothing.", "4.40", "5.30")
by_hand.wrong("A dear miss should make you send vans sooner, at a low chance.", "0.15", "0.85")
by_hand.wrong("Divide by the sum of the two costs, not by the miss alone.", "0.15", "0.18")
by_hand.wrong("That is the share of rushes. The threshold comes from the costs.", "0.15", "0.04")


# Task 2


def scored_hours(rng, n_rows):
    """Chances in steps of 0.05, so that some fall exactly on a threshold."""
    actual = rng.permutation(np.arange(n_rows) < max(2, n_rows // 4))
    steps = np.where(actual, rng.integers(3, 19, n_rows), rng.integers(1, 13, n_rows))
    return actual, steps / 20


@assignment.task(
    allow=LIBRARIES,
    hint="Precision and recall need the decisions, and the other two need the chances. The truth "
    "is always the first argument.",
)
def report(rng):
    actual = np.array([True, False, True, False, False])
    yield case(actual=actual, chance=np.array([0.9, 0.6, 0.4, 0.35, 0.1]), threshold=0.35)
    for n_rows in range(8, 40, 4):
        actual, chance = scored_hours(rng, n_rows)
        yield case(
            actual=actual, chance=chance, threshold=float(rng.choice(np.unique(chance)[:-1]))
        )


report.wrong(
    "The AUC judges a ranking, so it needs the chances and not the decisions.",
    "roc_auc_score(actual, chance)",
    "roc_auc_score(actual, sent)",
)
report.wrong(
    "Average precision tries every threshold, so it needs the chances and not the decisions.",
    "average_precision_score(actual, chance)",
    "average_precision_score(actual, sent)",
)
report.wrong(
    "The AUC and average precision both judge a ranking. Give them the chances, not the decisions.",
    "roc_auc_score(actual, chance)",
    "roc_auc_score(actual, sent)",
    "average_precision_score(actual, chance)",
    "average_precision_score(actual, sent)",
)
report.wrong(
    "Precision and recall have changed places. In scikit-learn the truth is the first argument.",
    "precision_score(actual, sent)",
    "precision_score(sent, actual)",
    "recall_score(actual, sent)",
    "recall_score(sent, actual)",
)
report.wrong("A chance equal to the threshold is not above it.", "> threshold", ">= threshold")
report.wrong("Use the threshold that you are given, not a half.", "> threshold", "> 0.5")
report.wrong("A van goes when the chance is high, not low.", "> threshold", "< threshold")
report.wrong(
    "Precision and recall count decisions. Compare the chances with the threshold first.",
    "chance > threshold",
    "chance",
)
report.right("counts by hand", "metrics.recall_score(actual, sent)", "sent[actual].mean()")


# Task 3


def total_cost(actual, sent, false_alarm, miss):
    return np.sum((actual != sent) * np.where(actual, miss, false_alarm))


def any_cheapest(case):
    costs = {
        threshold: total_cost(case.actual, case.chance > threshold, case.false_alarm, case.miss)
        for threshold in case.thresholds
    }
    return OneOf([threshold for threshold in costs if costs[threshold] == min(costs.values())])


@assignment.task(
    expect=any_cheapest,
    allow=LIBRARIES,
    hint="Print each threshold with its false alarms, its misses and their cost, and compare "
    "them with a count by hand.",
)
def cheapest(rng):
    actual = np.array([True, False, True, False])
    chance = np.array([0.9, 0.4, 0.3, 0.1])
    for false_alarm, miss in [(10, 90), (90, 10)]:
        yield case(
            actual=actual,
            chance=chance,
            thresholds=[0.1, 0.3, 0.4],
            false_alarm=false_alarm,
            miss=miss,
        )
    for n_rows in range(8, 56, 2):
        actual, chance = scored_hours(rng, n_rows)
        yield case(
            actual=actual,
            chance=chance,
            thresholds=(np.sort(rng.choice(np.arange(1, 15), 7, replace=False)) / 20).tolist(),
            false_alarm=int(rng.choice([11, 23, 31])),
            miss=int(rng.choice([20, 50, 90, 190])),
        )


cheapest.wrong(
    "The two costs have changed places. A false alarm is a van with no rush.",
    "false_alarm * needless + miss * missed",
    "miss * needless + false_alarm * missed",
)
cheapest.wrong(
    "You find the fewest mistakes. Weigh each kind by its cost.",
    "false_alarm * needless + miss * missed",
    "needless + missed",
)
cheapest.wrong(
    "Return the threshold itself, not its position in the list.",
    "thresholds[np.argmin(costs)]",
    "np.argmin(costs)",
)
cheapest.wrong("Return the threshold, not its cost.", "thresholds[np.argmin(costs)]", "min(costs)")
cheapest.wrong("That is the dearest threshold. A low cost is good.", "argmin", "argmax")
cheapest.wrong("A chance equal to the threshold is not above it.", "> threshold", ">= threshold")
cheapest.wrong(
    "That is the formula's threshold. Here, try each of the given ones on the rows.",
    "thresholds[np.argmin(costs)]",
    "false_alarm / (false_alarm + miss)",
)
cheapest.wrong(
    "You charge for every van. Only one that meets no rush is a false alarm.",
    "sent & ~actual",
    "sent",
)
cheapest.wrong(
    "You return the last threshold, whatever it costs. Do you keep the lowest cost so far with "
    "its threshold, and return that threshold?",
    "np.argmin(costs)",
    "-1",
)
cheapest.right("the last of those that tie", "[np.argmin(costs)]", "[::-1][np.argmin(costs[::-1])]")


# Task 4


def some_days(work, case):
    from forestlib import HistGradientBoostingClassifier

    hours, rush, day = bike_hours()
    rows = np.isin(day, case.days)
    model = HistGradientBoostingClassifier(max_iter=30, min_samples_leaf=3, random_state=0)
    return {"model": model, "X": hours[rows], "y": rush[rows], "day": day[rows]}


def chances_on_some_days(work, case):
    return work.held_out_chances(*some_days(work, case).values())


def chances_and_their_kind(chances, case):
    return {
        "gives probabilities, not decisions": not set(chances) <= {0, 1},
        "the mean chance": np.mean(chances),
        "the chances": chances,
    }


@assignment.task(
    probe=chances_on_some_days,
    arguments=some_days,
    measure=chances_and_their_kind,
    allow=LIBRARIES,
    seconds=30,
    hint="Each fold needs a model that was fitted to the other two, and that model's probability "
    "of the class True.",
)
def held_out_chances(rng):
    _, rush, day = bike_hours()
    busy = np.unique(day[rush])
    for per_fold in (3, 4, 5):
        folds = [rng.choice(busy[busy % 3 == fold], per_fold, replace=False) for fold in range(3)]
        yield case(days=np.sort(np.concatenate(folds)).tolist())


held_out_chances.wrong(
    "These are probabilities now, but the model has still seen the hours that it predicts.",
    "X[~held], y[~held]",
    "X, y",
)
held_out_chances.wrong(
    "The model is fitted to the held-out fold itself. It needs all the other rows.",
    "X[~held], y[~held]",
    "X[held], y[held]",
)
held_out_chances.wrong(
    "Column 0 is the chance of an ordinary hour. The chance of a rush is in column 1.",
    "[:, 1]",
    "[:, 0]",
)
held_out_chances.wrong(
    "`predict_proba` gives a column for each class. Keep only that of the class True.", "[:, 1]", ""
)
held_out_chances.wrong(
    "Your chances are all 0 or 1: `predict` gives decisions. Ask for probabilities.",
    "predict_proba(X[held])[:, 1]",
    "predict(X[held])",
)
held_out_chances.wrong(
    "Only the last fold gets its chances. Is the line that stores them inside the loop?",
    "        chance[held] =",
    "    chance[held] =",
)


@held_out_chances.right("cross_val_predict")
def _(model, X, y, day):
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    folds = PredefinedSplit(day % 3)
    return cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]


# Task 5

SHARE_OF_LAZY = "cost, in per cent of the lazy plan's"


def jobs(case):
    """The arguments of each call, with the truth about its new hours."""
    hours, rush, day = bike_hours()
    for remainder in (0, 1):
        known = day % 3 == remainder
        for miss in case.prices_of_a_miss:
            arguments = {
                "X": hours[known].reset_index(drop=True),
                "y": rush[known],
                "X_new": hours[~known].reset_index(drop=True),
                "false_alarm": case.false_alarm,
                "miss": miss,
            }
            yield arguments, rush[~known]


def first_job(work, case):
    return next(jobs(case))[0]


def decide_every_job(work, case):
    return [work.send_van(*arguments.values()) for arguments, _ in jobs(case)]


def cost_and_cause(decisions, case):
    """The cost, and the first cause that the decisions point to."""
    decisions = [np.array(sent, dtype=float) for sent in decisions]
    are_decisions = np.isin(np.concatenate(decisions), [0, 1]).all()
    shares = []
    for sent, (job, rush) in zip(decisions, jobs(case), strict=True):
        sent = sent.reshape(len(rush)) == 1
        prices = job["false_alarm"], job["miss"]
        lazy = min(total_cost(rush, always, *prices) for always in (False, True))
        shares.append(total_cost(rush, sent, *prices) / lazy if are_decisions else 1)
    when_cheap = np.concatenate(decisions[0::2]).mean()
    when_dear = np.concatenate(decisions[1::2]).mean()
    signs = {
        "not decisions": not are_decisions,
        "ignores the costs": when_dear == when_cheap,
        "backwards": when_dear < when_cheap,
        "too many vans": when_cheap > 0.15,
        "too few vans": when_dear < 0.075,
    }
    cause = next((name for name, seen in signs.items() if seen), None)
    return {SHARE_OF_LAZY: 100 * np.mean(shares), "cause": cause}


@assignment.task(
    probe=decide_every_job,
    arguments=first_job,
    measure=cost_and_cause,
    expect=lambda case: {SHARE_OF_LAZY: Scale(zero=45, full=28), "cause": Clue()},
    allow=LIBRARIES,
    seconds=60,
    hint="Your decisions follow the costs, so work on the chances. Compare a few boosters by the "
    "log loss of their held-out chances.",
)
def send_van(rng):
    yield case(false_alarm=10, prices_of_a_miss=[90, 390])


send_van.wrong(
    "Return a decision, True or False, for each hour. Compare the chances with a threshold.",
    "chance > false_alarm / (false_alarm + miss)",
    "chance",
)
send_van.wrong(
    "You send as many vans when a miss is cheap as when it is dear. Let the costs set the "
    "threshold: `predict` always uses a half.",
    "false_alarm / (false_alarm + miss)",
    "0.5",
)
send_van.wrong(
    "You send fewer vans when a miss is dearer. Check which cost is on top of the fraction, and "
    "which way the comparison points.",
    "> false_alarm /",
    "> miss /",
)
send_van.wrong(
    "You send far more vans than the costs justify. Are your chances too high? Class weights and "
    "resampling inflate them, and column 0 of `predict_proba` is the chance of no rush.",
    "max_leaf_nodes=8,",
    'max_leaf_nodes=4, class_weight="balanced",',
)
send_van.wrong(
    "You send too few vans when a miss is dear. If your threshold is the formula's, the model is "
    "too sure that hours will be ordinary: try smaller trees and fewer rounds.",
    "max_iter=60",
    "max_iter=100",
    "max_leaf_nodes=8",
    "max_leaf_nodes=31",
)
send_van.right("other modest settings", "max_iter=60", "max_iter=80", "nodes=8", "nodes=6")
send_van.right(
    "early stopping", "max_iter=60", "max_iter=300, early_stopping=True", "nodes=8", "nodes=6"
)
