"""Checks for assignment 3."""

from itertools import combinations

import numpy as np

from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)
solution = assignment.solution
nan = np.nan


def targets(rng, n_rows):
    """Targets with enough digits that two different splits do not tie."""
    return {
        "y": rng.uniform(0, 100, n_rows).round(3),
        "weights": rng.choice([0.5, 1, 2, 5], n_rows),
    }


def shifted(rng, y, weights):
    return {"y": np.array(y, float) + rng.integers(5), "weights": np.array(weights, float)}


def gappy(rng, n_rows, n_missing):
    x = rng.integers(-2, 8, n_rows).astype(float)
    x[rng.permutation(n_rows)[:n_missing]] = nan
    return x


def error_saved(y, weights, left):
    def error(rows):
        return weights[rows] @ (y[rows] - weights[rows] @ y[rows] / weights[rows].sum()) ** 2

    return error(left | ~left) - error(left) - error(~left) if 0 < left.sum() < len(y) else 0.0


# Task 1

by_hand = assignment.answer(
    "by_hand",
    decimals=2,
    hint={
        "threshold": "Score all four thresholds with the formula for the saving, and "
        "take the largest.",
        "variance reduction": "Divide the best threshold's saving by the number of rows.",
        "at 40": "Follow 40 down the tree. A leaf predicts the mean of its days.",
        "at 12.6": "Split the root's left child too, then follow 12.6 to its leaf.",
        "at 12.6, squared": "Compare the square of 12.6 with the midpoint of the squares of 10 "
        "and 15.",
    },
)
by_hand.wrong(
    "That is the saving, a sum over the rows. The variance reduction is per row.", "49.0", "245.0"
)
by_hand.wrong(
    "A tree does not continue a trend. Which leaf does 40 reach, and what is its mean?",
    '"at 40": 24.0',
    '"at 40": 63.0',
)
by_hand.wrong(
    "The tree has depth 2, so the root's left child is split once more.",
    "10.0",
    "6.5",
    "3.0",
    "6.5",
)
by_hand.wrong(
    "Squaring leaves the training days in the same leaves. Does it leave the midpoint "
    "between two of them at the same temperature?",
    "3.0",
    "10.0",
)
by_hand.wrong(
    "A threshold lies halfway across a gap, not on the last value before it.", "22.5", "20.0"
)
by_hand.wrong(
    "That threshold is good, but one saves more. A side may hold a single day.",
    "22.5",
    "17.5",
    "49.0",
    "37.5",
)
by_hand.wrong("Variances here divide by the number of rows, 5, not by one less.", "49.0", "61.25")
by_hand.wrong(
    "That is the variance that remains. The reduction is how far it lies below the root's.",
    "49.0",
    "10.6",
)
by_hand.wrong("Which side of the threshold 12.5 is 12.6 on?", "10.0", "3.0")
by_hand.right("whole numbers", "49.0", "49", "24.0", "24")


# Task 2


@assignment.task(
    tolerance=1e-4,
    hint="Print `squares` for this input. A float has about 16 digits: which of them hold the "
    "differences between the rows?",
    old_starters=["9a8f7c00fd4e"],
)
def cut_savings(rng):
    yield case(y=np.array([1.0, 1.0, 4.0]) + 1_700_000_000)
    yield case(y=np.array([2.0, 9.0, 4.0]) + rng.integers(5))
    for n_rows, offset in [(4, 1e9), (5, 0), (6, -3e9), (8, 2e9), (12, 100), (20, 4e9)]:
        yield case(y=offset + rng.permutation(n_rows) + float(rng.integers(1000)))


cut_savings.trait("the values are in the billions", lambda case: abs(case.y[0]) > 1e8)
CENTRING = "y = y - y.mean()"
cut_savings.wrong(
    "A negative saving is only the symptom, and clipping it hides the nonsense without "
    "curing it. The digits are lost earlier, in the squares.",
    CENTRING,
    "pass",
    "whole - left - right",
    "np.maximum(whole - left - right, 0)",
)
cut_savings.wrong(
    "Dividing makes the values small, but their differences shrink with them and so do the "
    "savings. Which change to y leaves every saving as it is?",
    CENTRING,
    "y = y / np.abs(y).max()",
)
cut_savings.wrong(
    "Half of that is the cure. The other half changes the units, and the savings must be "
    "in those of y.",
    CENTRING,
    "y = (y - y.mean()) / y.std()",
)
cut_savings.wrong(
    "The sums are of the shifted values, but the squares are not. Shift y once, before both.",
    "y = y - y.mean()\n    sums = np.cumsum(y)",
    "sums = np.cumsum(y - y.mean())",
)
cut_savings.wrong(
    "The squares are of the shifted values, but the sums are not. Shift y once, before both.",
    CENTRING,
    "pass",
    "np.cumsum(y * y)",
    "np.cumsum((y - y.mean()) ** 2)",
)
cut_savings.wrong(
    "A fixed number suits only one kind of data. Subtract one that comes from y itself.",
    CENTRING,
    "y = y - 1_700_000_000",
)
cut_savings.wrong(
    "Taking the size of a negative saving hides the nonsense without curing it. The digits "
    "are lost earlier, in the squares.",
    CENTRING,
    "pass",
    "whole - left - right",
    "np.abs(whole - left - right)",
)
cut_savings.wrong(
    "float32 keeps fewer digits, not more. Make the numbers small before they are squared.",
    CENTRING,
    "y = y.astype(np.float32)",
)
cut_savings.wrong(
    "Dividing by a huge number shrinks every saving to nothing. Which change to y leaves the "
    "savings as they are?",
    CENTRING,
    "y = y / 1e9",
)
cut_savings.right("subtracts the first value", CENTRING, "y = y - y[0]")


@cut_savings.right("takes the variance of each side afresh")
def _(y):
    n = len(y)
    return [n * y.var() - i * y[:i].var() - (n - i) * y[i:].var() for i in range(1, n)]


# Task 3


def every_subset(categories, y, weights):
    names = sorted(set(categories.tolist()))
    groups = [list(group) for k in range(1, len(names)) for group in combinations(names, k)]
    scored = [(group, error_saved(y, weights, np.isin(categories, group))) for group in groups]
    return max(scored, key=lambda pair: pair[1], default=None)


def subset_facts(result, case):
    if result is None:
        return None
    group, saved = result
    left = np.isin(case.categories, group)
    return {
        "the group lists categories": isinstance(group, list)
        and set(group) <= set(case.categories),
        "what that group really saves": error_saved(case.y, case.weights, left),
        "the saving that you report": saved,
    }


@assignment.task(
    measure=subset_facts,
    stand_in=every_subset,
    seconds=3,
    hint="Put the categories in an order for which the best group must be the first few, and "
    "try only those groups.",
    too_slow="There are too many groups to try them all. Put the categories in order of their "
    "means, and try only the cuts of that list.",
)
def best_subset(rng):
    def rows(letters, y, weights):
        return case(categories=np.array(list(letters)), **shifted(rng, y, weights))

    yield rows("aa", [1, 5], [1, 1])
    yield rows("ab", [1, 5], [1, 3])
    yield rows("abc", [1, 9, 2], [1, 1, 1])
    yield rows("abc", [10, 11, 20], [5, 1, 1])
    yield rows("abcd", [1, 8, 2, 9], [1, 1, 1, 1])
    yield rows("aabc", [0, 40, 21, 19], [1, 20, 9, 9])
    for n_rows, n_names in [(6, 3), (8, 4), (10, 4), (12, 5), (15, 6), (18, 7), (60, 30)]:
        names = [f"k{code % n_names}" for code in rng.permutation(n_rows)]
        yield case(categories=np.array(names), **targets(rng, n_rows))


best_subset.trait("the weights are not all equal", lambda case: len(set(case.weights)) > 1)
best_subset.trait(
    "there are more than three categories", lambda case: len(set(case.categories)) > 3
)
best_subset.trait("there are more than two categories", lambda case: len(set(case.categories)) > 2)
best_subset.trait("there is only one category", lambda case: len(set(case.categories)) == 1)
best_subset.wrong(
    "The alphabet knows nothing about the target. Choose an order that puts similar "
    "categories side by side.",
    "sorted(means, key=means.get)",
    "sorted(means)",
)
best_subset.wrong(
    "A category's total is large when it is merely common. Order them by their means.",
    "np.average(y[rows], weights=weights[rows])",
    "y[rows] @ weights[rows]",
)
best_subset.wrong(
    "The order must use the same weights as the saving does: a category's mean is a weighted mean.",
    ", weights=weights[rows]",
    "",
)
best_subset.wrong(
    "You are trying one category against the rest. The best group may hold several.",
    "range(1, len(names))",
    "range(len(names) if len(names) > 1 else 0)",
    "names[:size]",
    "[names[size]]",
)
best_subset.wrong(
    "One cut is never tried. With k categories in order, there are k - 1 places to cut.",
    "range(1, len(names))",
    "range(1, len(names) - 1)",
)
best_subset.wrong(
    "Return the categories themselves, not their positions.",
    "(group, saved)",
    "([sorted(names).index(name) for name in group], saved)",
)
best_subset.wrong(
    "One of your groups is empty or holds every category, and its saving is nan. Each side "
    "needs at least one.",
    "range(1, len(names))",
    "range(len(names))",
)
best_subset.wrong(
    "The first cut is never tried. A group may be a single category.",
    "range(1, len(names))",
    "range(2, len(names))",
)
best_subset.wrong(
    "You return the last group that you tried. Do you keep the one that saves most, and is it a "
    "copy? A list that you go on appending to changes after you have stored it.",
    "best is None or saved > best[1]",
    "True",
)
best_subset.wrong(
    "You return the first group that you tried. Try every cut before you return.",
    " or saved > best[1]",
    "",
)
best_subset.wrong(
    "You keep the group that saves least. The best split saves most.",
    "saved > best[1]",
    "saved < best[1]",
)
best_subset.wrong(
    "The saving must use the weights too.", "saving(y, weights,", "saving(y, np.ones(len(y)),"
)
best_subset.wrong(
    "Your saving belongs to another group than the one that you return. Is the group one too "
    "long, or changed after you kept it?",
    "(group, saved)",
    "(names[: size + 1], saved)",
)
best_subset.wrong(
    "With one category there is no split. Return None itself, not a pair.",
    "return best",
    "return best or ([], 0)",
)
best_subset.wrong(
    "Order the categories by their mean target, not by how much they weigh.",
    "np.average(y[rows], weights=weights[rows])",
    "weights[rows].sum()",
)
best_subset.wrong(
    "One cut at the overall mean is often not the best. Try every cut of the ordered list.",
    "names[:size]",
    "[name for name in names if means[name] <= np.average(y, weights=weights)]",
)
best_subset.right(
    "the other side, as a set",
    "key=means.get",
    "key=means.get, reverse=True",
    "(group, saved)",
    "(set(group), saved)",
)


# Task 4


def spare_cut(x, y, weights):
    gaps = np.isnan(x)
    values = np.unique(x[~gaps])
    found = []
    for threshold in np.append(values[:-1] + np.diff(values) / 2, np.inf):
        heavier = 2 * weights @ (x <= threshold) > weights.sum()
        for side in (False, True) if gaps.any() else (bool(heavier),):
            left = np.where(gaps, side, x <= threshold)
            if 0 < left.sum() < len(x) and len(values):
                found.append((threshold, side, error_saved(y, weights, left)))
    return max(found, key=lambda cut: cut[2], default=None)


@assignment.task(
    stand_in=spare_cut,
    hint="List this column's candidates on paper, with the rows that each sends left, and "
    "compare them with your code's.",
)
def best_cut(rng):
    def rows(x, y, weights):
        return case(x=np.array(x, float), **shifted(rng, y, weights))

    yield rows([3, 3], [1, 5], [1, 1])
    yield rows([nan, nan], [1, 5], [1, 1])
    yield rows([3, nan], [1, 5], [1, 1])
    yield rows([1, 2], [1, 5], [3, 1])
    yield rows([1, 2], [1, 5], [1, 3])
    yield rows([1, 2], [1, 5], [2, 2])
    yield rows([1, 2, 3], [0, 1, 9], [1, 1, 5])
    yield rows([1, 3, nan], [0, 8, 1], [1, 2, 1])
    yield rows([1, 3, nan], [0, 8, 7], [2, 1, 1])
    yield rows([1, 3, nan], [0, 1, 9], [1, 1, 1])
    for n_rows in range(4, 16):
        yield case(x=gappy(rng, n_rows, n_rows % 4), **targets(rng, n_rows))
    yield rows([-9, -8], [1, 5], [1, 3])


best_cut.trait(
    "fewer than two distinct values are present",
    lambda case: len(set(case.x[~np.isnan(case.x)])) < 2,
)
best_cut.trait("every value is missing", lambda case: np.isnan(case.x).all())
best_cut.trait("no value is missing", lambda case: not np.isnan(case.x).any())
best_cut.trait("some values are missing", lambda case: np.isnan(case.x).any())
best_cut.wrong(
    "Your missing rows always go right, because any comparison with NaN is False. Try them on "
    "the left as well: `low | missing`.",
    "candidates.append((threshold, True, low | missing))",
    "pass",
)
best_cut.wrong(
    "One candidate is absent: all the rows that have a value against all those that do not.",
    "missing.any() and not missing.all()",
    "False",
)
best_cut.wrong(
    "A column with nothing in it has no candidate, not even 'is it missing?'.",
    " and not missing.all()",
    "",
)
best_cut.wrong(
    "With no missing rows to learn from, the heavier side is the one with more weight, not "
    "with more rows.",
    "weights[low].sum() > weights[~low].sum()",
    "low.sum() > (~low).sum()",
)
best_cut.wrong(
    "With no missing rows, both directions save the same. The task then chooses by the "
    "weights of the sides.",
    "weights[low].sum() > weights[~low].sum()",
    "False",
)
best_cut.wrong(
    "When the sides weigh the same, the left is not strictly heavier.",
    "weights[low].sum() >",
    "weights[low].sum() >=",
)
best_cut.wrong(
    "Your code does not see the gaps. NaN equals nothing, not even itself: ask np.isnan.",
    "np.isnan(x)",
    "x == np.nan",
)
best_cut.wrong(
    "np.unique keeps NaN as a value, and a midpoint with NaN is NaN. Take the thresholds "
    "from the values that are present.",
    "np.unique(x[~missing])",
    "np.unique(x)",
)
best_cut.wrong(
    "Every value is at most np.inf and goes left, so for 'is it missing?' the missing rows "
    "must go right.",
    "np.inf, False",
    "np.inf, True",
)
best_cut.wrong(
    "Your missing rows always go left. Try them on the right as well.",
    "candidates.append((threshold, False, low))",
    "pass",
)
best_cut.wrong(
    "missing_left is back to front: it is True when the missing rows join the low values.",
    "False, low))",
    "True, low))",
    "True, low |",
    "False, low |",
)
best_cut.wrong(
    "Score each candidate on all the rows. You leave out those with a missing value.",
    "saved = saving(y, weights, left)",
    "kept = ~missing | (threshold == np.inf)\n"
    "        saved = saving(y[kept], weights[kept], left[kept])",
)
best_cut.wrong(
    "With no missing rows, missing_left is True when the left is heavier. Yours is the other "
    "way round.",
    "weights[low].sum() >",
    "weights[low].sum() <",
)
best_cut.wrong(
    "With no missing rows, missing_left is not always True. It depends on which side is heavier.",
    "weights[low].sum() > weights[~low].sum()",
    "True",
)
best_cut.wrong(
    "Put each threshold halfway across its gap, not on the value before it.",
    "(values[:-1] + values[1:]) / 2",
    "values[:-1]",
)
best_cut.wrong(
    "Equal values have no threshold between them. Take the distinct values.",
    "np.unique(",
    "np.sort(",
)
best_cut.wrong(
    "A column with one distinct value can still be split if it has gaps. Do not give up "
    "before 'is it missing?'.",
    "missing.any() and not missing.all()",
    "missing.any() and len(values) > 1",
)
best_cut.wrong(
    "With no missing rows there is no 'is it missing?' candidate: one of its sides would be empty.",
    "missing.any() and not missing.all()",
    "not missing.all()",
)
best_cut.wrong(
    "You return the last candidate. Keep the one that saves most.",
    "best is None or saved > best[2]",
    "True",
)
best_cut.wrong(
    "You keep the candidate that saves least. The best one saves most.",
    "saved > best[2]",
    "saved < best[2]",
)
best_cut.wrong(
    "The saving must use the weights too.",
    "saving(y, weights, left)",
    "saving(y, np.ones(len(y)), left)",
)
best_cut.wrong(
    "Do not fill the gaps with a number. Keep them apart, and try them on each side.",
    "    missing = np.isnan(x)",
    "    x = np.where(np.isnan(x), np.nanmean(x), x)\n    missing = np.isnan(x)",
)
best_cut.right("from the last threshold to the first", "in candidates:", "in candidates[::-1]:")


# Task 5


def nodes_of(tree):
    return [tree, *nodes_of(tree["left"]), *nodes_of(tree["right"])] if "left" in tree else [tree]


def grow_and_predict(work, case):
    tree = work.grow(case.table, case.y, case.weights, case.max_leaves)
    nodes = nodes_of(tree)
    return {
        "the number of leaves": sum("left" not in node for node in nodes),
        "predict(tree, table)": work.predict(tree, case.table),
        "the nodes' [weight, value], sorted": sorted([n["weight"], n["value"]] for n in nodes),
    }


@assignment.task(
    probe=grow_and_predict,
    uses=["best_subset", "best_cut"],
    hint="Before each step, print what every leaf could save. Is the one that you split the "
    "largest?",
)
def grow(rng):
    def rows(y, weights, max_leaves):
        table = {"hour": np.arange(len(y), dtype=float)}
        return case(table=table, **shifted(rng, y, weights), max_leaves=max_leaves)

    yield rows([0, 8], [1, 3], 1)
    yield rows([0, 8], [1, 3], 5)
    yield rows([0, 2, 20, 26], [1, 1, 1, 1], 3)
    yield rows([0, 6, 20, 22], [1, 1, 1, 1], 3)
    yield rows([0, 2, 40, 43], [8, 8, 1, 1], 3)
    for n_rows, max_leaves in [(6, 3), (8, 4), (10, 5), (14, 6)]:
        table = {"temp": gappy(rng, n_rows, 2), "sky": rng.choice(["sun", "fog", "rain"], n_rows)}
        yield case(table=table, **targets(rng, n_rows), max_leaves=max_leaves)


grow.trait("max_leaves is more than the table can use", lambda case: case.max_leaves > len(case.y))
grow.trait("the weights are not all 1", lambda case: np.any(case.weights != 1))
grow.trait(
    "the tree needs more than one split", lambda case: case.max_leaves > 2 and len(case.y) > 2
)
RANKING = "offers.sort(key=lambda offer: offer[0])"
grow.wrong(
    "You have one leaf too many. The tree has a leaf before its first split.",
    "max_leaves - 1",
    "max_leaves",
)
grow.wrong(
    "You are splitting the leaves in the order in which they were made. Choose the one "
    "with the largest saving.",
    RANKING,
    "pass",
    "offers.pop()",
    "offers.pop(0)",
)
grow.wrong(
    "You are splitting the leaf with the smallest saving. Check which end of your list or "
    "heap you take from.",
    "offers.pop()",
    "offers.pop(0)",
)
grow.wrong(
    "Compare leaves by their savings as they are. Dividing by a leaf's weight favours "
    "small leaves, where few rows benefit.",
    "offer[0]",
    'offer[0] / offer[2]["weight"]',
)
grow.wrong(
    "A node's weight is the sum of its rows' weights, not their number.",
    "weights[rows].sum()",
    "len(rows)",
)
grow.wrong("A node's value is the weighted mean of its rows.", ", weights=weights[rows]", "")
grow.wrong(
    "The budget may be larger than the table can use. Stop when no leaf has a question left.",
    "if not offers:",
    "if False:",
)
grow.wrong(
    "You have one leaf too few. Each split turns one leaf into two, which adds only one.",
    "max_leaves - 1",
    "max_leaves - 2",
)
grow.wrong(
    "A split adds one leaf to the count, not two: the leaf that was split is gone.",
    "max_leaves - 1",
    "max_leaves // 2",
)
grow.wrong(
    "You always split the newest leaf. Compare all the leaves, and choose the largest saving.",
    RANKING,
    "pass",
)
grow.wrong(
    "A leaf that has been split stays in your list, and is split again. Take it out.",
    "offers.pop()",
    "offers[-1]",
)
grow.wrong(
    'The children are swapped. "left" gets the rows for which goes_left is True.',
    "left = goes_left",
    "left = ~goes_left",
)
grow.wrong(
    "best_question returns None for a leaf that cannot be split. Test for that before you use it.",
    "found is not None",
    "True",
)
grow.wrong(
    "Store only the question in the node. best_question returns the saving with it.",
    'node["question"] = question',
    'node["question"] = (saved, question)',
)
grow.wrong(
    "Your mask is for the whole table, but this leaf has only some of its rows.", "]][rows])", "]])"
)
grow.wrong(
    "Positions within a leaf are being used as row numbers of the whole table.",
    "rows[left]",
    "np.flatnonzero(left)",
    "rows[~left]",
    "np.flatnonzero(~left)",
)
grow.wrong(
    "Choose the leaf that saves most, not the one that weighs most.",
    "offer[0]",
    'offer[2]["weight"]',
)
grow.wrong(
    "A weighted mean divides by the total weight.",
    "np.average(y[rows], weights=weights[rows])",
    "np.mean(y[rows] * weights[rows])",
)
grow.wrong(
    "You stop too soon, or pass over some leaves. One leaf with no question must not end the "
    "search: skip it with `continue`, not `break`.",
    "rows))\n        return leaf",
    "rows))\n        else:\n            offers.append(None)\n        return leaf",
    "if not offers:",
    "seen = offers[: [*offers, None].index(None)]\n        if not seen:",
    RANKING,
    "place = np.argmax([offer[0] for offer in seen])",
    "offers.pop()",
    "offers.pop(place)",
)


@grow.right("searches every leaf again at each step")
def _(table, y, weights, max_leaves):
    def leaf(part, y, w):
        return {"weight": sum(w), "value": sum(w * y) / sum(w)}, (part, y, w)

    leaves = [leaf(table, y, weights)]
    root = leaves[0][0]
    while len(leaves) < max_leaves:
        found = [solution.best_question(*data) or (0, None) for _, data in leaves]
        index = np.argmax([saved for saved, _ in found])
        if (question := found[index][1]) is None:
            break
        node, (part, y, w) = leaves.pop(index)
        left = solution.goes_left(question, part[question["feature"]])
        leaves += [leaf(solution.take(part, side), y[side], w[side]) for side in (left, ~left)]
        node.update(question=question, left=leaves[-2][0], right=leaves[-1][0])
    return root


# Task 6

QUESTIONS = [
    {"feature": "sky", "group": ["rain"]},
    {"feature": "hour", "threshold": 6.5, "missing_left": False},
    {"feature": "temp", "threshold": 2.5, "missing_left": True},
]


def fork(question, left, right):
    weight = left["weight"] + right["weight"]
    value = round(sum(side["weight"] * side["value"] for side in (left, right)) / weight, 9)
    return {"value": value, "weight": weight, "question": question, "left": left, "right": right}


def random_tree(rng, questions):
    if not questions:
        return {"value": int(rng.integers(100)), "weight": int(rng.integers(1, 9))}
    below = random_tree(rng, questions[1:]), random_tree(rng, questions[2:])
    return fork(questions[0], *below)


@assignment.task(
    hint="List the leaves that this row can reach, each with its probability. Do the "
    "probabilities add up to 1?"
)
def forecast(rng):
    sky, hour, _ = QUESTIONS
    a, b, c = ({"value": v, "weight": w} for v, w in [(10, 1), (50, 3), (100, 6)])
    yield case(tree=fork(sky, a, b), row={"sky": "rain"})
    yield case(tree=fork(sky, a, b), row={})
    yield case(tree=fork(hour, a, b), row={"hour": 0.0})
    for row in ({}, {"hour": 8.0}, {"sky": "rain"}):
        yield case(tree=fork(sky, fork(hour, a, b), c), row=row)
    for n_known in (1, 1, 2):
        questions = rng.permutation(QUESTIONS).tolist()
        row = {"sky": str(rng.choice(["rain", "sun"])), "hour": int(rng.integers(12)), "temp": 1.0}
        known = [question["feature"] for question in questions[-n_known:]]
        yield case(tree=random_tree(rng, questions), row={name: row[name] for name in known})
    yield case(tree=fork(sky, fork(hour, fork(QUESTIONS[2], a, c), b), c), row={"hour": 2.0})
    yield case(tree=fork(sky, a, fork(hour, b, c)), row={"hour": 9.0})
    yield case(tree=fork(sky, a, fork(hour, b, c)), row={})


forecast.trait("the tree has more than one question", lambda case: len(nodes_of(case.tree)) > 3)
forecast.trait("the row knows at least one feature", lambda case: len(case.row) > 0)
forecast.trait(
    "the row meets a question that it cannot answer",
    lambda case: solution.forecast(case.tree, case.row)[1] > 0,
)
forecast.wrong(
    "The two branches are not equally likely. Believe each in proportion to its training weight.",
    'node["left"]["weight"] / node["weight"]',
    "0.5",
)
forecast.wrong(
    "Below a second unknown question, the probabilities multiply: a share of a share.",
    "chance * share",
    "share",
    "chance * (1 - share)",
    "1 - share",
)
forecast.wrong(
    "A branch's share is its part of its parent's weight, not of the root's.",
    '/ node["weight"]',
    '/ tree["weight"]',
)
forecast.wrong(
    "Do not stop at an unknown question. Follow both branches down to their leaves.",
    'if "question" not in node:',
    'if "question" not in node or node["question"]["feature"] not in row:',
)
forecast.wrong(
    "That is the variance. The spread is its square root.", "np.sqrt(variance)", "variance"
)
forecast.wrong(
    "Each leaf counts in the spread by its probability, as it does in the mean.",
    "np.sqrt(variance)",
    "np.std(values)",
)
forecast.wrong(
    "A value of 0 is known. Ask whether the feature is in the row, not whether its value is true.",
    'question["feature"] not in row',
    'not row.get(question["feature"])',
)
forecast.wrong(
    "The shares are swapped: each branch is believed in proportion to its own weight.",
    'node["left"]["weight"] /',
    'node["right"]["weight"] /',
)
forecast.wrong(
    "Each leaf counts in the mean by its probability.",
    "mean = np.average(values, weights=chances)",
    "mean = np.mean(values)",
)
forecast.wrong(
    "The sides are swapped: go left when goes_left is True.", "elif goes_left", "elif not goes_left"
)
forecast.wrong(
    "When the row has the feature, follow only the branch that it takes.",
    'question["feature"] not in row',
    "True",
)
forecast.wrong(
    "A feature that is not in the row is unknown. Test with `in` before you look it up.",
    'question["feature"] not in row',
    "False",
)
forecast.wrong(
    "At an unknown question, go down both branches, not only the heavier.",
    'share = node["left"]["weight"] / node["weight"]',
    'share = float(node["left"]["weight"] > node["right"]["weight"])',
)
forecast.wrong(
    "A question that can be answered passes the probability on whole. Do not start it again at 1.",
    'visit(node["left"], chance)\n',
    'visit(node["left"], 1)\n',
    'visit(node["right"], chance)\n',
    'visit(node["right"], 1)\n',
)
forecast.wrong(
    "A leaf's probability is the product of the shares above it, not its own weight.",
    "chances.append(chance)",
    'chances.append(node["weight"])',
)
forecast.wrong(
    "Square the distances from the mean, and take the root of their average.",
    "np.sqrt(variance)",
    "np.average(abs(np.array(values) - mean), weights=chances)",
)
forecast.wrong(
    "The spread is measured from the mean. Subtract it before you square.",
    "(np.array(values) - mean)",
    "np.array(values)",
)
forecast.wrong(
    "Your leaves' probabilities add up to more than 1. At an unknown question, multiply each "
    "branch's share by the probability of getting that far.",
    "chance * share",
    "share",
    "chance * (1 - share)",
    "1 - share",
    "np.average(values, weights=chances)",
    "np.dot(values, chances)",
    "np.average((np.array(values) - mean) ** 2, weights=chances)",
    "np.dot((np.array(values) - mean) ** 2, chances)",
)
forecast.wrong(
    "Your leaves' probabilities add up to more than 1. At a question that the row can answer, "
    "pass on the probability that you came with, not 1.",
    'visit(node["left"], chance)\n',
    'visit(node["left"], 1)\n',
    'visit(node["right"], chance)\n',
    'visit(node["right"], 1)\n',
    "np.average(values, weights=chances)",
    "np.dot(values, chances)",
    "np.average((np.array(values) - mean) ** 2, weights=chances)",
    "np.dot((np.array(values) - mean) ** 2, chances)",
)


@forecast.right("combines means and variances on the way back up")
def _(tree, row):
    if "question" not in tree:
        return tree["value"], 0
    question, sides = tree["question"], [tree["right"], tree["left"]]
    if question["feature"] in row:
        left = solution.goes_left(question, row[question["feature"]])
        return solution.forecast(sides[int(left)], row)
    means, spreads = np.transpose([solution.forecast(side, row) for side in sides])
    weights = [side["weight"] for side in sides]
    mean = np.average(means, weights=weights)
    return mean, np.average(spreads**2 + (means - mean) ** 2, weights=weights) ** 0.5


@forecast.wrong(
    "Averaging the two branches' spreads leaves out how far the branches disagree with each "
    "other. List all the leaves with their probabilities first."
)
def _(tree, row):
    if "question" not in tree:
        return np.array([tree["value"], 0])
    question = tree["question"]
    share = tree["left"]["weight"] / tree["weight"]
    if question["feature"] in row:
        share = float(solution.goes_left(question, row[question["feature"]]))
    left, right = solution.forecast(tree["left"], row), solution.forecast(tree["right"], row)
    return share * left + (1 - share) * right
