"""Checks for assignment 9."""

import copy
from itertools import permutations

import numpy as np

from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)
solution = assignment.solution


def model(formula):
    """The predict function for a formula such as "x0 * x1", which feedback can show."""
    code = compile(formula, "<predict>", "eval")

    def predict(X):
        if np.ndim(X) != 2:
            raise ValueError("predict needs a two-dimensional array, even for a single row")
        return eval(code, {f"x{j}": column for j, column in enumerate(np.array(X).T)})

    return predict


def with_predict(work, case):
    return {**vars(case), "predict": model(case.predict)}


def verdict(value, exact, slack, slips=()):
    """Words in place of a random number, so that one mistake always looks the same."""
    for words, mended in [("within sampling error", value), *slips]:
        if abs(mended - exact) <= slack + 1e-6:
            return words
    return "too high" if value > exact else "too low"


# Task 1


def has_moved(rng, original):
    return rng.bit_generator.state != original.bit_generator.state


def importance_twice(work, case):
    tables, results = [case.X.copy(), case.X.copy()], []
    for X in tables:
        rng = copy.deepcopy(case.rng)
        predict = model(case.predict)
        results.append(work.group_importance(predict, X, case.y, case.groups, case.n_repeats, rng))
    return *results, np.array_equal(tables[0], case.X), has_moved(rng, case.rng)


def judge_importance(result, case):
    first, second, unchanged, used_rng = result
    facts = {
        "X is left unchanged": unchanged,
        "all randomness comes from rng": used_rng and first == second,
    }
    unshuffled = np.abs(model(case.predict)(case.X) - case.y).mean()
    for name, (exact, slack) in case._exact.items():
        label = f"{name!r}, whose mean over all shuffles is {exact:.2f}"
        # A damaged table spoils every value, which would hide the cause.
        value = first[name] if unchanged else exact
        slips = [
            ("of the wrong sign", -value),
            ("n_repeats times too large", value / case.n_repeats),
            ("len(X) times too large", value / len(case.X)),
            ("too high by the error without shuffling", value - unshuffled),
        ]
        facts[label] = verdict(value, exact, slack, slips)
    return facts


def over_all_shuffles(predict, X, y, columns, n_repeats):
    """The exact mean rise, and six standard errors, from every pairing of a row with a donor."""
    errors = np.empty((len(X), len(X)))
    for donor in range(len(X)):
        mixed = X.copy()
        mixed[:, columns] = X[donor, columns]
        errors[donor] = np.abs(predict(mixed) - y)
    centred = errors - errors.mean(axis=0) - errors.mean(axis=1)[:, None] + errors.mean()
    spread = np.sqrt(np.sum(centred**2) / (len(X) - 1)) / len(X)
    return errors.mean() - errors.diagonal().mean(), 6 * spread / np.sqrt(n_repeats)


@assignment.task(
    probe=importance_twice,
    measure=judge_importance,
    arguments=with_predict,
    hint="Print one shuffled table. Only the group's columns should have moved, and all "
    "together. Then check that every repeat shuffles afresh, and that every group "
    "starts from the original X.",
)
def group_importance(rng):
    for formula, n_rows, groups in [
        ("x0", 4, {"used": [0], "ignored": [1]}),
        ("x0 - x1", 6, {"both": [0, 1], "first": [0]}),
        ("x0 + x1 + 2 * x2", 10, {"last": [2], "twins": [0, 1], "first": [0]}),
        ("3 * (x0 - x1) + x2", 12, {"twins": [1, 0], "all": [0, 1, 2], "last": [2]}),
    ]:
        twin = 2.0 * rng.permutation(n_rows)
        X = np.column_stack([twin, twin, rng.permutation(n_rows)])[:, : 2 + (n_rows > 6)]
        predict = model(formula)
        y = predict(X) + rng.choice([-1, 1], n_rows)
        exact = {name: over_all_shuffles(predict, X, y, groups[name], 100) for name in groups}
        yield case(predict=formula, X=X, y=y, groups=groups, n_repeats=100, rng=rng, _exact=exact)


group_importance.wrong(
    "The group's columns do not all move together. Draw one order of the rows, and use it for "
    "every one of them.",
    "rng.permutation(X[:, columns])",
    "rng.permuted(X[:, columns], axis=0)",
)
group_importance.wrong(
    "You are shuffling the caller's table, and the damage carries over to the next group. "
    "Work on a copy.",
    "X.copy()",
    "X",
)
group_importance.wrong(
    "Importance is the rise in the error: take away the error on the unshuffled rows.",
    " - error(X)",
    "",
)
group_importance.wrong(
    "This task measures mean absolute error, not squared error.",
    "np.abs(predict(rows) - y)",
    "np.square(predict(rows) - y)",
)
group_importance.wrong(
    "Draw from the rng that you are given, so that the result can be repeated.",
    "rng.permutation",
    "np.random.default_rng().permutation",
)
group_importance.wrong(
    "Your signs are reversed. An error rises when a useful group is shuffled, where a "
    "score would fall.",
    "np.mean(errors) - error(X)",
    "error(X) - np.mean(errors)",
)
group_importance.wrong(
    "Return the mean over the repeats, not the total.",
    "np.mean(errors) - error(X)",
    "np.sum(errors) - n_repeats * error(X)",
)
group_importance.wrong(
    "The error is the mean over the rows, not their sum.", "- y).mean()", "- y).sum()"
)
group_importance.wrong(
    "One group's shuffle is still in place when the next is measured. Start each group from a "
    "fresh copy.",
    "    importance = {}",
    "    importance, shuffled = {}, X.copy()",
    "        shuffled = X.copy()\n",
    "",
)
group_importance.wrong(
    "The first group is right, but its errors are mixed into those of the later ones. Start a new "
    "list, or a new total, for each group.",
    "    importance = {}",
    "    importance = {}\n    errors = []",
    "        errors = []\n        for",
    "        for",
)
group_importance.wrong(
    "Shuffling never changes your error. Is it measured on the shuffled table, and are errors "
    "made positive before they are averaged? Note that rng.shuffle(X[:, columns]) shuffles "
    "only a copy: assign rng.permutation's result to the block.",
    "error(shuffled)",
    "error(X)",
)
group_importance.right(
    "another random stream",
    "rng.permutation(X[:, columns])",
    "X[rng.random(len(X)).argsort()][:, columns]",
)


# Task 2


def effects_of_formula(work, case):
    X = case.X.copy()
    heights = work.local_effects(model(case.predict), X, case.feature, case.edges)
    return {"the heights": heights, "X is left unchanged": np.array_equal(X, case.X)}


@assignment.task(
    probe=effects_of_formula,
    hint="List the rows of each interval first. Check a row that lies on an edge, and an "
    "interval that has none.",
    arguments=with_predict,
)
def local_effects(rng):
    for values in ([0, 1, 2], [0.5, 0.5, 2.5], [0.5, 1.5, 2.5]):
        X = np.column_stack([values, 1.0 + rng.permutation(9)[:3]])
        yield case(predict="x0 * x1", X=X, feature=0, edges=[0, 1, 2, 3][: 3 + (values[-1] > 2)])
    for formula in ["x0 * x1 + x2", "x1**2 * x2", "(x1 > 2) * x0 - x1 * x2"] * 2:
        X = rng.integers(0, 9, (12, 3)).astype(float)
        yield case(predict=formula, X=X, feature=1, edges=[0, 1, 2, 5, 8])
    X = np.column_stack([[2.0, 3, 7], 1 + rng.permutation(9)[:3]])
    yield case(predict="x0 * x1", X=X, feature=0, edges=[2, 4, 8])


local_effects.trait("the intervals differ in width", lambda case: np.ptp(np.diff(case.edges)) > 0)
local_effects.trait("the feature is not column 0", lambda case: case.feature != 0)
local_effects.trait(
    "some row lies exactly on an edge",
    lambda case: np.isin(case.X[:, case.feature], case.edges).any(),
)
local_effects.wrong(
    "That is partial dependence: you move every row. Each interval uses only the rows that "
    "lie in it.",
    "low = X[inside]",
    "low = X",
    "high = X[inside]",
    "high = X",
)
local_effects.wrong(
    "You have the steps. The curve is their running total.", "steps.cumsum()", "steps"
)
local_effects.wrong(
    "A row on an edge belongs to the interval below it, unless that edge is the first.",
    "(edges[k] < x) & (x <= edges[k + 1])",
    "(edges[k] <= x) & ((x < edges[k + 1]) | (x == edges[-1]) & (k == len(edges) - 2))",
)
local_effects.wrong(
    "Rows that equal the first edge are being left out. They belong to the first interval.",
    "k == 0",
    "False",
)
local_effects.wrong(
    "The mean of no rows is NaN, and it spreads along the curve. An empty interval's step is 0.",
    "inside.any()",
    "True",
)
local_effects.wrong(
    "Your lower and upper rows are one and the same array, so their difference is 0. Copy it.",
    "high = X[inside].copy()",
    "high = low",
)
local_effects.wrong(
    "An interval holds its upper edge and not its lower. Yours is the other way round.",
    "(edges[k] < x) & (x <= edges[k + 1])",
    "(edges[k] <= x) & (x < edges[k + 1])",
)
local_effects.wrong(
    "A row on an edge is counted in both intervals. It belongs only to the one below.",
    "edges[k] < x",
    "edges[k] <= x",
)
local_effects.wrong(
    "Rows on an interval's upper edge are left out. They belong to it.",
    "x <= edges[k + 1]",
    "x < edges[k + 1]",
)
local_effects.wrong(
    "Rows on the first edge join every interval. They belong only to the first.", "k == 0", "True"
)
local_effects.wrong(
    "A step is the mean over the interval's rows, not their sum.", "np.mean(", "np.sum("
)
local_effects.wrong(
    "Divide by the interval's own number of rows, not by all the rows.",
    "np.mean(predict(high) - predict(low))",
    "np.sum(predict(high) - predict(low)) / len(X)",
)
local_effects.wrong(
    "A step is the prediction at the upper edge minus that at the lower.",
    "predict(high) - predict(low)",
    "predict(low) - predict(high)",
)
local_effects.wrong(
    "Move the rows to the lower edge too. You compare the upper edge with where they stand.",
    "low[:, feature] = edges[k]\n",
    "pass\n",
)
local_effects.wrong(
    "You always move column 0. Move the column `feature`.",
    "low[:, feature]",
    "low[:, 0]",
    "high[:, feature]",
    "high[:, 0]",
)
local_effects.wrong(
    "A step is a difference, not a slope: do not divide by the interval's width.",
    "predict(low))",
    "predict(low)) / (edges[k + 1] - edges[k])",
)
local_effects.wrong(
    "Do not centre the curve. It starts at 0.",
    "steps.cumsum()",
    "steps.cumsum() - steps.cumsum().mean()",
)
local_effects.wrong(
    "An empty interval still has an edge, with the same height as the one before. Do not skip it.",
    "return steps.cumsum()",
    "return steps.cumsum()[[0, *np.unique(np.maximum(np.searchsorted(edges, x), 1))]]",
)
local_effects.wrong(
    "Your code changes the caller's X. Set the feature in a copy.",
    "    return steps",
    "    X[:, feature] = edges[-1]\n    return steps",
)
local_effects.wrong(
    "An interval with no rows repeats the step of the one before. Its step is 0.",
    "predict(low))",
    "predict(low))\n        else:\n            steps[k + 1] = steps[k]",
)


@local_effects.right("one row at a time")
def _(predict, X, feature, edges):
    heights = [0]
    for low, high in zip(edges, edges[1:], strict=False):
        changes = []
        for row in X:
            if low < row[feature] <= high or row[feature] == low == edges[0]:
                pair = np.array([row, row])
                pair[:, feature] = low, high
                changes.append(predict(pair) @ [-1, 1])
        heights.append(heights[-1] + sum(changes) / max(len(changes), 1))
    return heights


# Task 3

by_hand = assignment.answer(
    "by_hand",
    hint={
        "sea view": "Write out all six orders, and average the jump in price at the "
        "moment when the view is added.",
        "balcony": "The balcony changes the price only if the view is already there. "
        "In how many of the six orders is it?",
        "weekend": "The weekend changes the price only if the view is not there yet. "
        "In how many of the six orders is that so?",
    },
)
by_hand.wrong(
    "Those are the credits for one order, the one that the tree asks in. Average over all six.",
    "42",
    "30",
    "18",
    "36",
    '"weekend": 6',
    '"weekend": 0',
)
by_hand.wrong(
    "You changed each feature of the baseline alone. A feature's credit depends on which "
    "ones came before it.",
    "42",
    "30",
    "18",
    "0",
    '"weekend": 6',
    '"weekend": 12',
)
by_hand.wrong(
    "You took each feature away from our room alone. That is its credit only in the orders "
    "where it comes last.",
    "42",
    "54",
    "18",
    "36",
    '"weekend": 6',
    '"weekend": 0',
)
by_hand.wrong(
    "The weekend is not on our room's path, but it changes the price whenever it comes "
    "before the view.",
    "42",
    "48",
    '"weekend": 6',
    '"weekend": 0',
)
by_hand.wrong(
    "Those are the totals over the six orders. Divide by 6.",
    "42",
    "252",
    "18",
    "108",
    '"weekend": 6',
    '"weekend": 36',
)
by_hand.wrong(
    "Those are the credits of the example's order alone. Average over all six.",
    "42",
    "54",
    "18",
    "0",
    '"weekend": 6',
    '"weekend": 12',
)
by_hand.wrong(
    "The features do not share equally. Follow the price through each of the six orders.",
    "42",
    "22",
    "18",
    "22",
    '"weekend": 6',
    '"weekend": 22',
)
by_hand.right("a float", "42", "252 / 6")


# Task 4


def shapley_twice(work, case):
    predict, asked, results = model(case.predict), [], []

    def counted(X):
        asked.append(len(X))
        return predict(X)

    for _ in range(2):
        row, baseline = case.row.copy(), case.baseline.copy()
        rng = copy.deepcopy(case.rng)
        results.append(work.sampled_shapley(counted, row, baseline, case.n_orders, rng))
    unchanged = np.array_equal([row, baseline], [case.row, case.baseline])
    return *results, sum(asked) / 2, unchanged, has_moved(rng, case.rng)


def judge_shapley(result, case):
    first, second, asked, unchanged, used_rng = result
    start, end = model(case.predict)([case.baseline, case.row])
    verdicts = {verdict(*each) for each in zip(first, case._exact, case._slack, strict=True)}
    exact = ", ".join(f"{value:.3g}" for value in case._exact)
    totals = {"n_orders times that": case.n_orders * (end - start), "yes": end - start}
    totals |= {"minus that": start - end, "0": 0, "that over p": (end - start) / len(case.row)}
    adds_up = next((word for word in totals if np.isclose(sum(first), totals[word])), "no")
    return {
        "row and baseline are left unchanged": unchanged,
        "the values": None if case._slack.any() else first,  # exact where features do not interact
        f"the values add up to {end - start:g}": adds_up,
        f"the values are within sampling error of [{exact}]": verdicts == {"within sampling error"},
        "all randomness comes from rng": used_rng and first == second,
        "at most 2p rows predicted for each order": asked <= 2 * len(first) * case.n_orders,
    }


def exact_shapley(terms, row, baseline, n_orders):
    """Values and six standard errors for a sum of products. A product needs only its own orders."""
    values, spread = np.zeros(len(row)), np.zeros(len(row))
    for term in terms:
        credits = {j: [] for j in term}
        for order in permutations(term):
            for k, j in enumerate(order):
                others = row[list(order[:k])].prod() * baseline[list(order[k + 1 :])].prod()
                credits[j].append((row[j] - baseline[j]) * others)
        for j in term:
            values[j] += np.mean(credits[j])
            spread[j] += np.std(credits[j])
    return values, 6 * spread / np.sqrt(n_orders)


@assignment.task(
    probe=shapley_twice,
    measure=judge_shapley,
    arguments=with_predict,
    hint="Print the rows of one walk and their predictions. It should start at the baseline, "
    "change one more feature at each step and end at the row.",
)
def sampled_shapley(rng):
    for p, terms, n_orders in [
        (2, [(0,), (1,)], 20),
        (3, [(0,), (1,), (2,)], 7),
        (3, [(0, 1), (2,)], 150),
        (4, [(0, 1, 3)], 150),
        (20, rng.permutation(20)[:12].reshape(4, 3).tolist(), 15),
    ]:
        formula = " + ".join(" * ".join(f"x{j}" for j in term) for term in terms)
        baseline = rng.integers(1, 3, p).astype(float)
        row = baseline + 1 + rng.permutation(p) % 5
        exact, slack = exact_shapley(terms, row, baseline, n_orders)
        yield case(
            predict=formula,
            row=row,
            baseline=baseline,
            n_orders=n_orders,
            rng=rng,
            _exact=exact,
            _slack=slack,
        )


sampled_shapley.wrong(
    "Your orders are not drawn from rng, so one feature always collects the interaction. Draw "
    "a new order for each walk.",
    "rng.permutation(len(row))",
    "np.arange(len(row))",
)
sampled_shapley.wrong(
    "You change each feature of the baseline alone. On a walk, the earlier changes stay in place.",
    "            here[feature] =",
    "            here = baseline.copy()\n            here[feature] =",
    "np.diff(predict(np.array(walk)))",
    "predict(np.array(walk[1:])) - predict(np.array(walk[:1]))",
)
sampled_shapley.wrong(
    "Each credit is measured from the previous prediction on the walk, not from the baseline's.",
    "np.diff(predict(np.array(walk)))",
    "predict(np.array(walk[1:])) - predict(np.array(walk[:1]))",
)
sampled_shapley.wrong(
    "The total is right, but the features get each other's credit. The k-th change of a walk "
    "belongs to the k-th feature of its order, and each walk needs a new order.",
    "credit[order] +=",
    "credit +=",
)
sampled_shapley.wrong(
    "Return the mean credit over the orders, not the total.", "credit / n_orders", "credit"
)
sampled_shapley.wrong(
    "Draw the orders from the rng that you are given, so that the result can be repeated.",
    "rng.permutation",
    "np.random.default_rng().permutation",
)
sampled_shapley.wrong(
    "Your first walk turns the baseline itself into the row, and leaves nothing for the "
    "others. Walk on a copy.",
    "here = baseline.copy()",
    "here = baseline",
)
sampled_shapley.wrong(
    "Your credits have the wrong sign. Walk from the baseline to the row, and take each new "
    "prediction minus the one before.",
    "+= jumps",
    "-= jumps",
)
sampled_shapley.wrong(
    "All your credits are 0. Is every stop of the walk the same array? Keep a copy of each.",
    "walk = [here.copy()]",
    "walk = [here]",
    "append(here.copy())",
    "append(here)",
)
sampled_shapley.wrong(
    "Your values add up to too little. Does every walk start again from the baseline? Is the "
    "total started before the loops, added to inside them, with +=, and returned after them?",
    "+= jumps",
    "= jumps",
)
sampled_shapley.wrong(
    "You ask predict about too many rows. A walk needs only p + 1 predictions: remember the "
    "last one.",
    "        credit[order]",
    "        predict(np.array(walk + walk))\n        credit[order]",
)
sampled_shapley.wrong(
    "Divide each feature's total credit by the number of orders, not by the number of features.",
    "credit / n_orders",
    "credit / len(row)",
)


@sampled_shapley.right("two predictions to a step, walking back from the row")
def _(predict, row, baseline, n_orders, rng):
    values = [0.0] * len(row)
    for order in rng.random((n_orders, len(row))).argsort(axis=1):
        here = row.copy()
        for j in order:
            before = predict(here[None])[0]
            here[j] = baseline[j]
            values[j] += (before - predict(here[None])[0]) / n_orders
    return values


# Task 5


def random_tree(rng, box, depth):
    """Every leaf holds some row of the box, whose ends are included."""
    feature = int(rng.integers(len(box)))
    low, high = box[feature]
    if depth == 0 or low == high:
        return str(rng.choice(["yes", "no", "no"]))
    threshold = int(rng.integers(low, high))
    left, right = list(box), list(box)
    left[feature], right[feature] = (low, threshold), (threshold + 1, high)
    return (feature, threshold, *(random_tree(rng, side, depth - 1) for side in (left, right)))


def judge_change(moved, case):
    facts = ["the tree's answer for the row returned", "whole numbers", "the cost of the change"]
    if moved is None:
        return dict.fromkeys(facts)
    node = case.tree
    while not isinstance(node, str):
        node = node[2] if moved[node[0]] <= node[1] else node[3]
    steps = [abs(new - old) for new, old in zip(moved, case.row, strict=True)]
    whole = all(step == round(step) for step in steps)
    return dict(zip(facts, [node, whole, np.dot(steps, case.costs)], strict=True))


@assignment.task(
    measure=judge_change,
    hint="For each leaf that gives the wanted answer, write down its box and the point of it "
    "nearest to the row.",
    too_slow="There are too many rows to try. Find the one nearest row for each leaf, and "
    "compare those.",
)
def cheapest_change(rng):
    t = int(rng.integers(3, 9))
    for leaves, x in [
        (("no", "yes"), 1),
        (("yes", "no"), 12),
        (("yes", "no"), 1),
        (("no", "no"), 1),
    ]:
        yield case(tree=(0, t, *leaves), row=[x], wanted="yes", costs=[2])
    for costs in ([1, 2], [1, 5]):
        yield case(
            tree=(0, t + 5, (1, 2, "yes", "no"), "yes"), row=[t, 4], wanted="yes", costs=costs
        )
    for depth, n_features, top in [(2, 2, 9), (3, 2, 20), (3, 3, 20), (4, 4, 5000)] * 6:
        yield case(
            tree=random_tree(rng, [(0, top)] * n_features, depth),
            row=rng.integers(top, size=n_features).tolist(),
            wanted=str(rng.choice(["yes", "yes", "no"])),
            costs=rng.integers(1, 9, n_features).tolist(),
        )


cheapest_change.trait("the wanted answer is 'no'", lambda case: case.wanted == "no")
cheapest_change.trait("there is more than one feature", lambda case: len(case.row) > 1)
cheapest_change.trait(
    "the row already gets the wanted answer",
    lambda case: solution.cheapest_change(**vars(case)) == case.row,
)
cheapest_change.trait(
    "no leaf gives the wanted answer", lambda case: solution.cheapest_change(**vars(case)) is None
)
cheapest_change.wrong(
    "A value equal to the threshold still goes left. Going right takes one more.",
    "threshold + 1",
    "threshold",
)
cheapest_change.wrong(
    "Values are whole numbers here, so the nearest one above a threshold is a full step away.",
    "threshold + 1",
    "threshold + 1e-9",
)
cheapest_change.wrong(
    "Move a feature only if it is on the wrong side of the threshold.",
    "min(moved[feature], threshold)",
    "threshold",
    "max(moved[feature], threshold + 1)",
    "threshold + 1",
)
cheapest_change.wrong(
    "The shortest move need not be the cheapest: weight each feature by its cost.",
    "distances * costs",
    "distances",
)
cheapest_change.wrong(
    "Moving down costs as much as moving up. Yours earns a refund.",
    "np.abs(np.subtract(moved, row))",
    "np.subtract(moved, row)",
)
cheapest_change.wrong(
    "You return the first leaf with the wanted answer. A later one may be cheaper.",
    "key=cost",
    "key=lambda moved: 0",
)
cheapest_change.wrong(
    "The two branches share one list, so one's move spoils the other's. Give each a copy.",
    "go_left = list(moved)",
    "go_left = moved",
    "go_right = list(moved)",
    "go_right = moved",
)
cheapest_change.wrong(
    "A value equal to the threshold already goes left. There is no need to go one lower.",
    "min(moved[feature], threshold)",
    "moved[feature] if moved[feature] <= threshold else threshold - 1",
)
cheapest_change.wrong(
    "Going left needs at most the threshold, which is min; going right needs max.",
    "= min(moved",
    "= max(moved",
    "max(moved[feature], threshold + 1)",
    "min(moved[feature], threshold + 1)",
)
cheapest_change.wrong(
    "You return the dearest change. Take the cheapest.", "min(nearest_rows", "max(nearest_rows"
)
cheapest_change.wrong(
    "When no leaf gives the wanted answer, there is nothing to choose from. Return None.",
    ", default=None",
    "",
)
cheapest_change.wrong(
    "When no leaf gives the wanted answer, return None, not the row.", "default=None", "default=row"
)
cheapest_change.wrong(
    'You always look for "yes". Look for `wanted`.', "node == wanted", 'node == "yes"'
)
cheapest_change.wrong(
    "A cost is for each step. Multiply it by how far the feature moves.",
    "distances * costs",
    "(distances > 0) * costs",
)
cheapest_change.wrong(
    "The cost grows with the distance itself, not with its square.",
    "distances * costs",
    "distances**2 * costs",
)
cheapest_change.wrong(
    "A move made for an earlier question must stay made. Work from the row as moved so far.",
    "go_left = list(moved)",
    "go_left = list(row)",
    "go_right = list(moved)",
    "go_right = list(row)",
)
cheapest_change.wrong(
    "Return the changed row, not its cost.",
    "min(nearest_rows(tree, row), key=cost, default=None)",
    "min(map(cost, nearest_rows(tree, row)), default=None)",
)
cheapest_change.wrong(
    "A second question about a feature undoes the move made for the first. Move on from the row "
    "as it now stands, not from the original.",
    "min(moved[feature]",
    "min(row[feature]",
    "max(moved[feature]",
    "max(row[feature]",
)


@cheapest_change.right("clips to boxes, and takes the last of a tie")
def _(tree, row, wanted, costs):
    best, least = None, np.inf
    pending = [(tree, np.tile([-1e9, 1e9], (len(row), 1)))]
    while pending:
        node, box = pending.pop(0)
        if node == wanted and (cost := abs(np.clip(row, *box.T) - row) @ costs) <= least:
            best, least = np.clip(row, *box.T), cost
        elif isinstance(node, tuple):
            left, right = box.copy(), box.copy()
            left[node[0], 1], right[node[0], 0] = node[1], node[1] + 1
            pending += [(node[2], left), (node[3], right)]
    return best


# Task 6


@assignment.task(
    hint="Print the bin of each row for this input. Is every row counted, and counted once?",
    old_starters=["d722cf09a8e9"],
)
def calibration_gap(rng):
    yield case(probability=np.array([0.0, 1.0]), y=np.array([1, 0]), n_bins=2)
    yield case(probability=np.array([0.25, 0.5, 0.75, 1]), y=np.array([0, 1, 1, 0]), n_bins=2)
    for n_rows in range(5, 25):
        probability = rng.choice([0, 0, 1, 1, *np.arange(1, 8) / 8], n_rows)  # exact in binary
        y = rng.integers(2, size=n_rows)
        yield case(probability=probability, y=y, n_bins=int(rng.choice([2, 4])))


calibration_gap.trait("some probability is exactly 1", lambda case: 1 in case.probability)
calibration_gap.wrong(
    "You have found the lost rows, but given them an extra bin. There are only n_bins, and "
    "they belong in the last.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.floor(probability * n_bins)",
    "range(n_bins)",
    "range(n_bins + 1)",
)
calibration_gap.wrong(
    "Rounding up, or subtracting a little, rescues the rows at one end and loses those at the "
    "other.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.ceil(probability * n_bins) - 1",
)
calibration_gap.wrong(
    "Every row has a bin now, but one on a border between two belongs to the upper.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.maximum(np.ceil(probability * n_bins) - 1, 0)",
)
calibration_gap.wrong(
    "Multiplying by n_bins - 1 makes the bins wider, and leaves the last with only the 1s. "
    "Keep them equal, and cap the bin number.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.floor(probability * (n_bins - 1))",
)
calibration_gap.wrong(
    "Rounding to the nearest moves the borders. Round down, and cap the bin number.",
    "np.floor(",
    "np.round(",
)
calibration_gap.wrong(
    "The rows with a probability of 1 belong in the last bin, not the first.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.floor(probability * n_bins) % n_bins",
)
calibration_gap.wrong(
    "Weight each bin's gap by its share of the rows.", "inside.mean() * gap", "gap / n_bins"
)
calibration_gap.wrong(
    "Rows with a probability of 1 still have no bin. Dropping them from the total does not "
    "count their mistakes.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.floor(probability * n_bins)",
    "inside.mean()",
    "inside.sum() / np.sum(bins < n_bins)",
)
calibration_gap.wrong(
    "Rounding up still puts a probability of 1 past the last bin, and now moves other rows "
    "too. Round down, and cap the bin number.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.ceil(probability * n_bins)",
)
calibration_gap.wrong(
    "Python's min and max compare single numbers. To cap every entry of an array, use np.minimum.",
    "np.minimum(",
    "min(",
)
calibration_gap.wrong(
    "Starting the loop at 1 finds the lost rows and loses those of bin 0. Cap the bin number "
    "instead.",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.floor(probability * n_bins)",
    "range(n_bins)",
    "range(1, n_bins + 1)",
)
calibration_gap.right(
    "inner edges",
    "np.minimum(np.floor(probability * n_bins), n_bins - 1)",
    "np.digitize(probability, np.linspace(0, 1, n_bins + 1)[1:-1])",
)
