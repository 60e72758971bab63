"""Checks for assignment 4."""

from itertools import combinations

import numpy as np

from forestcourse.grader.authoring import Assignment, Between, case

assignment = Assignment(__file__)
solution = assignment.solution


def tree_of(shape, first=0, n_features=1):
    """A tree from nested pairs of class totals. With one feature, the value i reaches leaf i."""
    if isinstance(shape, list):
        return {"totals": shape}
    left = tree_of(shape[0], first, n_features)
    middle = first + count_leaves(left)
    right = tree_of(shape[1], middle, n_features)
    return {
        "totals": np.add(left["totals"], right["totals"]).tolist(),
        "feature": middle % n_features,
        "threshold": middle - 1,
        "left": left,
        "right": right,
    }


def count_leaves(tree):
    return count_leaves(tree["left"]) + count_leaves(tree["right"]) if "left" in tree else 1


def random_shape(rng, n_leaves, n_classes, balanced=False):
    if n_leaves == 1:
        totals = rng.integers(3, size=n_classes)
        totals[rng.integers(n_classes)] += rng.integers(1, 8)
        return totals.tolist()
    n_left = n_leaves // 2 if balanced else int(rng.integers(1, n_leaves))
    return tuple(random_shape(rng, n, n_classes, balanced) for n in (n_left, n_leaves - n_left))


# Task 1

by_hand = assignment.answer(
    "by_hand",
    decimals=2,
    hint={
        "first": "For each of root, A, B and C, divide the errors that its subtree "
        "saves by the extra leaves that it uses. Write the weakest one's "
        "name in quotation marks.",
        "alphas": "Each price is the strength of the weakest node at that moment. "
        "After each cut, count the errors and the leaves of the remaining "
        "subtrees again.",
    },
)
by_hand.wrong(
    "Any node can be the weakest link, not only one whose children are leaves. Work out "
    "B's strength over its whole subtree.",
    '"B"',
    '"C"',
    "1.0",
    "2.0",
)
by_hand.wrong(
    "After a cut, the subtrees above it have changed. Work out their strengths again.",
    "3.0, 4.0",
    "2.25, 3.0",
)
by_hand.wrong(
    "A pruned node is still one leaf, so the leaves saved are one fewer than the subtree has.",
    "1.0, 3.0, 4.0",
    "0.67, 1.5, 2.0",
)
by_hand.wrong(
    "Errors are counts here. Do not divide by the 21 rows.",
    "1.0, 3.0, 4.0",
    "1 / 21, 3 / 21, 4 / 21",
)
by_hand.wrong(
    "The root's subtree is no longer free of errors once A and B are leaves. Count them.",
    "4.0]",
    "9.0]",
)
by_hand.wrong(
    "C goes with B, in the same cut, so it has no price of its own.", "3.0, 4.0", "2.0, 3.0"
)
by_hand.wrong(
    "That is the root's strength while A still stands, and A is weaker. Work it out again "
    "after A has gone.",
    "4.0]",
    "3.5]",
)
by_hand.right("lower case and whole numbers", '"B"', '"b"', "[1.0, 3.0, 4.0]", "(1, 3, 4)")


# Task 2


def luck_facts(work, case):
    before, state = np.array([case.x, case.y]), case.rng.bit_generator.state
    return {
        "the p-value": work.luck(case.x, case.y, case.n_shuffles, case.rng),
        "draws from rng": case.rng.bit_generator.state != state,
        "x and y are unchanged": np.array_equal(before, [case.x, case.y]),
    }


def near_the_exact_p_value(case):
    n, shuffles = len(case.y), case.n_shuffles
    p = 0.0  # for the long column, which no shuffle splits as well
    if n < 10:
        labels = [np.bincount(ones, minlength=n) for ones in combinations(range(n), case.y.sum())]
        real = solution.top_gain(case.x, case.y)
        p = np.mean([solution.top_gain(case.x, y) > real - 1e-9 for y in labels])
    margin = 5.5 * np.sqrt(shuffles * p * (1 - p))
    low, high = ((shuffles * p + 1 + step) / (shuffles + 1) for step in (-margin, margin))
    return {
        "the p-value": Between(max(low, 0), min(high, 1)) if margin else low,
        "draws from rng": True,
        "x and y are unchanged": True,
    }


@assignment.task(
    probe=luck_facts,
    expect=near_the_exact_p_value,
    hint="Print the shuffled labels and their top gain for a few rounds. Is each a fresh "
    "rearrangement of y?",
)
def luck(rng):
    yield case(x=np.array([1, 2]), y=np.array([0, 1]), n_shuffles=39, rng=rng)
    yield case(x=np.array([1, 2, 3, 4]), y=np.array([0, 0, 1, 1]), n_shuffles=149, rng=rng)
    x = rng.permutation(7)
    yield case(x=x, y=np.isin(x, [0, 1, rng.integers(2, 5)]).astype(int), n_shuffles=99, rng=rng)
    x = rng.permutation(40)
    yield case(x=x, y=(x >= 20).astype(int), n_shuffles=int(rng.integers(4, 20)), rng=rng)
    # Two equal gains that differ by rounding, and then labels that every shuffle matches.
    yield case(x=np.array([1, 2, 3]), y=np.array([1, 0, 0]), n_shuffles=299, rng=rng)
    yield case(x=np.array([1, 2, 3, 4]), y=np.array([0, 1, 0, 1]), n_shuffles=29, rng=rng)


luck.wrong(
    "A shuffle that does exactly as well as the real labels is a hit. Compare with >= real - 1e-9.",
    ">= real - 1e-9",
    "> real",
)
luck.wrong(
    "Count the real labels as one more arrangement, above and below the line.",
    "(hits + 1) / (n_shuffles + 1)",
    "hits / n_shuffles",
)
luck.wrong(
    "The real labels add one to the number of arrangements, as well as to the hits.",
    "(n_shuffles + 1)",
    "n_shuffles",
)
luck.wrong(
    "Every shuffle counts as a hit. Do the labels really move while x stays put, and do you "
    "score the shuffled ones?",
    "rng.permutation(y)",
    "rng.permutation(len(y))",
    "top_gain(x, shuffled)",
    "top_gain(x[shuffled], y[shuffled])",
)
luck.wrong(
    "rng.shuffle works in place, so the caller's labels are scrambled. Shuffle a copy.",
    "shuffled = rng.permutation(y)",
    "rng.shuffle(y)\n        shuffled = y",
)
luck.wrong(
    "Shuffle with the rng that you are given, so that the test can be repeated.",
    "rng.permutation",
    "np.random.permutation",
)
luck.wrong(
    "A shuffle keeps the number of 1s. Drawing labels with replacement does not.",
    "rng.permutation(y)",
    "rng.choice(y, len(y))",
)
luck.wrong(
    "A hit is a shuffle that does at least as well as the real labels. You count those that "
    "do no better.",
    ">= real - 1e-9",
    "<= real + 1e-9",
)
luck.wrong(
    "A hit is a shuffle that does at least as well as the real labels. You count those that "
    "do worse.",
    ">= real -",
    "< real -",
)
luck.wrong(
    "The real labels add one to the hits, as well as to the number of arrangements.",
    "(hits + 1)",
    "hits",
)
luck.wrong(
    "Put brackets around both hits + 1 and n_shuffles + 1.",
    "(hits + 1) / (n_shuffles + 1)",
    "hits + 1 / n_shuffles + 1",
)
luck.wrong(
    "Every round scores the same shuffle. Shuffle inside the loop.",
    "    hits = 0",
    "    hits, once = 0, rng.permutation(y)",
    "shuffled = rng.permutation(y)",
    "shuffled = once",
)
luck.wrong(
    "rng.shuffle returns None. For a shuffled copy, use rng.permutation.",
    "rng.permutation(y)",
    "rng.shuffle(y.copy())",
)
luck.wrong(
    "You shuffle one time too few, or return before the loop has ended.",
    "range(n_shuffles)",
    "range(n_shuffles - 1)",
)
luck.wrong(
    "A p-value cannot be above 1. Put brackets around n_shuffles + 1: Python divides before it "
    "adds.",
    "(n_shuffles + 1)",
    "n_shuffles + 1",
)
luck.wrong(
    "Only the 1 is being divided. Put brackets around hits + 1.",
    "(hits + 1)",
    "hits + 1",
)
luck.wrong(
    "Rounding can make two equal gains differ in their last digit. Compare with real - 1e-9.",
    "real - 1e-9",
    "real",
)
luck.wrong(
    "At most one hit is ever counted. Is the count started before the loop, and each shuffle "
    "tested inside it, with += for a hit?",
    "hits += 1",
    "hits = 1",
)
luck.right(
    "orders the labels by random numbers", "rng.permutation(y)", "y[np.argsort(rng.random(len(y)))]"
)


# Task 3


@assignment.task(
    hint="For each node, print the tree that `visit` returns beside the cost that it returns. "
    "Do they belong together?",
    old_starters=["dc649a75a9f1"],
)
def prune_with_penalty(rng):
    weak = ([3, 0], [2, 1])
    yield case(tree=tree_of(([3, 0], [0, 2])), penalty=2)
    yield case(tree=tree_of((weak, [0, 3])), penalty=2)
    yield case(tree=tree_of((weak, [0, 2])), penalty=2)
    yield case(tree=tree_of((([4, 0], [0, 4]), [4, 0])), penalty=1)
    for n_leaves in (4, 5, 6, 7):
        tree = tree_of(random_shape(rng, n_leaves, 2 + n_leaves % 2))
        yield case(tree=tree, penalty=rng.choice([0.5, 1, 2, 3]))
    yield case(tree=tree_of((weak, [0, 9])), penalty=1)
    yield case(tree=tree_of(([0, 9], weak)), penalty=1)
    yield case(tree=tree_of(([3, 0], [0, 3])), penalty=2)
    yield case(tree=tree_of((([3, 0], [0, 3]), [1, 0])), penalty=2)
    yield case(tree=tree_of((([9, 0], [0, 9]), ([9, 0], [0, 9]))), penalty=7)


prune_with_penalty.trait(
    "the tree has more than one question", lambda case: count_leaves(case.tree) > 2
)
REPAIR = "as_leaf(node), alone\n        return"
prune_with_penalty.wrong(
    "A tie goes to the smaller tree, so the comparison needs <=. Look at the costs that "
    "`visit` returns.",
    "alone <= below",
    "alone < below",
    REPAIR,
    "as_leaf(node), below\n        return",
)
prune_with_penalty.wrong(
    "A node that keeps its split reports what it would cost as a leaf. It should report what "
    "its children cost.",
    "right=right), below",
    "right=right), alone",
)
prune_with_penalty.wrong(
    "A node that has just been pruned is a leaf like any other, and pays the penalty too.",
    REPAIR,
    "as_leaf(node), leaf_errors(node)\n        return",
)
prune_with_penalty.wrong(
    "A tie goes to the smaller tree: prune when the leaf costs no more than the split.",
    "alone <= below",
    "alone < below",
)
prune_with_penalty.wrong(
    "The penalty is for leaves only, and the children's costs already include it.",
    "left_cost + right_cost",
    "left_cost + right_cost + penalty",
)
prune_with_penalty.wrong(
    "Every leaf pays the penalty, the ones that were always leaves included.",
    "node), alone\n        left,",
    "node), alone - penalty\n        left,",
)
prune_with_penalty.wrong(
    "You prune when the leaf costs more. Keep whichever is cheaper.",
    "alone <= below",
    "alone >= below",
)
prune_with_penalty.wrong(
    "A node that keeps its split must get the pruned children, not the ones that it had.",
    "dict(node, left=left, right=right)",
    "node",
)
prune_with_penalty.wrong(
    "A split costs exactly what its two children cost. Taking a penalty off makes it look too "
    "cheap.",
    "left_cost + right_cost",
    "left_cost + right_cost - penalty",
    REPAIR,
    "as_leaf(node), below\n        return",
)
prune_with_penalty.right(
    "asks what was kept", REPAIR, "as_leaf(node), min(alone, below)\n        return"
)


# Task 4


def pruned_and_original(work, case):
    before = repr(case.tree)
    pruned = work.prune_with_prices(case.tree, case.X, case.y, case.prices)
    return {"the pruned tree": pruned, "the given tree is unchanged": repr(case.tree) == before}


@assignment.task(
    probe=pruned_and_original,
    hint="At the node that differs, print its label, the held-out rows that reach it, and its "
    "cost as a leaf and as a subtree.",
)
def prune_with_prices(rng):
    def held_out(shape, x, y, prices):
        X = np.array(x, float)[:, None]
        return case(tree=tree_of(shape), X=X, y=np.array(y), prices=np.array(prices))

    stump = ([4, 1], [1, 3])
    yield held_out(stump, [0], [0], [1, 1])
    yield held_out(stump, [0], [1], [1, 1])
    yield held_out(stump, [0, 1], [0, 1], [1, 1])
    yield held_out(stump, [0, 1], [1, 1], [1, 1])
    yield held_out(stump, [0, 1], [0, 1], [1, 5])
    yield held_out(stump, [1, 1], [0, 1], [2, 1])
    yield held_out(stump, [1, 1, 1], [0, 1, 1], [2, 1])
    yield held_out((([4, 0], [0, 1]), [1, 3]), [1, 1, 2], [0, 0, 1], [1, 1])
    yield held_out((([4, 0], [0, 1]), [1, 3]), [2], [1], [1, 1])
    for n_leaves in (4, 5, 6):
        tree = tree_of(random_shape(rng, n_leaves, 3), n_features=2)
        X = rng.integers(n_leaves, size=(20, 2)).astype(float)
        y = np.where(rng.random(20) < 0.6, solution.predict(tree, X), rng.integers(3, size=20))
        yield case(tree=tree, X=X, y=y, prices=rng.integers(1, 4, 3))
    yield held_out(([2, 2], [0, 3]), [0, 1], [0, 1], [1, 1])
    yield held_out((([4, 0], [0, 1]), [1, 3]), [0, 1, 1, 1, 2], [0, 0, 0, 0, 1], [1, 1])
    yield held_out((([4, 0], [0, 1]), [0, 2]), [1, 2, 2], [1, 0, 0], [1, 1])
    yield held_out((([1, 0], [0, 4]), [9, 0]), [0, 1], [0, 1], [1, 1])
    yield held_out(([0, 3], ([4, 0], [0, 1])), [0, 2, 2], [1, 0, 0], [1, 1])
    yield held_out(([6, 2], [9, 0]), [0], [1], [1, 4])
    yield held_out((([4, 0], [0, 3]), [0, 9]), [0, 0, 1, 1, 1], [1, 0, 0, 1, 1], [1, 1])


prune_with_prices.trait(
    "the tree has more than one question", lambda case: count_leaves(case.tree) > 2
)
prune_with_prices.trait("the prices are not all equal", lambda case: len(set(case.prices)) > 1)
prune_with_prices.wrong(
    "A split must do strictly better than a leaf to stay. Ties are pruned, and so are "
    "nodes that no row reaches.",
    "alone <=",
    "alone <",
)
prune_with_prices.wrong(
    "A leaf's label comes from the training totals. The held-out rows only judge it.",
    'prices * node["totals"]',
    "prices * np.bincount(y, minlength=len(prices))",
)
prune_with_prices.wrong(
    "Prices change the label too: a leaf may predict a minority class if that class is "
    "dear to miss.",
    'prices * node["totals"]',
    'node["totals"]',
)
prune_with_prices.wrong(
    "You are counting the held-out mistakes. Add up their prices.",
    "prices[missed].sum()",
    "len(missed)",
)
prune_with_prices.wrong(
    "A mistake is priced by the row's true class, not by the class that was predicted.",
    "prices[missed].sum()",
    "prices[label] * len(missed)",
)
prune_with_prices.wrong(
    "Compare a node with its subtree as it is after pruning. Settle the children first, and "
    "let a pruned child report its cost as a leaf.",
    "if alone <= below:",
    "if alone <= prices[y[y != predict(node, X, prices)]].sum():",
)
prune_with_prices.wrong(
    "The caller's tree has been changed. Build new dictionaries: a shallow copy still shares "
    "its children.",
    "return dict(node, left=left, right=right),",
    "node.update(left=left, right=right)\n        return node,",
)
prune_with_prices.wrong(
    "A held-out row that lies exactly on a threshold goes left.",
    '<= node["threshold"]',
    '< node["threshold"]',
)
prune_with_prices.wrong(
    "You prune the caller's own tree. Build new dictionaries, or work on copy.deepcopy(tree).",
    "        if alone <= below:\n",
    "        if alone <= below:\n"
    "            for name in ('left', 'right', 'feature', 'threshold'):\n"
    "                del node[name]\n",
)
prune_with_prices.wrong(
    "A node that keeps its split must report what its children cost.",
    "right=right), below",
    "right=right), alone",
)
prune_with_prices.wrong(
    "A node that keeps its split must get the pruned children, not the ones that it had.",
    "dict(node, left=left, right=right)",
    "node",
)
prune_with_prices.wrong(
    "You prune splits that should stay. Is each child judged only on the held-out rows that "
    "reach it? And is a leaf's label a class, from np.argmax and not np.max?",
    "X[goes_left], y[goes_left]",
    "X, y",
    "X[~goes_left], y[~goes_left]",
    "X, y",
)
prune_with_prices.wrong(
    "The held-out rows go to the wrong children. Left is for values of at most the threshold.",
    '<= node["threshold"]',
    '> node["threshold"]',
)
prune_with_prices.wrong(
    "You keep the dearer choice. Is the comparison the right way round, and do you charge for "
    "the rows that a leaf gets wrong?",
    "alone <= below",
    "alone >= below",
)
prune_with_prices.wrong(
    "The costs come from the held-out rows, not from the training totals.",
    "prices[missed].sum()",
    '(prices * node["totals"]).sum() - (prices * node["totals"]).max()',
)
prune_with_prices.wrong(
    "A leaf predicts the class with the largest price times total, not the smallest.",
    "np.argmax",
    "np.argmin",
)
prune_with_prices.wrong(
    "When two classes tie for a leaf's label, the lower one wins.",
    'np.argmax(prices * node["totals"])',
    'len(prices) - 1 - np.argmax((prices * node["totals"])[::-1])',
)
prune_with_prices.wrong(
    "A node that no held-out row reaches costs nothing either way, so it is pruned.",
    "        if is_leaf(node):",
    "        if len(y) == 0:\n            return node, 0\n        if is_leaf(node):",
)
prune_with_prices.wrong(
    "Return only the pruned tree, without its cost.", "return pruned", "return pruned, cost"
)
prune_with_prices.wrong(
    "Your code ignores the prices, both for the labels and for the mistakes.",
    "    pruned, cost =",
    "    prices = np.ones(len(prices))\n    pruned, cost =",
)
prune_with_prices.wrong(
    'A pruned node keeps "totals" and nothing else. as_leaf makes one.',
    "as_leaf(node), alone\n        return",
    "{k: node[k] for k in ('totals', 'feature', 'threshold')}, alone\n        return",
)
prune_with_prices.wrong(
    "A node can be pruned even if its children are not both leaves.",
    "if alone <= below:",
    "if alone <= below and is_leaf(left) and is_leaf(right):",
)


@prune_with_prices.right("prunes a deep copy in place, and scores it by predicting")
def _(tree, X, y, prices):
    import copy

    def cost(node, rows):
        return sum(prices[k] for k in y[rows & (solution.predict(node, X, prices) != y)])

    def prune(node, rows):
        if "left" in node:
            right = X[:, node["feature"]] > node["threshold"]
            prune(node["left"], rows & ~right)
            prune(node["right"], rows & right)
            if cost(node, rows) >= cost(solution.as_leaf(node), rows):
                for name in ("left", "right", "feature", "threshold"):
                    del node[name]
        return node

    return prune(copy.deepcopy(tree), np.ones(len(y), bool))


# Task 5


@assignment.task(
    seconds=3,
    hint="Suppose that you had this list for both children. Which pairs of their entries make a "
    "tree with k leaves?",
    too_slow="Call fewest_errors once on each child, before the loops, and combine the two "
    "lists. Do not list the pruned trees.",
)
def fewest_errors(rng):
    pair = ([0, 4], ([2, 0], [0, 2]))  # two splits that only pay together
    yield case(tree=tree_of([3, 2, 1]))
    yield case(tree=tree_of(([4, 1], [1, 3])))
    yield case(tree=tree_of((([6, 0], [0, 1]), ([2, 0], [0, 5]))))
    yield case(tree=tree_of((([6, 0], [0, 2]), ([1, 0], [0, 5]))))
    yield case(tree=tree_of((([6, 0], [0, 1]), pair)))
    yield case(tree=tree_of(random_shape(rng, 7, 3)))
    yield case(tree=tree_of(random_shape(rng, 64, 2, balanced=True)))


fewest_errors.trait("the tree has more than one question", lambda case: count_leaves(case.tree) > 2)
fewest_errors.trait("there are more than two classes", lambda case: len(case.tree["totals"]) > 2)
fewest_errors.wrong(
    "Several ways of sharing the leaves give the same size. Keep the best of them, not the last.",
    "min(best[size - 1], errors)",
    "errors",
)
fewest_errors.wrong(
    "Mind the positions: entry 0 is for one leaf, so entries i and j of the children make a "
    "tree with i + j + 2 leaves.",
    "size = n_left + n_right",
    "size = n_left + n_right - 1",
)
fewest_errors.wrong(
    "A leaf gets wrong every class but its largest. With three classes, that is more than "
    "the smallest total.",
    "return [leaf_errors(tree)]",
    'return [min(tree["totals"])]',
)
fewest_errors.wrong(
    "Entry 0 is the node as a single leaf. No way of sharing gives that, so set it yourself.",
    "best[0] = leaf_errors(tree)",
    "pass",
)
fewest_errors.wrong(
    "The list starts at 0, which no real count can beat. Start it at np.inf.", "[np.inf]", "[0]"
)
fewest_errors.wrong(
    "Keep the fewest errors for each size, not the most.", "[np.inf]", "[0]", "min(best", "max(best"
)
fewest_errors.wrong(
    "You keep the first way of sharing that gives each size. Keep the best.",
    "min(best[size - 1], errors)",
    "errors if best[size - 1] == np.inf else best[size - 1]",
)
fewest_errors.wrong(
    "The largest sizes are never tried. Each child may use all of its leaves.",
    "len(left) + 1)",
    "len(left))",
    "len(right) + 1)",
    "len(right))",
)
fewest_errors.wrong(
    "A tree's errors are those of its left side plus those of its right.",
    "left[n_left - 1] + right[n_right - 1]",
    "min(left[n_left - 1], right[n_right - 1])",
)
fewest_errors.wrong(
    "The two children need not have the same number of leaves. Try every pair of sizes.",
    "range(1, len(right) + 1)",
    "[min(n_left, len(right))]",
)
fewest_errors.wrong(
    "A leaf must return a list of one entry, not a bare number.",
    "return [leaf_errors(tree)]",
    "return leaf_errors(tree)",
)
fewest_errors.wrong(
    "Only the right child's largest size is ever used. Is the best of each size updated inside "
    "both loops?",
    "            best[size - 1] =",
    "        best[size - 1] =",
)


@fewest_errors.wrong(
    "Adding the most useful split each time can miss the best tree: it need not contain "
    "the best one of the size before. Try every way of sharing the leaves between the "
    "children."
)
def _(tree):
    def added(node):
        below = solution.leaf_errors(node["left"]) + solution.leaf_errors(node["right"])
        return below - solution.leaf_errors(node)

    errors, ends = [solution.leaf_errors(tree)], [tree]
    while ends := sorted((node for node in ends if "left" in node), key=added):
        errors.append(errors[-1] + added(ends[0]))
        ends = [*ends[1:], ends[0]["left"], ends[0]["right"]]
    return errors


@fewest_errors.right("reads the diagonals of a table of sums")
def _(tree):
    if "left" not in tree:
        return np.array([solution.leaf_errors(tree)], float)
    left, right = solution.fewest_errors(tree["left"]), solution.fewest_errors(tree["right"])
    sums = np.add.outer(left[::-1], right)
    shared = [sums.diagonal(k).min() for k in range(1 - len(left), len(right))]
    return np.array([solution.leaf_errors(tree), *shared])


# Task 6


@assignment.task(
    hint="From the current winner, find the price at which each smaller size would cost the "
    "same. Which comes first?"
)
def price_list(rng):
    for errors in ([3], [5, 2], [5, 5], [5, 1, 1], [4, 2, 0], [5, 4, 0], [9, 5, 2, 2, 0]):
        yield case(errors=(np.array(errors) + rng.integers(4)).tolist())
    for size in range(4, 14):
        saved = rng.integers(0, 3 + 2 * np.arange(size))
        yield case(errors=np.cumsum(saved)[::-1].tolist())


price_list.trait(
    "some size between the winners never wins",
    lambda case: len(solution.price_list(case.errors)) <= np.argmin(case.errors),
)
price_list.trait(
    "the largest tree is no better than the one before it",
    lambda case: case.errors[-2:-1] == case.errors[-1:],
)
price_list.wrong(
    "At a price of 0 the winner is the smallest tree with the fewest errors, which need "
    "not be the full tree.",
    "np.argmin(errors) + 1",
    "len(errors)",
)
price_list.wrong(
    "When several sizes break even at the same price, the smallest wins and the others never do.",
    "np.argmin(prices) + 1",
    "len(prices) - np.argmin(prices[::-1])",
)
price_list.wrong(
    "The next winner may have several leaves fewer. Compare the current one with every "
    "smaller size.",
    "np.argmin(prices) + 1",
    "size - 1",
    "min(prices),",
    "prices[-1],",
)
price_list.wrong(
    "A price is per leaf: divide the extra errors by the number of leaves saved.",
    " / (size - smaller)",
    "",
)
price_list.wrong(
    "Those are positions in the list. Position 0 is the tree with 1 leaf.",
    "return path",
    "return [(alpha, k - 1) for alpha, k in path]",
)
price_list.wrong("The list starts with the winner at a price of 0.", "[(0.0, size)]", "[]")
price_list.wrong(
    "The next winner is the first to catch up, at the lowest price, not the highest.",
    "np.argmin(prices)",
    "np.argmax(prices)",
    "min(prices),",
    "max(prices),",
)
price_list.wrong(
    "A price need not be a whole number. Use / and not //.", "extra_errors /", "extra_errors //"
)
price_list.wrong(
    "Each price belongs with the size that starts to win there, not with the one that stops.",
    "        size = np.argmin(prices) + 1\n        path.append((min(prices), size))",
    "        path.append((min(prices), size))\n        size = np.argmin(prices) + 1",
)
price_list.wrong(
    "The last winner, the single leaf, is missing. Carry on until the size is 1.",
    "return path",
    "return path[:-1]",
)
price_list.wrong(
    "Divide by the number of leaves saved, not by a tree's own size.", "(size - smaller)", "smaller"
)
price_list.wrong(
    "The sizes are right, but a price is not the one at which its size catches up. Record the "
    "lowest price, not the last that you worked out.",
    "min(prices), size",
    "prices[-1], size",
)


@price_list.right("pulls a string tight, from the smallest tree up")
def _(errors):
    def slope(small, large):
        return (errors[small - 1] - errors[large - 1]) / (large - small)

    hull = [1]
    for size in range(2, errors.index(min(errors)) + 2):
        while len(hull) > 1 and slope(*hull[-2:]) <= slope(hull[-1], size):
            hull.pop()
        hull.append(size)
    return [[slope(k, hull[i + 1]) if k < hull[-1] else 0, k] for i, k in enumerate(hull)][::-1]


@price_list.wrong(
    "Trying prices one by one finds each change a little late. Work out the exact price at "
    "which each smaller size catches up."
)
def _(errors):
    path = {}
    for alpha in range(max(errors) + 1):
        path.setdefault(np.argmin(errors + alpha * np.arange(len(errors))) + 1, alpha)
    return [(alpha, size) for size, alpha in path.items()]


# Task 7


@assignment.task(
    hint="Print the row means, the best row's standard error and the bar that they set."
)
def good_enough(rng):
    def trees(sizes, percentages):
        return case(
            sizes=np.array(sizes) + rng.integers(5), fold_errors=np.array(percentages) / 100
        )

    yield trees([8, 3], [[10, 10], [11, 11]])
    yield trees([8, 3], [[10, 14], [13.5, 14]])
    yield trees([3, 8], [[13, 13], [10, 14]])
    yield trees([8, 3], [[10, 14], [14, 15]])
    yield trees([8, 3], [[10, 11], [5, 25]])
    yield trees([8, 3, 5], [[10, 14], [12, 13], [12, 14]])
    yield trees([9, 2], [[10, 14] * 5, [13] * 10])
    # Rivals on a staircase around the bar, so that the answer tells how wide the margin was.
    steps = np.array([0, 0.1, 0.3, 0.55, 0.75, 0.85, 0.97, 1.03, 1.2, 1.5, 1.9, 2.3, 3, 6])
    for n_folds in (2, 3, 4, 5, 9):
        row = 20 + rng.permutation(n_folds) ** 2 / n_folds
        means = row.mean() + steps * row.std(ddof=1) / np.sqrt(n_folds)
        errors = np.vstack([row, means[1:, None] + np.linspace(-0.1, 0.1, n_folds)]).round(3)
        order = rng.permutation(len(steps))
        yield trees((40 - 2 * np.arange(len(steps)))[order], errors[order])


good_enough.wrong(
    "That margin is the standard deviation of one fold. The mean of F folds is steadier than that.",
    " / np.sqrt(n_folds)",
    "",
)
good_enough.wrong(
    "NumPy's std divides by F unless you tell it otherwise. Look up ddof.", ", ddof=1", ""
)
good_enough.wrong(
    "There is one margin for all the trees: the standard error of the best.",
    "np.std(fold_errors[best],",
    "np.std(fold_errors, axis=1,",
)
good_enough.wrong(
    "The sizes come in no particular order. Of those under the bar, take the smallest, "
    "wherever it stands.",
    ".min()",
    "[-1]",
)
good_enough.wrong(
    "The best tree is always good enough, even when its standard error is 0: the bar "
    "itself counts.",
    "means <=",
    "means <",
)
good_enough.wrong(
    "F is the number of folds, which is the number of columns. You divide by the root of the "
    "number of sizes.",
    "shape[1]",
    "shape[0]",
)
good_enough.wrong(
    "Divide the standard deviation by the square root of F, not by F.",
    "np.sqrt(n_folds)",
    "n_folds",
)
good_enough.wrong(
    "The F - 1 belongs inside the standard deviation. After that, divide by the root of F itself.",
    "np.sqrt(n_folds)",
    "np.sqrt(n_folds - 1)",
)
good_enough.wrong(
    "You return the best tree itself. Add its standard error (from np.std, not np.var) to "
    "make the bar, and take the smallest size under it, not the largest.",
    " + standard_error",
    "",
)
good_enough.wrong(
    "The bar lies above the best mean: add the standard error.",
    "+ standard_error",
    "- standard_error",
)
good_enough.wrong(
    "You take the first size that is good enough, but they come in no order. Take the smallest.",
    ".min()",
    "[0]",
)
good_enough.wrong(
    "Return the size itself, not its position in the array.",
    "sizes[means <= bar].min()",
    "list(sizes).index(sizes[means <= bar].min())",
)
good_enough.wrong("A tree's errors are a row, so its mean is along axis 1.", "axis=1", "axis=0")
good_enough.wrong(
    "The best tree has the lowest mean error, not the highest.", "np.argmin", "np.argmax"
)
good_enough.wrong(
    "The standard deviation is that of the best tree's folds, not of the trees' means.",
    "fold_errors[best]",
    "means",
)
good_enough.wrong(
    "The standard deviation is that of the best tree's row alone, not of the whole table.",
    "fold_errors[best]",
    "fold_errors",
)
good_enough.wrong(
    "That is the position of the first tree that is good enough. Look those trees up in "
    "`sizes`, and return the smallest size.",
    "sizes[means <= bar].min()",
    "np.flatnonzero(means <= bar).min()",
)
good_enough.right(
    "sorts the survivors", "sizes[means <= bar].min()", "int(sorted(sizes[means - bar <= 0])[0])"
)
