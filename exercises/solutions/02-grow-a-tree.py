"""Checks for assignment 2."""

import numpy as np

from forestcourse.grader.authoring import Assignment, OneOf, case

assignment = Assignment(__file__)
solution = assignment.solution


def table(rng, n_rows, n_features, n_classes):
    """Whole numbers and halves, so that every sum and midpoint is exact."""
    return {
        "X": rng.integers(-3, 9, (n_rows, n_features)).astype(float),
        "y": rng.permutation(np.arange(n_rows) % n_classes),
        "weights": rng.choice([0.5, 1.0, 1.5, 2.0, 3.0], n_rows),
    }


def column(rng, x, y, weights):
    """A table with one feature, moved along by a random amount."""
    X = np.array(x, dtype=float)[:, None] + rng.integers(10)
    return {"X": X, "y": np.array(y), "weights": np.array(weights, dtype=float)}


def spare_gains(x, y, weights):
    values = np.unique(x)
    low = x <= values[:-1, None]
    by_class = np.equal.outer(y, np.unique(y)) * np.reshape(weights, (-1, 1))
    sides = low @ by_class, ~low @ by_class, by_class.sum(axis=0, keepdims=True)
    left, right, whole = (np.sum(side**2, axis=1) / side.sum(axis=1) for side in sides)
    return values[:-1] + np.diff(values) / 2, (left + right - whole) / np.sum(weights)


def spare_split(X, y, weights, min_weight):
    splits = [
        (j, threshold, gain)
        for j, x in enumerate(X.T)
        for threshold, gain in np.transpose(spare_gains(x, y, weights))
        if min_weight <= weights @ (x <= threshold) <= np.sum(weights) - min_weight and np.ptp(y)
    ]
    return max(splits, key=lambda split: split[2], default=None)


# Task 1

by_hand = assignment.answer(
    "by_hand",
    hint={
        "candidates": "List the different numbers of waterings, and count the gaps between them.",
        "threshold": "Score every threshold as the example does, and take the one with "
        "the largest gain.",
        "gain": "The root has G = 0.5. Take away each side's G times its share of the eight pots.",
        "leaves": "Keep splitting each node until it is pure or holds only one number "
        "of waterings.",
        "errors": "Look for pots that were watered equally often and did not do the same.",
    },
)
by_hand.wrong(
    "Two pots with the same number of waterings have no threshold between them.",
    '"candidates": 5',
    '"candidates": 7',
)
by_hand.wrong(
    "A threshold lies halfway across a gap, not on the last value before it.",
    '"threshold": 3.0',
    '"threshold": 2.0',
)
by_hand.wrong("Weight each side's impurity by its share of the rows.", "0.167", "0.278")
by_hand.wrong(
    "Look at the pots that were watered equally often. Can any question put them in different "
    "leaves?",
    '"errors": 2',
    '"errors": 0',
)
by_hand.wrong(
    "That is the number of different values. The thresholds lie in the gaps between them.",
    '"candidates": 5',
    '"candidates": 6',
)
by_hand.wrong(
    "That threshold is good, but one gains more. Score them all.", "3.0", "5.0", "0.167", "0.125"
)
by_hand.wrong(
    "That is the impurity that remains. The gain is how far it lies below the root's.",
    "0.167",
    "0.333",
)
by_hand.wrong("That is the gain in entropy. This tree uses Gini impurity.", "0.167", "0.311")
by_hand.wrong(
    "A side's impurity counts only by its share of the pots. Multiply before you subtract.",
    "0.167",
    "0.056",
)
by_hand.wrong(
    "A leaf with one yes and one no still gets one of the two right.", '"errors": 2', '"errors": 4'
)
by_hand.right("a fraction and a whole number", "0.167", "1 / 6", "3.0", "3")


# Task 2


def gains_and_inputs(work, case):
    before = np.array([case.x, case.y, case.weights])
    result = work.threshold_gains(case.x, case.y, case.weights)
    return result, np.array_equal(before, [case.x, case.y, case.weights])


def name_the_parts(result, case):
    returned, unchanged = result
    is_pair = isinstance(returned, list) and len(returned) == 2
    thresholds, gains = returned if is_pair else (None, None)
    return {
        "it returns a pair: all the thresholds, then all the gains": is_pair or returned is None,
        "thresholds": thresholds,
        "gains": gains,
        "the inputs are unchanged": unchanged,
    }


@assignment.task(
    probe=gains_and_inputs,
    measure=name_the_parts,
    stand_in=spare_gains,
    hint="Take the first threshold, write down the class totals on each side, and compare them "
    "with your code's.",
)
def threshold_gains(rng):
    tables = [
        column(rng, [1, 4], [0, 1], [1, 3]),
        column(rng, [2, 2], [0, 1], [1, 1]),
        column(rng, [5, 1, 2], [1, 0, 1], [1, 2, 3]),
        column(rng, [1, 1, 2], [0, 1, 1], [1, 1, 1]),
        column(rng, [1, 2, 3], [2, 0, 2], [1, 1, 1]),
        column(rng, [1, 2, 3], [0, 1, 0], [1, 2, 4]),  # so that order is not blamed for weights
        *(table(rng, n_rows, 1, 2 + n_rows % 3) for n_rows in range(4, 13)),
    ]
    for rows in tables:
        yield case(x=rows["X"][:, 0], y=rows["y"], weights=rows["weights"])


threshold_gains.trait("some class is above 1", lambda case: case.y.max() > 1)
threshold_gains.trait("the weights are not all equal", lambda case: len(set(case.weights)) > 1)
threshold_gains.trait("x is not in increasing order", lambda case: np.any(np.diff(case.x) < 0))
threshold_gains.trait("x is constant", lambda case: len(set(case.x)) == 1)
threshold_gains.trait("x repeats a value", lambda case: len(set(case.x)) < len(case.x))
threshold_gains.wrong(
    "No threshold can separate two rows with the same value. Keep only the places where the "
    "value changes.",
    "np.unique(x)",
    "np.sort(x)",
)
threshold_gains.wrong(
    "When you sort x, the labels and the weights must both move with it.",
    "    values =",
    "    order = np.argsort(x, kind='stable')\n    x, y = x[order], y[order]\n    values =",
)
threshold_gains.wrong(
    "Sorting x alone parts the values from their labels. np.argsort gives an order that you "
    "can apply to all three arrays.",
    "    values =",
    "    x = np.sort(x)\n    values =",
)
threshold_gains.wrong(
    "A class's total is the sum of its rows' weights. You are counting rows.",
    "    values =",
    "    weights = np.ones(len(y))\n    values =",
)
threshold_gains.wrong(
    "Each side counts by its share of the weight, not by its share of the rows.",
    "left.sum() / weights.sum()",
    "goes_left.mean()",
)
threshold_gains.wrong(
    "A plain average lets a light side count as much as a heavy one. Weight each by its share.",
    "left.sum() / weights.sum()",
    "0.5",
)
threshold_gains.wrong(
    "There may be more than two classes. Keep a total for each one that occurs.",
    "    values =",
    "    weights = np.where(y < 2, weights, 0)\n    values =",
)
threshold_gains.wrong(
    "Those are the impurities that remain. The gain is how far they lie below the parent's.",
    "before - after",
    "after",
)
threshold_gains.wrong(
    "Put each threshold halfway across its gap, not on the value before it.",
    "(values[:-1] + values[1:]) / 2",
    "values[:-1]",
)
threshold_gains.wrong(
    "x.sort() reorders the caller's array, which will be a column of their table. Work on a copy.",
    "    values =",
    "    order = np.argsort(x)\n"
    "    x.sort()\n"
    "    y, weights = y[order], weights[order]\n"
    "    values =",
)
threshold_gains.wrong(
    "There may be more than two classes, and you are merging the later ones. Keep a total for "
    "each.",
    "    values =",
    "    y = np.minimum(y, 1)\n    values =",
)
threshold_gains.wrong(
    "The thresholds need the distinct values in increasing order. np.unique gives both.",
    "np.unique(x)",
    "np.array(list(dict.fromkeys(x)))",
)
threshold_gains.wrong(
    "A midpoint is the sum of two neighbours, divided by 2. Check the brackets.",
    "(values[:-1] + values[1:]) / 2",
    "values[:-1] + values[1:] / 2",
)
threshold_gains.wrong(
    "That is half of each gap's width. Add it to the value below the gap.",
    "(values[:-1] + values[1:])",
    "(values[1:] - values[:-1])",
)
threshold_gains.wrong("Use / for the midpoints: // rounds them down.", ") / 2", ") // 2")
threshold_gains.wrong(
    "Each side's impurity must be multiplied by its share of the weight.",
    "share * gini(left) + (1 - share) * gini(right)",
    "gini(left) + gini(right)",
)
threshold_gains.wrong(
    "The shares are swapped: the left impurity goes with the left side's share.",
    "share * gini(left) + (1 - share) * gini(right)",
    "share * gini(right) + (1 - share) * gini(left)",
)
threshold_gains.wrong(
    "A side's share is its weight divided by the total weight.",
    "share * gini(left) + (1 - share) * gini(right)",
    "left.sum() * gini(left) + right.sum() * gini(right)",
)
threshold_gains.wrong(
    "Divide a side's weight by the total weight, not by the number of rows.",
    "share * gini(left) + (1 - share) * gini(right)",
    "(left.sum() * gini(left) + right.sum() * gini(right)) / len(y)",
)
threshold_gains.wrong(
    "Both sides are taken away from the parent. Check the brackets and the signs.",
    "+ (1 - share)",
    "- (1 - share)",
)
threshold_gains.wrong(
    "The right side's impurity is missing from your gain.", " + (1 - share) * gini(right)", ""
)
threshold_gains.wrong(
    "The parent's impurity uses the weights too.", "np.bincount(y, weights)", "np.bincount(y)"
)
threshold_gains.wrong(
    "Inside each side, a class's total is the sum of its weights, not its number of rows.",
    "gini(left)",
    "gini(np.bincount(y[goes_left]))",
    "gini(right)",
    "gini(np.bincount(y[~goes_left]))",
)
threshold_gains.wrong(
    "The parent's impurity is wrong. gini takes a total for each class, not the labels themselves.",
    "np.bincount(y, weights)",
    "y",
)
threshold_gains.wrong(
    "gini takes a total for each class, not the labels themselves. np.bincount makes the totals.",
    "gini(left)",
    "gini(y[goes_left])",
    "gini(right)",
    "gini(y[~goes_left])",
    "np.bincount(y, weights)",
    "y",
)


@threshold_gains.right("sorts once and keeps running totals")
def _(x, y, weights):
    order = np.argsort(x)
    x, y, weights = x[order], y[order], weights[order]
    running = np.cumsum(np.eye(y.max() + 1)[y] * weights[:, None], axis=0)
    last = np.flatnonzero(x[:-1] < x[1:])
    left, right = running[last], running[-1] - running[last]
    share = left.sum(axis=1) / weights.sum()
    after = share * solution.gini(left) + (1 - share) * solution.gini(right)
    return list((x[last] + x[last + 1]) / 2), list(solution.gini(running[-1]) - after)


# Task 3


def best_splits(X, y, weights, min_weight):
    """Every allowed split that ties for the largest gain."""
    allowed = [
        (feature, threshold, gain)
        for feature, x in enumerate(X.T)
        for threshold, gain in zip(*solution.threshold_gains(x, y, weights), strict=True)
        if min_weight <= weights @ (x <= threshold) <= weights.sum() - min_weight
    ]
    most = max((gain for *_, gain in allowed), default=0)
    return [split for split in allowed if split[2] > most - 1e-9 and len(set(y)) > 1]


def any_best_split(case):
    return OneOf(best_splits(**vars(case)) or [None])


@assignment.task(
    expect=any_best_split,
    uses=["threshold_gains"],
    stand_in=spare_split,
    hint="Print every allowed (feature, threshold, gain) for this table, and see which one your "
    "code passes over.",
)
def best_split(rng):
    yield case(**column(rng, [1, 2], [1, 1], [1, 1]), min_weight=1)
    yield case(**column(rng, [2, 2], [0, 1], [1, 1]), min_weight=1)
    yield case(**column(rng, [1, 2], [0, 1], [2, 3]), min_weight=2)
    yield case(**column(rng, [1, 2], [0, 1], [3, 2]), min_weight=2)
    yield case(**column(rng, [1, 2], [0, 1], [3, 1]), min_weight=2)
    yield case(**column(rng, [1, 2], [0, 1], [1, 3]), min_weight=2)
    yield case(**column(rng, [1, 2], [0, 1], [3, 3]), min_weight=2)
    yield case(**column(rng, [1, 2, 3], [0, 1, 1], [1, 2, 3]), min_weight=2)
    yield case(**column(rng, [1, 1, 2, 2], [0, 1, 0, 1], [1, 1, 1, 1]), min_weight=1)
    X = np.array([[7.0, 1.0, 1.0], [7.0, 2.0, 3.0], [7.0, 3.0, 2.0]])
    yield case(X=X, y=np.array([0, 0, 1]), weights=np.ones(3), min_weight=0)
    for n_rows in range(4, 13):
        rows = table(rng, n_rows, 2 + n_rows % 2, 3 - n_rows % 2)
        yield case(**rows, min_weight=int(rng.integers(n_rows // 2 + 1)))


best_split.trait(
    "min_weight rules out the split that gains most",
    lambda case: best_splits(**vars(case)) != best_splits(case.X, case.y, case.weights, 0),
)
best_split.trait("some column is constant", lambda case: np.any(np.ptp(case.X, axis=0) == 0))
best_split.trait("there is more than one feature", lambda case: case.X.shape[1] > 1)
best_split.trait("all the rows have one class", lambda case: len(set(case.y)) == 1)
best_split.wrong(
    "Rows that all have one class need no question: return None before you search.",
    "len(np.unique(y)) == 1",
    "False",
)
best_split.wrong(
    "A split that gains nothing is still a split. What does your best gain start at?",
    "-np.inf",
    "0",
)
best_split.wrong(
    "A side that weighs exactly min_weight is allowed.", ">= min_weight", "> min_weight"
)
best_split.wrong(
    "min_weight limits the weight of a side, not its number of rows.",
    "min(left, right)",
    "min((x <= threshold).sum(), (x > threshold).sum())",
)
best_split.wrong(
    "When a feature's best threshold is not allowed, its second best may be. Discard first, "
    "then choose.",
    "zip(thresholds, gains, strict=True)",
    "sorted(zip(thresholds, gains), key=lambda pair: -pair[1])[:1]",
)
best_split.wrong(
    "A gain is a drop in impurity, so the best split has the largest, not the smallest.",
    "-np.inf",
    "np.inf",
    "gain > best_gain",
    "gain < best_gain",
)
best_split.wrong(
    "You test the weight of the left side only. The right must reach min_weight too.",
    "min(left, right)",
    "left",
)
best_split.wrong(
    "You test the weight of the right side only. The left must reach min_weight too.",
    "min(left, right)",
    "right",
)
best_split.wrong(
    "You return splits with a side lighter than min_weight. The left and the right must each "
    "reach it: one heavy side is not enough.",
    " and min(left, right) >= min_weight",
    "",
)
best_split.wrong(
    "You return the last allowed split, not the best. Are the best split and its gain both "
    "stored, inside the `if` that compares them?",
    "best_gain = gain",
    "pass",
)
best_split.wrong(
    "You return the first allowed split. Look at them all before you return.",
    "best_gain = gain",
    "return best",
)
best_split.wrong(
    "Only the first feature is searched. Is your `return` inside the loop?",
    "range(X.shape[1])",
    "range(1)",
)
best_split.wrong(
    "The last feature always wins. Is the best gain set once, before the loop over the "
    "features, and is the whole search inside that loop?",
    "        x = X[:, feature]",
    "        x, best_gain = X[:, feature], -np.inf",
)
best_split.wrong(
    "The last feature is never searched. range(n) already stops at n - 1.",
    "range(X.shape[1])",
    "range(X.shape[1] - 1)",
)
best_split.wrong(
    "The number of features is X.shape[1]. len(X) is the number of rows.", "X.shape[1]", "len(X)"
)
best_split.wrong(
    "X[feature] is a row. A feature's column is X[:, feature].", "X[:, feature]", "X[feature]"
)
best_split.wrong(
    "Return the threshold itself, not its position in the list.",
    "(feature, threshold, gain)",
    "(feature, list(thresholds).index(threshold), gain)",
)
best_split.wrong(
    "Return three things, in this order: the feature, the threshold and the gain.",
    "(feature, threshold, gain)",
    "(feature, threshold)",
)
best_split.wrong(
    "When no split is allowed, return None itself, not a tuple of starting values.",
    "best = None",
    "best = (None, None, -np.inf)",
)
best_split.wrong(
    "A constant column has no thresholds, so there is no best one to take. Skip it.",
    "        for threshold, gain in",
    "        np.argmax(gains)\n        for threshold, gain in",
)
best_split.right("ties go to the last split", "gain > best_gain", "gain >= best_gain")


# Task 4


def is_tied(X, y, weights, max_depth, min_weight):
    splits = best_splits(X, y, weights, min_weight) if max_depth else []
    if len(splits) != 1:
        return bool(splits)
    left = X[:, splits[0][0]] <= splits[0][1]
    return any(is_tied(X[s], y[s], weights[s], max_depth - 1, min_weight) for s in (left, ~left))


@assignment.task(
    uses=["threshold_gains", "best_split"],
    hint="Find the first node that differs. Does it have exactly the keys in the task, and "
    "the rows that you meant it to get?",
)
def grow(rng):
    def limits(rows, max_depth, min_weight):
        return case(**rows, n_classes=3, max_depth=max_depth, min_weight=min_weight)

    yield limits(column(rng, [1, 2], [0, 2], [1, 2]), 0, 1)
    yield limits(column(rng, [1, 2], [0, 2], [1, 2]), 1, 1)
    yield limits(column(rng, [2, 2], [0, 2], [1, 1]), 3, 1)
    yield limits(column(rng, [1, 2, 3], [0, 1, 2], [1, 2, 4]), 1, 1)
    yield limits(column(rng, [1, 2, 3], [0, 1, 2], [1, 2, 4]), 3, 2)
    yield limits(column(rng, [1, 2, 3], [0, 1, 2], [4, 2, 1]), 2, 1)
    yield limits(column(rng, [1, 1, 2, 2], [0, 2, 0, 2], [1, 1, 1, 1]), 2, 1)
    for n_rows, max_depth, min_weight in [(6, 2, 1), (8, 9, 2), (10, 2, 0), (12, 3, 3), (14, 9, 3)]:
        rows = table(rng, n_rows, 2, 3)
        while is_tied(**rows, max_depth=max_depth, min_weight=min_weight):
            rows = table(rng, n_rows, 2, 3)
        yield limits(rows, max_depth, min_weight)


grow.trait("there is more than one feature", lambda case: case.X.shape[1] > 1)
grow.trait("the weights are not all 1", lambda case: np.any(case.weights != 1))
grow.trait("the root is split", lambda case: "left" in solution.grow(**vars(case)))
grow.trait("max_depth is 0", lambda case: case.max_depth == 0)
grow.wrong(
    "Every node needs a total for every class, even one that it does not hold. See "
    "np.bincount's minlength.",
    ", minlength=n_classes",
    "",
)
grow.wrong(
    "The totals add up weights. You are counting rows.", "np.bincount(y, weights,", "np.bincount(y,"
)
grow.wrong(
    "Your tree is too deep. With max_depth=0 there is no question left to ask: return the leaf.",
    "max_depth == 0",
    "max_depth < 0",
)
grow.wrong(
    "min_weight holds at every node, not only at the root. Pass it down.", "min_weight,\n", "0,\n"
)
grow.wrong(
    "Split whenever best_split finds a split, even one that gains nothing: the next "
    "question may pay for it.",
    "if split is None:",
    "if split is None or split[2] <= 0:",
)
grow.wrong(
    "The sides are swapped. Left is for values that are at most the threshold.",
    "] <= threshold",
    "] > threshold",
)
grow.wrong(
    "Your tree is one level too shallow. With max_depth=1 there is still one question to ask.",
    "max_depth == 0",
    "max_depth <= 1",
)
grow.wrong(
    "The depth limit never bites. Give each child max_depth - 1, and return a leaf when that is 0.",
    "max_depth - 1",
    "max_depth",
)
grow.wrong(
    "best_split returns None when there is nothing to ask. Test for that before you unpack it.",
    "split is None",
    "False",
)
grow.wrong(
    "The totals are weights, not shares: do not divide them.",
    "minlength=n_classes)",
    "minlength=n_classes) / weights.sum()",
)
grow.wrong(
    'A node that is split keeps its "totals" too.',
    "    feature, threshold, gain = split",
    "    feature, threshold, gain = split\n    node = {}",
)
grow.wrong(
    "A node has no key but totals, feature, threshold, left and right. Leave the gain out.",
    '    node["feature"] = feature',
    "    node.update(feature=feature, gain=gain)",
)
grow.wrong(
    'A leaf has "totals" and nothing else, not even keys that are set to None.',
    "minlength=n_classes)}",
    "minlength=n_classes), 'feature': None, 'threshold': None, 'left': None, 'right': None}",
)
grow.wrong(
    "The children keep their rows' weights. Pass those down.",
    "weights[rows]",
    "np.ones(rows.sum())",
)
grow.wrong(
    "A child needs only its own rows' weights. Divide them with the same mask as X and y.",
    "weights[rows]",
    "weights",
)
grow.wrong(
    "Both children get the same rows. The right child takes those that the left does not.",
    "~goes_left",
    "goes_left",
)
grow.wrong(
    "Divide the rows by the feature that best_split chose, not always by the first.",
    "X[:, feature]",
    "X[:, 0]",
)
grow.wrong(
    "A feature may be asked about again further down. Give the children all the columns.",
    "X[rows],",
    "X[rows] * (np.arange(X.shape[1]) != feature),",
)
grow.wrong(
    "When best_split finds no split, the node is a leaf. Return it with its totals, not None.",
    "split is None:\n        return node",
    "split is None:\n        return None",
)


@grow.right("keeps a list of unfinished nodes in place of recursion")
def _(X, y, weights, n_classes, max_depth, min_weight):
    root = {}
    unfinished = [(root, np.arange(len(y)), 0)]
    for node, rows, depth in unfinished:
        node["totals"] = [sum(weights[i] for i in rows if y[i] == k) for k in range(n_classes)]
        split = solution.best_split(X[rows], y[rows], weights[rows], min_weight)
        if split and depth < max_depth:
            j, t, _ = split
            node.update(left={}, right={}, threshold=t, feature=j)
            unfinished.append((node["right"], rows[X[rows, j] > t], depth + 1))
            unfinished.append((node["left"], rows[X[rows, j] <= t], depth + 1))
    return root


# Task 5


def fork(feature, threshold, left, right):
    totals = np.add(left["totals"], right["totals"]).tolist()
    return {
        "totals": totals,
        "feature": feature,
        "threshold": threshold,
        "left": left,
        "right": right,
    }


def random_tree(rng, depth):
    if depth == 0:
        return {"totals": rng.integers(1, 9, 3).tolist()}
    below = random_tree(rng, depth - 1), random_tree(rng, int(rng.integers(depth)))
    return fork(int(rng.integers(2)), int(rng.integers(1, 5)), *below)


@assignment.task(
    hint="Print `rows` each time round the loop. Are they the rows that should reach that node?"
)
def predict_proba(rng):
    a, b, c = ({"totals": totals} for totals in ([4, 0], [1, 3], [0, 2]))
    for tree in (fork(0, 1, a, fork(0, 2, b, c)), fork(0, 2, fork(0, 1, a, b), c)):
        yield case(tree=tree, X=np.array([[1.0], [2.0], [3.0]]))
        yield case(tree=tree, X=np.array([[3.0], [2.0], [1.0]]))
    for depth in (0, 2, 3, 3):
        yield case(tree=random_tree(rng, depth), X=rng.integers(6, size=(9, 2)).astype(float))


predict_proba.wrong(
    "The left child now gets the right rows. The right child has the same trouble.",
    "rows[~goes_left]",
    "np.flatnonzero(~goes_left)",
)
predict_proba.wrong(
    "You have mended what the right child gets. Now look at the left.",
    "rows[goes_left]",
    "np.flatnonzero(goes_left)",
)
predict_proba.wrong(
    "Each question is now put to the whole table, so a leaf also claims rows that an "
    "earlier question sent elsewhere.",
    "X[rows, node",
    "X[:, node",
    "rows[goes_left]",
    "np.flatnonzero(goes_left)",
    "rows[~goes_left]",
    "np.flatnonzero(~goes_left)",
)
predict_proba.wrong("A row that lies exactly on the threshold goes left.", "<=", "<")
predict_proba.wrong(
    "A mask only fits the rows of one node. Pass on row numbers, which fit the whole of X.",
    "rows[goes_left]",
    "goes_left",
    "rows[~goes_left]",
    "~goes_left",
)
predict_proba.wrong(
    "The children now get real row numbers, but each has the other's.",
    "rows[goes_left]",
    "rows[goes_left == 0]",
    "rows[~goes_left]",
    "rows[goes_left]",
)
predict_proba.wrong(
    "Return each leaf's class shares, not its totals.",
    'np.divide(node["totals"], np.sum(node["totals"]))',
    'node["totals"]',
)
predict_proba.wrong(
    "A row on the threshold goes left, so <= was right. The fault is in which rows the "
    "children are given.",
    "<=",
    "<",
    "rows[goes_left]",
    "np.flatnonzero(goes_left)",
    "rows[~goes_left]",
    "np.flatnonzero(~goes_left)",
)


@predict_proba.right("one row at a time")
def _(tree, X):
    def shares(node, row):
        while "left" in node:
            node = node["right" if row[node["feature"]] > node["threshold"] else "left"]
        return [total / sum(node["totals"]) for total in node["totals"]]

    return [shares(tree, row) for row in X]


# Task 6


@assignment.task(
    uses=["threshold_gains", "best_split"],
    hint="For one root question, work out the total gain from the leaves, by its definition, "
    "and compare it with your code's.",
)
def two_level_gain(rng):
    yield case(**column(rng, [2, 2], [0, 1], [1, 1]))
    yield case(**column(rng, [1, 2], [0, 1], [1, 3]))
    yield case(**column(rng, [1, 2, 3], [0, 1, 0], [1, 2, 4]))
    yield case(**column(rng, [1, 2, 3, 4], [0, 1, 2, 3], [1, 1, 1, 9]))
    yield case(**column(rng, [1, 2, 3, 4], [0, 1, 0, 1], [3, 1, 1, 3]))
    for n_rows in (5, 6, 7, 8):
        yield case(**table(rng, n_rows, 2, 2 + n_rows % 2))
    yield case(**column(rng, [1, 2, 3], [0, 1, 0], [0.25, 0.5, 0.5]))
    corners = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    decoyed = np.column_stack([[0, 1, 1, 1], corners])
    yield case(X=decoyed, y=np.array([0, 1, 1, 0]), weights=np.array([1, 2, 3, 2.0]))


two_level_gain.trait("no question can be asked", lambda case: not np.ptp(case.X, axis=0).any())
two_level_gain.trait("there is more than one feature", lambda case: case.X.shape[1] > 1)
two_level_gain.wrong(
    "A child's gain is measured on its own rows. Scale it by the child's share of the weight "
    "before you add it.",
    "share * reply[2]",
    "reply[2]",
)
two_level_gain.wrong(
    "A child's share is its part of the weight, not of the rows.",
    "weights[rows].sum() / weights.sum()",
    "rows.mean()",
)
two_level_gain.wrong(
    "The best root need not be the best threshold of its feature. Try every threshold.",
    "in zip(thresholds, gains, strict=True)",
    "in sorted(zip(thresholds, gains), key=lambda pair: -pair[1])[:1]",
)
two_level_gain.wrong(
    "The total includes what the root's own question gains.", "total = gain", "total = 0"
)
two_level_gain.wrong(
    "best_split returns None for a child that is pure or cannot be split. Such a child "
    "stays a leaf.",
    "if reply is not None:",
    "if True:",
)
two_level_gain.wrong(
    "The two children need not weigh the same. Scale each one's gain by its share of the weight.",
    "weights[rows].sum() / weights.sum()",
    "0.5",
)
two_level_gain.wrong("A child's share is its weight divided by the root's.", " / weights.sum()", "")
two_level_gain.wrong(
    "Only one child gets a second question. Both may have one.",
    "(x <= threshold, x > threshold)",
    "[x <= threshold]",
)
two_level_gain.wrong(
    "Only the right child's reply counts. Is each child's gain added to the same total, inside "
    "any loop over the two?",
    "total += share",
    "total = gain + share",
)
two_level_gain.wrong(
    "That is the gain of one question. Add what each child can gain with a second.",
    "reply is not None",
    "False",
)
two_level_gain.wrong(
    "You return the last root's total. Keep the largest.", "max(best, total)", "total"
)
two_level_gain.wrong(
    "Only the first feature is tried at the root. Try them all.", "range(X.shape[1])", "range(1)"
)
two_level_gain.wrong(
    "A child may ask about any feature, not only the root's.",
    "best_split(X[rows],",
    "best_split(X[rows][:, [feature]],",
)
two_level_gain.wrong(
    "best_split returns (feature, threshold, gain). The gain is at position 2.",
    "reply[2]",
    "reply[1]",
)
two_level_gain.wrong(
    "When no question can be asked, the answer is 0. Start your best there.",
    "best = 0.0",
    "best = -np.inf",
)
two_level_gain.wrong(
    "There is no minimum weight here. Pass 0 to best_split.",
    "weights[rows], 0)",
    "weights[rows], 1)",
)
two_level_gain.wrong(
    "A root with a child that cannot be split is still a candidate. Count that child's gain as 0.",
    "* reply[2]",
    "* reply[2]\n                else:\n                    total = -np.inf",
)
two_level_gain.wrong(
    "That is the greedy tree's gain. Try every question at the root, not only the best.",
    "            best = max(best, total)",
    "            if (feature, threshold) == best_split(X, y, weights, 0)[:2]:\n"
    "                best = total",
)


@two_level_gain.right("adds up the impurity of the leaves")
def _(X, y, weights):
    def least(rows, depth):
        options = [weights[rows].sum() * solution.gini(np.bincount(y[rows], weights[rows]))]
        for x in X.T if depth else []:
            for value in np.unique(x[rows])[:-1]:
                sides = rows & (x <= value), rows & (x > value)
                options.append(sum(least(side, depth - 1) for side in sides))
        return min(options)

    return (least(y >= 0, 0) - least(y >= 0, 2)) / weights.sum()
