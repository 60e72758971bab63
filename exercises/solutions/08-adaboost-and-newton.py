"""Checks for assignment 8."""

import itertools

import numpy as np

from forestcourse.grader.authoring import Assignment, OneOf, case

assignment = Assignment(__file__)
solution = assignment.solution


def table_with_gaps(rng, n_rows, n_features):
    """Small whole numbers. Features differ in how much is missing; the first has two values."""
    X = rng.integers(0, 6, (n_rows, n_features)).astype(float)
    X[rng.random(X.shape) < rng.uniform(0, 0.6, n_features)] = np.nan
    X[:2, 0] = rng.permutation(6)[:2]
    return X


# Task 1


def judge_stump(stump, case):
    feature, threshold, sign = stump
    x = case.X[:, feature]
    right = case.weights[np.sign(x - threshold) * sign * case.y > 0].sum()
    wrong = case.weights[np.sign(x - threshold) * sign * case.y < 0].sum()
    values = np.unique(x[~np.isnan(x)])
    return {
        "the threshold is halfway between neighbouring values": np.isclose(
            values[:-1] + values[1:], 2 * threshold
        ).any(),
        "the sign is 1 or -1, and makes W+ at least W-": abs(sign) == 1 and right > wrong - 1e-9,
        "Z of the stump": case.weights[np.isnan(x)].sum() + 2 * np.sqrt(right * wrong),
    }


@assignment.task(
    measure=judge_stump,
    hint="For this input, list W+, W- and W0 for each threshold on paper. Remember that any "
    "comparison with NaN is False.",
)
def best_stump(rng):
    low = float(rng.integers(5))
    for sign in (1, -1):
        X = np.array([[np.nan, low], [np.nan, low + 1]])
        yield case(X=X, y=np.array([-sign, sign]), weights=np.array([0.5, 0.5]))
    for n_rows in list(range(4, 14)) * 4:
        yield case(
            X=table_with_gaps(rng, n_rows, 2 + n_rows // 8),
            y=rng.choice([-1, 1], n_rows),
            weights=(1 + rng.multinomial(100 - n_rows, rng.dirichlet(np.ones(n_rows)))) / 100,
        )


best_stump.trait(
    "the best stump has the sign -1", lambda case: solution.best_stump(**vars(case))[2] < 0
)
best_stump.trait(
    "some feature has no threshold",
    lambda case: any(len(set(x[~np.isnan(x)])) < 2 for x in case.X.T),
)
best_stump.trait("some value is missing", lambda case: np.isnan(case.X).any())
best_stump.wrong(
    "A stump that abstains a lot makes few mistakes, yet helps little. Is W0 part of what you "
    "minimise?",
    "weights[outcome == 0].sum() + 2",
    "2",
)
best_stump.wrong(
    "A missing value is neither right nor wrong. Yours are being counted on one side of the "
    "threshold.",
    "votes((feature, threshold, 1), X)",
    "np.where(x > threshold, 1, -1)",
)
best_stump.wrong(
    "Z is the same for both signs, so it cannot choose between them. Compare W+ with W-.",
    "1 if right >= wrong else -1",
    "1",
)
best_stump.wrong(
    "Add up the rows' weights. You are counting every row alike.",
    "    best = None",
    "    best, weights = None, np.full(len(y), 1 / len(y))",
)
best_stump.wrong(
    "Put the threshold halfway between two neighbouring known values: not on one of them, "
    "and not next to a NaN.",
    "(values[:-1] + values[1:]) / 2",
    "values[:-1]",
)
best_stump.wrong(
    "The stump's third entry is its sign: 1 or -1, whichever makes W+ at least W-. Is yours "
    "the other one?",
    "right >= wrong",
    "right < wrong",
)
best_stump.wrong(
    "You choose the stump with the least weighted error. With abstentions, choose by Z.",
    "weights[outcome == 0].sum() + 2 * np.sqrt(right * wrong)",
    "min(right, wrong)",
)
best_stump.wrong(
    "You choose the stump that gets most weight right. With abstentions, choose by Z.",
    "weights[outcome == 0].sum() + 2 * np.sqrt(right * wrong)",
    "-max(right, wrong)",
)
best_stump.wrong(
    "An abstention is not a mistake. W- is only the weight that the stump gets wrong.",
    "outcome < 0",
    "outcome <= 0",
)
best_stump.wrong(
    "An abstention is not a right answer. W+ is only the weight that the stump gets right.",
    "outcome > 0",
    "outcome >= 0",
)
best_stump.wrong("The square root in Z is multiplied by 2.", "2 * np.sqrt", "np.sqrt")
best_stump.wrong(
    "Z takes the square root of W+ times W-.", "np.sqrt(right * wrong)", "right * wrong"
)
best_stump.wrong(
    "The best stump has the smallest Z, not the largest.",
    "np.inf",
    "-np.inf",
    "z < least",
    "z > least",
)
best_stump.wrong(
    "You return the last stump. Are the best stump and its Z both stored, inside the `if` that "
    "compares them?",
    "least = z",
    "pass",
)
best_stump.wrong(
    "Only the first feature is searched. Is your `return` inside the loop?",
    "range(X.shape[1])",
    "range(1, 2) if np.isnan(X[:, 0]).all() else range(1)",
)
best_stump.wrong(
    "np.unique keeps NaN as a value, and a midpoint with NaN is NaN. Leave the missing values "
    "out first.",
    "np.unique(x[~np.isnan(x)])",
    "np.unique(x)",
)
best_stump.wrong(
    "Equal values have no threshold between them. Take the distinct values.",
    "np.unique(",
    "np.sort(",
)
best_stump.wrong(
    "W0 is the weight of the rows that are passed over, not their number.",
    "weights[outcome == 0].sum()",
    "np.sum(outcome == 0)",
)
best_stump.wrong(
    "Your W+ and W- take no notice of the labels. A vote is right when it equals y, so look "
    "at y * votes(stump, X).",
    "y * votes(",
    "votes(",
)
best_stump.wrong(
    "The last feature always wins. Is the smallest Z set once, before the loop over the "
    "features, and is the whole search inside that loop?",
    "        x = X[:, feature]",
    "        least = np.inf\n        x = X[:, feature]",
)


@best_stump.right("tries every stump, and takes the last of a tie")
def _(X, y, weights):
    found = []
    for j in range(X.shape[1]):
        values = sorted({x for x in X[:, j] if not np.isnan(x)})
        for a, b in zip(values, values[1:], strict=False):
            outcome = y * solution.votes((j, (a + b) / 2, -1), X)
            w = {k: weights[outcome == k].sum() for k in (-1, 0, 1)}
            stump = [j, (a + b) / 2, -1 if w[1] >= w[-1] else 1]
            found.append((-w[0] - 2 * (w[1] * w[-1]) ** 0.5, stump))
    return max(found)[1]


# Task 2


def with_a_finder(work, case):
    stumps = itertools.cycle(case.stumps_found)
    rounds = len(case.stumps_found)
    return {"find_stump": lambda *_: next(stumps), "X": case.X, "y": case.y, "n_rounds": rounds}


def watch_weights(work, case):
    seen = []

    def find_stump(X, y, weights):
        if not (np.array_equal(X, case.X, equal_nan=True) and np.array_equal(y, case.y)):
            raise ValueError("find_stump needs X and y as they were given, and then the weights")
        seen.append(np.array(weights))
        return case.stumps_found[(len(seen) - 1) % len(case.stumps_found)]

    return work.adaboost(find_stump, case.X, case.y, len(case.stumps_found)), seen


def round_by_round(result, case):
    facts = {}
    facts["the number of pairs returned"], facts["the calls of find_stump"] = map(len, result)
    if len(result[0]) != len(case.stumps_found) or len(result[1]) != len(case.stumps_found):
        result = [[(None, None)] * len(case.stumps_found), [None] * len(case.stumps_found)]
    for m, ((stump, say), weights) in enumerate(zip(*result, strict=True), 1):
        facts[f"round {m}, stump"] = stump
        facts[f"round {m}, weights passed to find_stump"] = weights
        facts[f"round {m}, say"] = say
    return facts


@assignment.task(
    probe=watch_weights,
    measure=round_by_round,
    forbid=["sklearn"],
    arguments=with_a_finder,
    hint="Print W+, W- and the say in the first round that differs, and then the three "
    "groups' new weights.",
)
def adaboost(rng):
    X = np.array([[1.0], [2.0], [np.nan]]) + rng.integers(5)
    yield case(X=X, y=np.array([-1, 1, 1]), stumps_found=[(0, X[0, 0] + 0.5, 1)] * 2)
    for n_rows in (4, 5, 6, 7, 8, 10, 12):
        stumps = [
            (int(rng.integers(2)), rng.integers(5) + 0.5, int(rng.choice([-1, 1])))
            for _ in range(2 + n_rows // 4)
        ]
        X = table_with_gaps(rng, n_rows, 2)
        yield case(X=X, y=rng.choice([-1, 1], n_rows), stumps_found=stumps)


adaboost.wrong(
    "An abstention is not a mistake: W- is not 1 - W+ here.",
    "weights[outcome < 0].sum()",
    "weights[outcome <= 0].sum()",
)
adaboost.wrong(
    "Raising the wrong rows alone treats an abstention as if it were right. What happens "
    "to exp(-y F) in each of the three groups?",
    "np.exp(-say * outcome)",
    "np.exp(2 * say * (outcome < 0))",
)
adaboost.wrong(
    "The weights must add up to 1 again before the next round.",
    "weights = weights / weights.sum()",
    "pass",
)
adaboost.wrong(
    "Your says are twice too large. With votes of -1 and +1, the formula has a half in it.",
    ")) / 2",
    "))",
)
adaboost.wrong(
    "Your weights move the wrong way: a row that a good stump gets right should become lighter.",
    "-say * outcome",
    "say * outcome",
)
adaboost.wrong(
    "Add 1/n to both W+ and W- before you divide.",
    "(right + 1 / n) / (wrong + 1 / n)",
    "right / wrong",
)
adaboost.wrong(
    "The extra weight is 1/n, not a tiny number.",
    "(right + 1 / n) / (wrong + 1 / n)",
    "(right + 1e-10) / (wrong + 1e-10)",
)
adaboost.wrong("Add 1/n to W+ as well as to W-.", "(right + 1 / n)", "right")
adaboost.wrong(
    "The extra weight is 1/n, not 1.",
    "(right + 1 / n) / (wrong + 1 / n)",
    "(right + 1) / (wrong + 1)",
)
adaboost.wrong(
    "Your says have the wrong sign: W+ goes on top.",
    "(right + 1 / n) / (wrong + 1 / n)",
    "(wrong + 1 / n) / (right + 1 / n)",
)
adaboost.wrong("The say uses the natural logarithm, np.log.", "np.log(", "np.log2(")
adaboost.wrong(
    "An abstention is not a right answer: W+ is not 1 - W- here.", "outcome > 0", "outcome >= 0"
)
adaboost.wrong(
    "W+ and W- add up the rows' present weights. You are counting rows.",
    "weights[outcome > 0].sum()",
    "np.mean(outcome > 0)",
    "weights[outcome < 0].sum()",
    "np.mean(outcome < 0)",
)
adaboost.wrong(
    "The first weights must add up to 1: each is 1/n.", "np.full(n, 1 / n)", "np.ones(n)"
)
adaboost.wrong(
    "The weights never change. Update them at the end of each round, inside the loop.",
    "weights * np.exp(-say * outcome)",
    "weights",
)
adaboost.wrong(
    "Multiply the weights that you had. Yours forget the earlier rounds.",
    "weights * np.exp",
    "np.exp",
)
adaboost.wrong(
    "The update needs the labels too: it goes by y times the vote.",
    "np.exp(-say * outcome)",
    "np.exp(-say * votes(stump, X))",
)
adaboost.wrong(
    "The update needs the say: it is exp(-say * y * vote).", "-say * outcome", "-outcome"
)
adaboost.wrong(
    "The rows that the stump gets right become lighter too.",
    "np.exp(-say * outcome)",
    "np.exp(say * (outcome < 0))",
)
adaboost.wrong(
    "A row that the stump passes over keeps its weight. You treat it as a mistake.",
    "np.exp(-say * outcome)",
    "np.exp(np.where(outcome > 0, -say, say))",
)
adaboost.wrong(
    "Your code stops early. Run all the rounds, even after a perfect or a poor stump. Is your "
    "`return` inside the loop?",
    "        weights = weights / weights.sum()",
    "        weights = weights / weights.sum()\n"
    "        if wrong == 0 or wrong >= right:\n"
    "            break",
)
adaboost.wrong("Each pair is (stump, say), in that order.", "(stump, say)", "(say, stump)")
adaboost.wrong(
    "To make the weights add up to 1, divide by their sum, not by n.",
    "weights / weights.sum()",
    "weights / n",
)


@adaboost.wrong(
    "That is the loop of lesson 13. Here an abstention is not a mistake, and the say has 1/n "
    "added to both sides."
)
def _(find_stump, X, y, n_rounds):
    weights, members = np.full(len(y), 1 / len(y)), []
    for _ in range(n_rounds):
        stump = find_stump(X, y, weights)
        wrong = solution.votes(stump, X) != y
        error = weights[wrong].sum()
        members.append((stump, 0.5 * np.log((1 - error) / error)))
        weights[wrong] *= (1 - error) / error
        weights /= weights.sum()
    return members


@adaboost.right("keeps F and works out the weights from it")
def _(find_stump, X, y, n_rounds):
    F, members = np.zeros(len(y)), []
    while len(members) < n_rounds:
        w = np.exp(-y * F) / np.exp(-y * F).sum()
        stump = find_stump(X, y, w)
        f = solution.votes(stump, X)
        odds = (len(y) * w[f == y].sum() + 1) / (len(y) * w[f == -y].sum() + 1)
        members.append([stump, np.log(odds**0.5)])
        F += members[-1][1] * f
    return members


# Task 3

by_hand = assignment.answer(
    "by_hand",
    hint={
        "left value": "Add up g = p - y and h = p(1 - p) over the two left rows. The "
        "value is -G / (H + 1).",
        "right value": "Add up g = p - y and h = p(1 - p) over the two right rows. The "
        "value is -G / (H + 1).",
        "gain": "Work out G squared over H + 1 for the left, the right and all four "
        "rows together. Add the first two, and subtract the third.",
    },
)
by_hand.wrong(
    "A leaf's value is minus G over H + lambda: it moves against the gradient.",
    "0.922",
    "-0.922",
    "-1.045",
    "1.045",
)
by_hand.wrong("Add lambda to each H.", "0.922", "3.171", "-1.045", "-4.118", "2.656", "9.873")
by_hand.wrong(
    "H is the sum of p(1 - p), not the number of rows.",
    "0.922",
    "0.433",
    "-1.045",
    "-0.467",
    "2.656",
    "1.215",
)
by_hand.wrong(
    "The parent's score is small here, but it must still be taken away.", "2.656", "2.661"
)
by_hand.wrong("Some texts halve the gain. This assignment does not.", "2.656", "1.328")
by_hand.wrong(
    "G and H are sums over the leaf's rows, not means, and lambda is added once.",
    "0.922",
    "0.539",
    "-1.045",
    "-0.598",
)
by_hand.wrong("The parent's score is taken away, not added.", "2.656", "2.667")
by_hand.wrong(
    "That is the leaf's score. Its value does not square G.", "0.922", "1.199", "-1.045", "1.463"
)
by_hand.wrong("Lambda belongs in the scores as well as in the values.", "2.656", "9.873")
by_hand.right("more digits", "2.656", "2.65555")


# Task 4


@assignment.task(
    hint="Find a row whose bin differs from the expected one, and compare its value with the "
    "edges.",
    old_starters=["2540d70d766d"],
)
def bin_column(rng):
    yield case(x=np.array([0, 0, int(rng.integers(2, 9))]), max_bins=2)
    for n_rows in range(4, 16):
        counts = rng.integers(1, 9, n_rows) * (rng.random(n_rows) < 0.6)
        yield case(x=counts, max_bins=int(rng.integers(2, 6)))
    yield case(x=rng.normal(size=12).round(2), max_bins=4)
    yield case(x=rng.permutation(8) * 1e-12, max_bins=4)
    yield case(x=np.full(4, 3), max_bins=3)


bin_column.trait(
    "some value equals an edge",
    lambda case: np.isin(case.x, solution.bin_column(case.x, case.max_bins)[0]).any(),
)
bin_column.wrong(
    "Moving every row down a bin mends the rows on an edge and breaks those between two edges.",
    "np.digitize(x, edges, right=True)",
    "np.maximum(np.digitize(x, edges) - 1, 0)",
)
bin_column.wrong(
    "Nudging by a small number fails when the values themselves are smaller still. There "
    "is an exact way.",
    "np.digitize(x, edges, right=True)",
    "np.digitize(x - 1e-9, edges)",
)
bin_column.wrong(
    "Zero is only the commonest victim. The rule must hold at every edge.",
    "np.digitize(x, edges, right=True)",
    "np.where(x == 0, 0, np.digitize(x, edges))",
)
bin_column.wrong(
    "Subtracting 1 moves every row, and makes a bin of -1. Only the rows that equal an edge "
    "should move.",
    "np.digitize(x, edges, right=True)",
    "np.digitize(x, edges) - 1",
)
bin_column.wrong(
    "The rows on an edge are in the right bin relative to the others, but every bin number is "
    "one too low.",
    "right=True)",
    "right=True) - 1",
)
bin_column.wrong(
    "The edges were right as they stood. Change only how the rows are put into bins.",
    "edges < x.max()",
    "edges <= x.max()",
)
bin_column.wrong(
    "Shifting the edges or the values works only for whole numbers. There is an exact way.",
    "np.digitize(x, edges, right=True)",
    "np.digitize(x, edges + 0.5)",
)
bin_column.wrong(
    "You get a number for each edge, not for each row. np.searchsorted takes the edges first, and "
    "np.digitize takes them second.",
    "np.digitize(x, edges, right=True)",
    "np.searchsorted(x, edges)",
)
bin_column.wrong(
    "Every bin number is now too high. Only the rows that equal an edge should move, and "
    "downwards.",
    "np.digitize(x, edges, right=True)",
    "np.digitize(x, edges) + 1",
)
bin_column.right("a binary search", "np.digitize(x, edges, right=True)", "edges.searchsorted(x)")
bin_column.right("counts edges", "np.digitize(x, edges, right=True)", "[sum(edges < v) for v in x]")


# Task 5


def gradients(rng, n_rows):
    g = rng.choice([-1, 1], n_rows) * rng.uniform(0.1, 0.9, n_rows).round(2)
    return g, rng.uniform(0.05, 0.25, n_rows).round(2)


def tally_and_watch_memory(work, case):
    import tracemalloc

    result = work.histograms(case.cells, case.g, case.h, case.in_node, case.shape)
    if len(case.g) > 3:
        return result, 0
    longer = [np.pad(column, (0, 5000)) for column in (case.g, case.h, case.in_node)]
    tracemalloc.start()
    try:
        work.histograms(case.cells, *longer, (500, case.shape[1]))
        return result, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def name_the_facts(result, case):
    (G, H), peak = result
    return {
        "G": G,
        "H": H,
        "under 2 MB with 5,000 rows and 500 features of zeros added": peak < 2e6,
    }


@assignment.task(
    probe=tally_and_watch_memory,
    measure=name_the_facts,
    hint="Take the entry that differs, and list the node's rows that belong in it. Does your code "
    "add up just those, from g for G and from h for H?",
)
def histograms(rng):
    tables = [(np.array([[1], [0], [1]]), np.full(3, True))]
    tables.append((np.array([[1, 0], [2, 0], [0, 0]]), np.array([True, False, True])))
    for n_rows, n_features in [(5, 2), (6, 2), (8, 3), (12, 3), (15, 4)]:
        bins = rng.integers(3, size=(n_rows, n_features))
        tables.append((bins, rng.permutation(n_rows) > n_rows // 4))
    for bins, in_node in tables:
        cells = rng.permutation(np.column_stack([*np.nonzero(bins), bins[bins > 0]]))
        g, h = gradients(rng, len(bins))
        shape = (bins.shape[1], 3 + len(bins) // 10)
        yield case(cells=cells, g=g, h=h, in_node=in_node, shape=shape)


histograms.trait("there is more than one feature", lambda case: case.shape[0] > 1)
histograms.trait("some row is not in the node", lambda case: not case.in_node.all())
histograms.wrong(
    "Only one cell counts in each bin. Use += in a loop over the cells; with arrays as "
    "indices it adds only once, so use np.add.at there.",
    "np.add.at(sums, (features, bins), amount[rows])",
    "sums[features, bins] += amount[rows]",
)
histograms.wrong(
    "Bin 0 is not in the list of cells, but it is not empty. Which of the node's rows are "
    "left for it?",
    "sums[:, 0] = amount[in_node].sum() - sums.sum(axis=1)",
    "pass",
)
histograms.wrong(
    "Bin 0 holds what is left of the node's total, not of the whole table's.",
    "amount[in_node].sum()",
    "amount.sum()",
)
histograms.wrong(
    "The list has the cells of every row. Tally only those whose row is in the node.",
    "cells[in_node[cells[:, 0]]].T",
    "cells.T",
)
histograms.wrong(
    "Bin 0 holds the node's whole total. Take away what is in that feature's other bins.",
    " - sums.sum(axis=1)",
    "",
)
histograms.wrong(
    "For each feature, take away only that feature's other bins: sum along axis 1.",
    "sums.sum(axis=1)",
    "sums.sum()",
)
histograms.wrong(
    "The subtraction is the wrong way round: the node's total minus the other bins.",
    "amount[in_node].sum() - sums.sum(axis=1)",
    "sums.sum(axis=1) - amount[in_node].sum()",
)
histograms.wrong(
    "in_node is never used. Count only the node's rows, in the listed cells and in the total.",
    "cells[in_node[cells[:, 0]]].T",
    "cells.T",
    "amount[in_node].sum()",
    "amount.sum()",
)
histograms.wrong("Your H holds sums of g. It should add up h.", "tally(h)", "tally(g)")
histograms.wrong("H adds up h. You are counting rows.", "tally(h)", "tally(np.ones(len(h)))")
histograms.wrong(
    "G and H are the same array, so each gets both sums. Make two.",
    "tally(g), tally(h)",
    "tally(g + h), tally(g + h)",
)
histograms.wrong(
    "Look up g by the cell's row, not by the cell's place in the list.",
    "amount[rows]",
    "np.resize(amount, len(rows))",
)
histograms.wrong(
    "The node's total comes from in_node. A row with no listed cell is still in the node.",
    "amount[in_node].sum()",
    "amount[np.unique(rows)].sum()",
)


@histograms.wrong(
    "Your sums are right, but you store every zero to get them. Tally the listed cells "
    "alone, and then ask what bin 0 must hold."
)
def _(cells, g, h, in_node, shape):
    table = np.zeros((shape[0], len(g)), dtype=np.uint8)
    table[cells[:, 1], cells[:, 0]] = cells[:, 2]
    return [[np.bincount(x[in_node], v[in_node], shape[1]) for x in table] for v in (g, h)]


@histograms.wrong(
    "G and H are two names for one array, as after `G = H = np.zeros(shape)`. Make one for each."
)
def _(cells, g, h, in_node, shape):
    sums = np.zeros(shape)
    for row, j, b in cells:
        sums[j, b] += (g[row] + h[row]) * in_node[row]
    for amount in (g, h):
        sums[:, 0] = amount[in_node].sum() - sums.sum(axis=1)
    return sums, sums


@histograms.right("moves each cell out of bin 0, in plain lists")
def _(cells, g, h, in_node, shape):
    result = []
    for amount in (g, h):
        table = [[amount @ in_node] + [0] * (shape[1] - 1) for _ in range(shape[0])]
        for row, j, b in cells:
            table[j][b] += amount[row] * in_node[row]
            table[j][0] -= amount[row] * in_node[row]
        result.append(table)
    return result


# Task 6


def any_best_split(case):
    """By brute force. An empty bin makes two splits equal."""
    splits = {}
    for j, b in np.ndindex(case.G.shape):
        parts = [slice(b + 1), slice(b + 1, None), slice(None)]
        G, H = (np.array([sums[j, part].sum() for part in parts]) for sums in (case.G, case.H))
        left, right, _ = values = -G / (H + case.l2)
        if case.directions[j] * (right - left) >= 0:
            splits[j, b, left, right] = -G * values @ [1, 1, -1]
    most = max(splits.values(), default=0)
    best = [split for split, gain in splits.items() if gain > most - 1e-9]
    return None if most <= 1e-9 else OneOf(best)


@assignment.task(
    expect=any_best_split,
    hint="For this input, print each split's two values, its gain and whether it is permitted.",
)
def newton_split(rng):
    size = float(rng.integers(2, 6))
    for G, direction in [
        ([size, -1], 0),
        ([size, -1], -1),
        ([size, size], 0),
        ([2, -size - 4, 4], 1),
    ]:
        yield case(G=np.array([G]), H=np.ones((1, len(G))), l2=1.0, directions=[direction])
    for n_features, n_bins in [(1, 3), (1, 4), (2, 3), (2, 4), (3, 4), (3, 5)] * 4:
        g, h = gradients(rng, 10)
        bins = rng.integers(n_bins, size=(n_features, 10))
        G, H = (np.array([np.bincount(x, v, n_bins) for x in bins]).round(2) for v in (g, h))
        directions = rng.integers(-1, 2, n_features).tolist()
        yield case(G=G, H=H, l2=float(rng.choice([0.1, 0.5, 2])), directions=directions)
    yield case(G=np.array([[0.5, 0.0]]), H=np.ones((1, 2)), l2=1.0, directions=[0])
    yield case(G=np.array([[-6.0, 4.0, -5.0]]), H=np.ones((1, 3)), l2=1.0, directions=[1])


newton_split.trait("l2 is not 1", lambda case: case.l2 != 1)
newton_split.trait("there is more than one feature", lambda case: len(case.G) > 1)
newton_split.trait("some feature has the direction -1", lambda case: -1 in case.directions)
newton_split.trait("some feature has a direction", lambda case: any(case.directions))
newton_split.wrong(
    "Your constraint is back to front. It is about the children's values, and a value has the "
    "opposite sign to G.",
    "(right[j, b] - left[j, b])",
    "(left[j, b] - right[j, b])",
)
newton_split.wrong(
    "You return splits that slope against their feature's direction.", "permitted and ", ""
)
newton_split.wrong(
    "When a feature's best split is forbidden, its next best may still win. Apply the "
    "constraint first, then choose.",
    "if permitted and",
    "if permitted and gain[j, b] == gain[j].max() and",
)
newton_split.wrong(
    "You return a split where none gains anything. Take away the parent's score, and return "
    "None unless the gain is above 1e-9.",
    " - g_all**2 / (h_all + l2)",
    "",
)
newton_split.wrong(
    "Every feature's histogram holds all of the node's rows, so the sum of the whole array "
    "counts each row several times.",
    "G[0].sum()",
    "G.sum()",
    "H[0].sum()",
    "H.sum()",
)
newton_split.wrong(
    "Lambda belongs in the leaves' values as well as in the gain.",
    "-g_left / (h_left + l2)",
    "-g_left / (h_left + 1e-12)",
    "-g_right / (h_right + l2)",
    "-g_right / (h_right + 1e-12)",
)
newton_split.wrong(
    "b is the last bin that goes left, not the first that goes right.",
    "(j, b, left",
    "(j, b + 1, left",
)
newton_split.wrong(
    "A leaf's value is minus G over H + lambda. Your values have the wrong sign, which turns "
    "the constraint round too.",
    "left = -g_left",
    "left = g_left",
    "right = -g_right",
    "right = g_right",
)
newton_split.wrong("A direction of 0 permits every split.", ") >= 0", ") > 0")
newton_split.wrong(
    "A direction of -1 is a constraint too: the right value must be at most the left.",
    "permitted = directions[j]",
    "permitted = max(directions[j], 0)",
)
newton_split.wrong(
    "You return the last split that gains anything. Are the best split and its gain both "
    "stored, inside the `if` that compares them?",
    "best_gain = gain[j, b]",
    "pass",
)
newton_split.wrong(
    "Lambda belongs in the gain as well as in the values.",
    "g_left**2 / (h_left + l2) + g_right**2 / (h_right + l2)",
    "g_left**2 / (h_left + 1e-12) + g_right**2 / (h_right + 1e-12)",
    "(h_all + l2)",
    "h_all",
)
newton_split.wrong("The parent's score has lambda in it too.", "(h_all + l2)", "h_all")
newton_split.wrong(
    "The left side holds all the bins from 0 to b, not bin b alone.",
    "G.cumsum(axis=1)",
    "G",
    "H.cumsum(axis=1)",
    "H",
)
newton_split.wrong(
    "The split that leaves only the last bin on the right is never tried.",
    "G.shape[1] - 1",
    "G.shape[1] - 2",
)
newton_split.wrong(
    "The split that sends only bin 0 left is never tried.",
    "range(G.shape[1] - 1)",
    "range(1, G.shape[1] - 1)",
)
newton_split.wrong(
    "Only the first feature is searched. Is your `return` inside the loop?",
    "range(G.shape[0])",
    "range(1)",
)
newton_split.wrong(
    "Return the left value before the right.",
    "left[j, b], right[j, b])",
    "right[j, b], left[j, b])",
)
newton_split.wrong(
    "A forbidden split ends your search of that feature, but a later one may be permitted. Skip "
    "it with `continue`, not `break`.",
    "            if permitted and",
    "            if not permitted:\n                break\n            if permitted and",
)
newton_split.wrong(
    "A score squares G.", "g_left**2", "g_left", "g_right**2", "g_right", "g_all**2", "g_all"
)
newton_split.wrong(
    "Each feature has a direction of its own: look up directions[j].",
    "directions[j]",
    "directions[0]",
)
newton_split.wrong(
    "The left side's sums carry over from one feature to the next. Start them at 0 for each "
    "feature.",
    "G.cumsum(axis=1)",
    "(G * (np.arange(G.shape[1]) < G.shape[1] - 1)).cumsum().reshape(G.shape)",
    "H.cumsum(axis=1)",
    "(H * (np.arange(H.shape[1]) < H.shape[1] - 1)).cumsum().reshape(H.shape)",
)
newton_split.right("takes the last of a tie", "range(G.shape[0])", "reversed(range(G.shape[0]))")
