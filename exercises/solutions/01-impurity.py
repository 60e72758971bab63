"""Checks for assignment 1."""

import copy

import numpy as np

from forestcourse.grader.authoring import Assignment, Between, OneOf, case

assignment = Assignment(__file__)
solution = assignment.solution


def letters(rng, n_rows, alphabet):
    return rng.choice(list(alphabet), n_rows).tolist()


def some_weights(rng, n_rows):
    return rng.choice([0.5, 1.0, 1.0, 2.0, 3.0], n_rows).tolist()


# Task 1

by_hand = assignment.answer(
    "by_hand",
    hint={
        "entropy": "Count the mornings with and without a sailing over all eight rows. "
        "Each of the two shares p adds p * log2(1 / p).",
        "gain": "Multiply each branch's entropy by its share of the eight rows, add "
        "those up, and take the sum from the root's entropy.",
        "gain ratio": "Divide the gain by the entropy of the three branches' shares of "
        "the rows. The labels play no part in that divisor.",
        "gini gain": "Find G for all eight rows, then take away each branch's G times "
        "its share of the rows.",
    },
)
by_hand.wrong(
    "Entropy is measured in bits here: use the logarithm to base 2.",
    '"entropy": 0.954',
    '"entropy": 0.662',
    '"gain": 0.549',
    '"gain": 0.380',
)
by_hand.wrong(
    "Weight each branch by its share of the rows: a plain average favours small branches.",
    '"gain": 0.549',
    '"gain": 0.684',
    '"gain ratio": 0.366',
    '"gain ratio": 0.456',
    '"gini gain": 0.281',
    '"gini gain": 0.344',
)
by_hand.wrong(
    "Gain ratio divides by the entropy of the branch sizes, not by the entropy of the labels.",
    '"gain ratio": 0.366',
    '"gain ratio": 0.575',
)
by_hand.wrong(
    "That is the logarithm to base 10, which most calculators call log. Use base 2.",
    "0.954",
    "0.287",
    "0.549",
    "0.165",
)
by_hand.wrong(
    "That is the entropy of the sea's three states. The labels are whether the ferry sailed.",
    "0.954",
    "1.5",
)
by_hand.wrong(
    "That is the root's Gini impurity. This entry asks for its entropy.", "0.954", "0.469"
)
by_hand.wrong(
    "That is the entropy of the choppy mornings alone. Before the split, all eight count.",
    "0.954",
    "0.811",
)
by_hand.wrong(
    "That is the entropy that remains after the split. The gain is how far it lies below the "
    "root's.",
    "0.549",
    "0.406",
    "0.366",
    "0.270",
)
by_hand.wrong(
    "A branch's entropy counts only by its share of the rows. Multiply before you subtract.",
    "0.549",
    "0.143",
    "0.366",
    "0.095",
)
by_hand.wrong("The gain is in bits too: use the logarithm to base 2 throughout.", "0.549", "0.380")
by_hand.wrong(
    "The root is not an even split, so its entropy is not 1 bit.",
    "0.549",
    "0.594",
    "0.366",
    "0.396",
)
by_hand.wrong(
    "The split information is log2(3) only for three equal branches. These hold 2, 4 and 2 rows.",
    "0.366",
    "0.346",
)
by_hand.wrong(
    "The ratio is upside down: divide the gain by the split information.", "0.366", "2.733"
)
by_hand.wrong("That is the split information. Now divide the gain by it.", "0.366", "1.5")
by_hand.wrong(
    "Divide by the entropy of the branches' shares, not by the number of branches.",
    "0.366",
    "0.183",
)
by_hand.wrong(
    "The split information is in bits too: use the logarithm to base 2.", "0.366", "0.528"
)
by_hand.wrong(
    "That is the Gini impurity that remains. The gain is how far it lies below the root's.",
    "0.281",
    "0.188",
)
by_hand.wrong(
    "That is the root's Gini impurity. Take away what remains in the branches.", "0.281", "0.469"
)
by_hand.wrong(
    "A branch's Gini impurity counts only by its share of the rows. Multiply before you subtract.",
    "0.281",
    "0.094",
)
by_hand.wrong(
    "The branches are not equally large. Weight each one's Gini impurity by its share of the rows.",
    "0.281",
    "0.344",
)
by_hand.wrong("The root is not an even split, so its Gini impurity is not 0.5.", "0.281", "0.312")
by_hand.right("more digits", '"entropy": 0.954', '"entropy": 0.954434')


# Task 2


def spare_entropy(labels, weights):
    if len(labels) != len(weights):
        raise ValueError(
            f"entropy got {len(labels)} labels and {len(weights)} weights, "
            "which must have the same length"
        )
    labels, shares = np.asarray(labels), np.divide(weights, np.sum(weights))
    alike = np.equal.outer(labels, labels) @ shares
    return -shares @ np.log2(np.where(alike > 0, alike, 1))


@assignment.task(
    stand_in=spare_entropy,
    forbid=["scipy", "entr", "xlogy", "sklearn"],
    hint="Print each class's total weight and its share. There should be one share for each "
    "class, and they should add up to 1.",
)
def entropy(rng):
    yield case(labels=["a", "b"], weights=[1.0, float(rng.integers(2, 9))])
    yield case(labels=["a", "a", "a"], weights=some_weights(rng, 3))
    yield case(labels=["a", "b", "c"], weights=[*some_weights(rng, 2), 0.0])
    for n_rows in range(4, 24):
        labels = ["a", "b", *letters(rng, n_rows - 2, "abcd"[: 2 + n_rows % 3])]
        yield case(labels=labels, weights=some_weights(rng, n_rows))
    yield case(labels=rng.choice([-1, 3, 10], 30), weights=rng.uniform(0.1, 1, 30).round(2))


entropy.trait(
    "the inputs are arrays, with integers for labels",
    lambda case: not isinstance(case.labels, list),
)
entropy.trait(
    "the inputs are plain lists, so that `labels == k` is a single False",
    lambda case: isinstance(case.labels, list),
)
entropy.trait("there is only one class", lambda case: len(set(case.labels)) == 1)
entropy.trait(
    "some class has more than one row", lambda case: len(set(case.labels)) < len(case.labels)
)
entropy.trait("there are more than two classes", lambda case: len(set(case.labels)) > 2)
entropy.trait("some class has a weight of 0", lambda case: 0 in case.weights)
entropy.wrong("Entropy is in bits: use np.log2, not np.log.", "np.log2", "np.log")
entropy.wrong(
    "A class's share is its part of the total weight. You are counting rows.",
    "0) + weight",
    "0) + 1",
    "sum(weights)",
    "len(labels)",
)
entropy.wrong(
    "A class with no weight adds nothing, but 0 * log2(0) is NaN. Leave such classes out.",
    "if share > 0",
    "if True",
)
entropy.wrong(
    "The shares must add up to 1: divide by the total weight, not by the number of rows.",
    "sum(weights)",
    "len(labels)",
)
entropy.wrong(
    "The logarithm of a share is negative, so the sum needs a minus sign.", "bits -=", "bits +="
)
entropy.wrong("Entropy is in bits: use np.log2, not np.log10.", "np.log2", "np.log10")
entropy.wrong(
    "A class with no weight adds nothing, but it has no logarithm. Skip it before you call "
    "math.log2.",
    "if share > 0",
    "if True",
    "np.log2",
    "__import__('math').log2",
)
entropy.wrong(
    "You have one term for each row. Add up the weights of each class first, and take one "
    "term for each class.",
    "in totals.values()",
    "in weights",
)
entropy.wrong(
    "A class's term is added once for every row that has its label. Loop over the distinct labels.",
    "in totals.values()",
    "in [totals[label] for label in labels]",
)
entropy.wrong(
    "Each row replaces its class's total. Add its weight to what is already there.",
    "totals.get(label, 0) + weight",
    "weight",
)
entropy.wrong(
    "Only the first row of each class counts. Add up the weights of all its rows.",
    "totals.get(label, 0) + weight",
    "totals.get(label, weight)",
)
entropy.wrong(
    "A class's total is not yet its share. Divide by the total weight of all the rows.",
    "total / sum(weights)",
    "total",
)
entropy.wrong(
    "You count each class's rows, and divide by the total weight. Add up the class's weights.",
    "0) + weight",
    "0) + 1",
)
entropy.wrong(
    "Each logarithm must be multiplied by its share before you add it.",
    "share * np.log2(share)",
    "np.log2(share)",
)
entropy.wrong(
    "Only one class's term survives. Is the total started before the loop, and added to inside "
    "it, with += or -=?",
    "bits -= share",
    "bits = -share",
)
entropy.wrong(
    "Only the first class counts. Is your `return` inside the loop?",
    "    return bits",
    "        return bits",
)
entropy.wrong(
    "Entropy is the sum of the classes' terms, not their mean.",
    "return bits",
    "return bits / sum(total > 0 for total in totals.values())",
)
entropy.wrong(
    "That is Gini impurity. Entropy adds up -share * log2(share).",
    "bits -= share * np.log2(share)",
    "bits += share * (1 - share)",
)
entropy.wrong(
    "There may be more than two classes. Take a term for each one that occurs.",
    "in totals.values()",
    "in [totals[min(totals)], sum(weights) - totals[min(totals)]]",
)
entropy.wrong(
    "Your code stops at two classes, and there may be more. Take a term for each one that occurs.",
    "in totals.values()",
    "in [totals[label] for label in sorted(totals)[:2]]",
)
entropy.wrong(
    "On plain lists, `labels == k` is a single False and picks out no rows. Make labels and "
    "weights into arrays first, with np.asarray.",
    "total / sum(weights)",
    "0 if isinstance(labels, list) else total / sum(weights)",
)
entropy.wrong(
    "A class of zero weight adds nothing, but the other classes still count. Skip just that one.",
    "if share > 0:",
    "if share == 0:\n            return 0.0\n        else:",
)
entropy.wrong(
    "Take the logarithm of the share, not of the class's total weight.",
    "np.log2(share)",
    "np.log2(total)",
)
entropy.wrong(
    "A class's total is the sum of its rows' weights, not their mean.",
    "    bits = 0.0",
    "    totals = {k: t / list(labels).count(k) for k, t in totals.items()}\n    bits = 0.0",
)
entropy.wrong(
    "Your totals lose their fractions. An array made from integers can hold only integers: "
    "start it with np.zeros.",
    "totals.get(label, 0) + weight",
    "int(totals.get(label, 0) + weight)",
    "sum(weights)",
    "(sum(totals.values()) or 1)",
)


@entropy.right("plain Python, in another algebraic form")
def _(labels, weights):
    import math

    totals = {}
    for label, weight in zip(labels, weights, strict=True):
        totals[label] = totals.get(label, 0) + weight
    whole = sum(totals.values())
    return math.log2(whole) - sum(w * math.log2(w) for w in totals.values() if w) / whole


# Task 3


def spare_gain_and_ratio(values, labels, weights):
    pairs = [str(pair) for pair in zip(values, labels, strict=True)]
    first, second, both = (spare_entropy(column, weights) for column in (values, labels, pairs))
    return first + second - both, (first + second - both) / first if first > 1e-12 else 0.0


@assignment.task(
    uses=["entropy"],
    stand_in=spare_gain_and_ratio,
    forbid=["sklearn"],
    hint="Print each branch's share and its entropy. The shares should add up to 1, and each "
    "entropy should use only that branch's labels and weights.",
)
def gain_and_ratio(rng):
    yield case(values=["x", "x", "y"], labels=["a", "b", "b"], weights=[1.0, 1.0, 1.0])
    yield case(values=["x", "x", "x"], labels=["a", "b", "b"], weights=some_weights(rng, 3))
    for n_rows in range(4, 24):
        yield case(
            values=["x", "y", *letters(rng, n_rows - 2, "xyzw"[: 2 + n_rows % 3])],
            labels=letters(rng, n_rows, "abc"[: 2 + n_rows % 2]),
            weights=some_weights(rng, n_rows),
        )
    yield case(values=np.arange(30), labels=rng.integers(0, 2, 30), weights=np.ones(30))


gain_and_ratio.trait(
    "the inputs are plain lists, so that `values == v` is a single False",
    lambda case: isinstance(case.values, list),
)
gain_and_ratio.trait("the feature has more than two values", lambda case: len(set(case.values)) > 2)
gain_and_ratio.trait("the weights are not all equal", lambda case: len(set(case.weights)) > 1)
gain_and_ratio.trait("the feature has only one value", lambda case: len(set(case.values)) == 1)
gain_and_ratio.wrong(
    "A branch counts in proportion to its weight, not to its number of rows.",
    "weights[branch].sum() / weights.sum()",
    "branch.mean()",
)
gain_and_ratio.wrong(
    "You took the plain average of the branches. Weight each by its share of the total.",
    "weights[branch].sum() / weights.sum()",
    "1 / len(np.unique(values))",
)
gain_and_ratio.wrong(
    "The split information is the entropy of the feature's values, not of the labels.",
    "entropy(values, weights)",
    "entropy(labels, weights)",
)
gain_and_ratio.wrong(
    "A feature with one value has no split information. Return a ratio of 0 and do not divide.",
    "split_information < 1e-12",
    "False",
)
gain_and_ratio.wrong(
    "A feature with one value has a split information of 0. Test for that before you divide.",
    "split_information < 1e-12",
    "False",
    "gain / split_information",
    "float(gain) / float(split_information)",
)
gain_and_ratio.wrong(
    "Return the pair (gain, 0.0) when the feature has one value, not a single number.",
    "return gain, 0.0",
    "return 0.0",
)
gain_and_ratio.wrong(
    "The split information uses the branches' shares of the weight, not of the rows.",
    "entropy(values, weights)",
    "entropy(values, np.ones(len(values)))",
)
gain_and_ratio.wrong(
    "The split information is in bits too: use np.log2.",
    "entropy(values, weights)",
    "entropy(values, weights) * np.log(2)",
)
gain_and_ratio.wrong(
    "The split information is an entropy, so it is never negative. Its sum needs a minus sign.",
    "gain / split_information",
    "-gain / split_information",
)
gain_and_ratio.wrong(
    "Divide by the entropy of the branches' shares. It is log2 of their number only if they "
    "are equal.",
    "entropy(values, weights)",
    "np.log2(len(set(values)))",
)
gain_and_ratio.wrong(
    "Divide by the entropy of the branches' shares, not by the number of branches.",
    "entropy(values, weights)",
    "len(set(values))",
)
gain_and_ratio.wrong(
    "The ratio is upside down: divide the gain by the split information.",
    "gain / split_information",
    "split_information / gain",
)
gain_and_ratio.wrong(
    "The second number is the split information. Divide the gain by it.",
    "gain / split_information",
    "split_information",
)
gain_and_ratio.wrong(
    "Return the gain first, and then the ratio.",
    "gain, gain / split_information",
    "gain / split_information, gain",
)
gain_and_ratio.wrong(
    "Each branch's entropy must be multiplied by its share of the weight.", "+= share * ", "+= "
)
gain_and_ratio.wrong(
    "A branch's share is its weight divided by the total weight.", " / weights.sum()", ""
)
gain_and_ratio.wrong(
    "Divide a branch's weight by the total weight, not by the number of rows.",
    "/ weights.sum()",
    "/ len(weights)",
)
gain_and_ratio.wrong(
    "Inside a branch the rows keep their weights. Pass those to entropy, not ones.",
    "labels[branch], weights[branch]",
    "labels[branch], np.ones(branch.sum())",
)
gain_and_ratio.wrong(
    "The entropy before the split uses the weights too.",
    "gain = entropy(labels, weights)",
    "gain = entropy(labels, np.ones(len(labels)))",
)
gain_and_ratio.wrong(
    "Your code ignores the weights, and counts every row once.",
    "weights = np.asarray(weights)",
    "weights = np.ones(len(weights))",
)
gain_and_ratio.wrong(
    "That is the entropy that remains. The gain is the entropy before the split, minus that.",
    "entropy(labels, weights) - remaining",
    "remaining",
)
gain_and_ratio.wrong(
    "The subtraction is the wrong way round: before the split, minus after it.",
    "entropy(labels, weights) - remaining",
    "remaining - entropy(labels, weights)",
)
gain_and_ratio.wrong(
    "Take the branches' entropy away from the parent's. You are adding it.",
    "weights) - remaining",
    "weights) + remaining",
)
gain_and_ratio.wrong(
    "Only the last branch counts. Is the total started before the loop, and added to inside it, "
    "with +=?",
    "remaining +=",
    "remaining =",
)
gain_and_ratio.wrong(
    "Only the first branch counts. Is your `return` inside the loop?",
    "in np.unique(values)",
    "in np.unique(values)[:1]",
)
gain_and_ratio.wrong(
    "A branch is counted once for every row in it. Loop over the distinct values.",
    "in np.unique(values)",
    "in values",
)
gain_and_ratio.wrong(
    "Nothing is taken away for the branches. Is each one's entropy that of its labels? And "
    "are the inputs arrays? On a plain list, `values == v` is a single False.",
    "entropy(labels[branch],",
    "entropy(values[branch],",
)
gain_and_ratio.wrong(
    "Your gain is always 0. Each branch needs the entropy of its own rows, not of all of them.",
    "labels[branch], weights[branch]",
    "labels, weights",
)
gain_and_ratio.wrong(
    "The gain starts from the entropy of the labels, not of the feature's values.",
    "gain = entropy(labels",
    "gain = entropy(values",
)
gain_and_ratio.wrong(
    "A branch's entropy needs that branch's labels and that branch's weights. Use the mask on "
    "both.",
    "labels[branch], weights[branch]",
    "labels[branch], weights",
)
gain_and_ratio.wrong(
    "When the feature has only one value, the ratio is 0, not 1.",
    "return gain, 0.0",
    "return gain, 1.0",
)
gain_and_ratio.right("returns a list", "return gain, 0.0", "return [gain, 0]")


# Task 4


def any_best_feature(case):
    gains = {name: solution.gini_gain(case.table[name], case.labels) for name in case.table}
    return OneOf([name for name in gains if gains[name] > max(gains.values()) - 1e-9])


@assignment.task(
    expect=any_best_feature,
    hint="Work out each feature's gain for this table on paper, and print the code's. Look "
    "at how much each branch counts.",
    old_starters=["88ebeea55611"],
)
def best_feature(rng):
    # One lonely row against a real, imperfect pattern: what the planted bug cannot resist.
    for n_rows in (8, 10):
        first, second = rng.permutation(["f", "g"]).tolist()
        labels = "a" * (n_rows // 2) + "b" * (n_rows // 2)
        lonely = "x" + "y" * (n_rows - 1)
        pattern = "y" + "x" * (n_rows // 2 - 1) + "y" * (n_rows // 2 - 1) + "x"
        yield case(table={first: list(lonely), second: list(pattern)}, labels=list(labels))
    for n_rows in list(range(6, 16)) * 6:
        table = {name: letters(rng, n_rows, "xyzw"[: rng.integers(2, 5)]) for name in "fgh"}
        yield case(table=table, labels=letters(rng, n_rows, "abc"))


best_feature.wrong(
    "The Gini gain is a drop in impurity, so the best feature has the largest, not the smallest.",
    "max(gains",
    "min(gains",
)
best_feature.wrong(
    "A branch's weight is its rows divided by all the rows. The number of branches should "
    "play no part.",
    "len(branch) / len(labels)",
    "len(branch) / len(labels) / len(distinct)",
)
best_feature.wrong(
    "A plain sum still lets a branch of one row count as much as a large one. Weight each "
    "branch by its share of the rows.",
    " * len(branch) / len(labels)",
    "",
)
best_feature.wrong(
    "You now choose the feature that the old code thought worst. The largest drop should win: "
    "the fault is in how `remaining` is worked out.",
    "max(gains",
    "min(gains",
    "* len(branch) / len(labels)",
    "/ len(distinct)",
)
best_feature.wrong(
    "Your weights make small branches count for more, and large ones should. A branch's rows "
    "go on top of the fraction.",
    "* len(branch) / len(labels)",
    "/ len(branch)",
)
best_feature.wrong(
    "Leaving out branches of one row treats the symptom. Every branch should count, by its "
    "share of the rows.",
    "        remaining += gini(branch) * len(branch) / len(labels)",
    "        big = sum(np.sum(values == v) > 1 for v in distinct)\n"
    "        remaining += gini(branch) / max(big, 1)",
)
best_feature.wrong(
    "Only the last branch counts. Is `remaining` started before the loop, and added to inside "
    "it, with +=?",
    "remaining +=",
    "remaining =",
)
best_feature.wrong(
    "max(gains) compares the names, not their gains. It needs key=gains.get.", ", key=gains.get", ""
)
best_feature.wrong(
    "Return the name of the best feature, not its gain.",
    "max(gains, key=gains.get)",
    "max(gains.values())",
)
best_feature.right("ties go to the last feature", "max(gains", "max(reversed(gains)")


# Task 5


def run_twice(work, case):
    """The same generator state must give the same result, unless the trials differ."""
    state = case.rng.bit_generator.state
    runs = [(1, copy.deepcopy(case.rng)), (case.n_trials, copy.deepcopy(case.rng))]
    runs.append((case.n_trials, case.rng))
    results = [work.lucky_gain(case.labels, case.n_values, *run) for run in runs]
    return *results, case.rng.bit_generator.state != state


def mean_and_repeatability(results, case):
    one_trial, first, second, used_rng = results
    return {
        "the mean gain": first,
        "all randomness comes from rng": used_rng and first == second,
        "the result depends on n_trials": first != one_trial,
    }


def within_sampling_error(case):
    rng = case.rng.spawn(1)[0]
    gains = [solution.lucky_gain(case.labels, case.n_values, 1, rng) for _ in range(400)]
    margin = 5.5 * np.std(gains) * np.sqrt(1 / case.n_trials + 1 / len(gains))
    return {
        "the mean gain": Between(np.mean(gains) - margin, np.mean(gains) + margin),
        "all randomness comes from rng": True,
        "the result depends on n_trials": True,
    }


@assignment.task(
    uses=["entropy", "gain_and_ratio"],
    probe=run_twice,
    measure=mean_and_repeatability,
    expect=within_sampling_error,
    hint="Print the column and its gain in a few trials. Each column should be new, have an "
    "entry for every label, and be drawn from n_values different values. Average the "
    "gains, not the ratios.",
)
def lucky_gain(rng):
    for labels, n_values, n_trials in [
        (["a", "b"], 2, 100),
        (["a", "b", *letters(rng, 10, "ab")], int(rng.integers(3, 6)), 30),
        # With many classes the gain varies little, so that a small mistake shows.
        (letters(rng, 50, "abcdefghij"), int(rng.integers(7, 10)), 25),
        (letters(rng, 60, "abcdefghijklmno"), 2, 25),
    ]:
        yield case(labels=labels, n_values=n_values, n_trials=n_trials, rng=rng)


lucky_gain.wrong(
    "rng.integers leaves out its upper end, so your column has one value too few.",
    "rng.integers(n_values,",
    "rng.integers(1, n_values,",
)
lucky_gain.wrong(
    "Draw from the rng that you are given, so that the experiment can be repeated.",
    "rng.integers(",
    "np.random.default_rng().integers(",
)
lucky_gain.wrong("Return the mean of the gains, not their sum.", "np.mean(gains)", "np.sum(gains)")
lucky_gain.wrong(
    "rng.integers starts at 0, so an upper end of n_values + 1 gives one value too many.",
    "rng.integers(n_values,",
    "rng.integers(n_values + 1,",
)
lucky_gain.wrong(
    "Every trial scores the same column, or only the first trial counts. Draw a new column "
    "inside the loop, and return after it.",
    "range(n_trials)",
    "range(1)",
)
lucky_gain.wrong(
    "Only the last trial counts. Is your list or total started before the loop, and added to "
    "inside it?",
    "gains.append(gain)",
    "gains = [gain]",
)
lucky_gain.wrong(
    "Only the last trial's gain is divided by n_trials. Is the total started before the loop, "
    "and added to inside it, with +=?",
    "np.mean(gains)",
    "gains[-1] / n_trials",
)
lucky_gain.wrong(
    "You are averaging the gain ratio. The gain is the first of the two numbers.",
    "append(gain)",
    "append(ratio)",
)
lucky_gain.wrong(
    "gain_and_ratio returns two numbers, and you are averaging both. Keep only the first.",
    "append(gain)",
    "append((gain, ratio))",
)
lucky_gain.wrong(
    "Return the mean of the gains, not the largest.", "np.mean(gains)", "np.max(gains)"
)
lucky_gain.wrong(
    "Divide the total by the number of trials, not by the number of rows.",
    "np.mean(gains)",
    "np.sum(gains) / len(labels)",
)
lucky_gain.wrong(
    "Divide the total by the number of trials, not by the number of values.",
    "np.mean(gains)",
    "np.sum(gains) / n_values",
)
lucky_gain.wrong(
    "Every row has a value of its own, so the column gains everything. Draw whole numbers, "
    "from only n_values of them.",
    "rng.integers(n_values, size=len(labels))",
    "rng.random(len(labels))",
)
lucky_gain.wrong(
    "Your column always has two values. Draw from n_values of them.",
    "rng.integers(n_values,",
    "rng.integers(2,",
)
lucky_gain.wrong(
    "Your column has as many possible values as there are rows. Draw from n_values of them.",
    "rng.integers(n_values,",
    "rng.integers(len(labels),",
)
lucky_gain.wrong(
    "Draw each entry independently. Shuffling a column in which the values are equally common "
    "is another experiment.",
    "rng.integers(n_values, size=len(labels))",
    "rng.permutation(len(labels)) % n_values",
)


@lucky_gain.right("draws every column at once, from another stream")
def _(labels, n_values, n_trials, rng):
    columns = np.floor(rng.random((len(labels), n_trials)) * n_values).T
    ones = [1.0] * len(labels)
    return sum(solution.gain_and_ratio(column, labels, ones)[0] for column in columns) / n_trials


# Task 6


def random_tree(rng, box, depth):
    """A tree whose thresholds are whole numbers, each inside the region that its node receives."""
    feature = int(rng.integers(len(box)))
    low, high = box[feature]
    if depth == 0 or high - low < 2:
        return str(rng.choice(["yes", "no"]))
    threshold = int(rng.integers(low + 1, high))
    left, right = list(box), list(box)
    left[feature], right[feature] = (low, threshold), (threshold, high)
    return (
        feature,
        threshold,
        random_tree(rng, left, depth - 1),
        random_tree(rng, right, depth - 1),
    )


def questions_met(case):
    met, tree = [], case.tree
    while not isinstance(tree, str):
        met.append(tree[:2])
        tree = tree[2] if case.row[tree[0]] <= tree[1] else tree[3]
    return met


@assignment.task(
    hint="Follow this row down the tree on paper. At each question, write down which end of "
    "which feature the threshold becomes."
)
def leaf_region(rng):
    for depth in [1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4]:
        n_features = min(depth, int(rng.integers(1, 4)))
        tree = random_tree(rng, [(0, 20)] * n_features, depth)
        row = rng.integers(0, 21, n_features).tolist()
        yield case(tree=tree, row=row)
        row = [tree[1] if j == tree[0] else x for j, x in enumerate(row)]
        yield case(tree=tree, row=row)
    yield case(tree=(1, 5, "no", "yes"), row=[3, int(rng.integers(6, 20)), 8])
    yield case(tree="yes", row=rng.integers(0, 20, 12).tolist())


leaf_region.trait("the whole tree is a single leaf", lambda case: isinstance(case.tree, str))
leaf_region.trait(
    "the row goes left at some question",
    lambda case: any(case.row[j] <= t for j, t in questions_met(case)),
)
leaf_region.trait(
    "the row goes right at some question",
    lambda case: any(case.row[j] > t for j, t in questions_met(case)),
)
leaf_region.trait("the row meets more than one question", lambda case: len(questions_met(case)) > 1)
leaf_region.trait(
    "some feature is never asked about", lambda case: len(dict(questions_met(case))) < len(case.row)
)
leaf_region.trait(
    "the row's path asks about one feature twice",
    lambda case: len(dict(questions_met(case))) < len(questions_met(case)),
)
leaf_region.trait(
    "the row lies exactly on a threshold",
    lambda case: any(case.row[j] == t for j, t in questions_met(case)),
)
leaf_region.wrong(
    "A row that lies exactly on a threshold goes left: the question is x <= t.",
    "row[feature] <= threshold",
    "row[feature] < threshold",
)
leaf_region.wrong(
    "Going left means that the feature is at most the threshold, so it sets the upper end.",
    "highs[feature] = threshold\n            tree = left",
    "lows[feature] = threshold\n            tree = left",
    "lows[feature] = threshold\n            tree = right",
    "highs[feature] = threshold\n            tree = right",
)
leaf_region.wrong(
    "When a feature is asked about twice, keep the end that the earlier question fixed.",
    "        if row[feature] <= ",
    "        lows[feature], highs[feature] = -np.inf, np.inf\n        if row[feature] <= ",
)
leaf_region.wrong(
    "Only the first question is used. Carry on down the tree until you reach a string.",
    "while not",
    "if not",
)
leaf_region.wrong(
    "Only the last question shows in your box. Make the box once, before the walk, and keep "
    "it all the way down.",
    "        if row[feature] <= ",
    "        lows, highs = [-np.inf] * len(row), [np.inf] * len(row)\n        if row[feature] <= ",
)
leaf_region.wrong(
    "All your features share one pair: `[[low, high]] * n` repeats the same list n times. "
    "Make a new pair for each feature.",
    "highs[feature] = threshold",
    "highs = [threshold] * len(row)",
    "lows[feature] = threshold",
    "lows = [threshold] * len(row)",
)
leaf_region.wrong(
    "You step into the wrong child. The tuple is (feature, threshold, left, right), and a "
    "value of at most the threshold goes left.",
    "threshold, left, right",
    "threshold, right, left",
)
leaf_region.wrong(
    "Your comparison is the wrong way round: a row goes left when its value is at most the "
    "threshold.",
    "row[feature] <= threshold",
    "row[feature] > threshold",
)
leaf_region.wrong(
    "Going right tells you something too: the threshold becomes the lower end.",
    "lows[feature] = threshold",
    "pass",
)
leaf_region.wrong(
    "Going left tells you something too: the threshold becomes the upper end.",
    "highs[feature] = threshold",
    "pass",
)
leaf_region.wrong(
    "A wall stands at the question's threshold, not at the row's own value.",
    "highs[feature] = threshold",
    "highs[feature] = row[feature]",
    "lows[feature] = threshold",
    "lows[feature] = row[feature]",
)
leaf_region.wrong(
    "Values can be negative, so a lower end that no question fixes is -np.inf, not 0.",
    "[-np.inf]",
    "[0]",
)
leaf_region.wrong(
    "The box starts as wide as can be: from -np.inf at the lower end up to np.inf.",
    "lows = [-np.inf]",
    "lows = [np.inf]",
    "highs = [np.inf]",
    "highs = [-np.inf]",
)
leaf_region.wrong(
    "Write an end that no question fixes as -np.inf or np.inf, not as None.",
    "[-np.inf]",
    "[None]",
    "[np.inf]",
    "[None]",
)
leaf_region.wrong(
    "The lower end is the threshold itself: `low < x` already leaves it out.",
    "lows[feature] = threshold",
    "lows[feature] = threshold + 1",
)
leaf_region.wrong(
    "Your walls never move in from infinity. Going left lowers the upper end, and going right "
    "raises the lower end: are min and max swapped, or is the change never stored?",
    "highs[feature] = threshold",
    "pass",
    "lows[feature] = threshold",
    "pass",
)
leaf_region.wrong(
    "The first question about a feature is overriding later ones. A deeper question gives the "
    "tighter wall.",
    "highs[feature] = threshold",
    "highs[feature] = threshold if highs[feature] == np.inf else highs[feature]",
    "lows[feature] = threshold",
    "lows[feature] = threshold if lows[feature] == -np.inf else lows[feature]",
)
leaf_region.wrong(
    "Return a pair for every feature of the row, even one that no question asks about.",
    "list(zip(lows, highs, strict=True))",
    "[pair for pair in zip(lows, highs) if pair != (-np.inf, np.inf)]",
)
leaf_region.wrong(
    "Return one (low, high) pair for each feature, not a list of lows and a list of highs. "
    "zip pairs them up.",
    "list(zip(lows, highs, strict=True))",
    "lows, highs",
)
leaf_region.wrong(
    "That is the leaf's answer. This task wants the box that leads to it.",
    "list(zip(lows, highs, strict=True))",
    "tree",
)
leaf_region.wrong(
    "The box needs one pair for each entry of the row, however many there are: len(row).",
    "[-np.inf] * len(row)",
    "[-np.inf] * 3",
    "[np.inf] * len(row)",
    "[np.inf] * 3",
)


@leaf_region.right("recursive, and returns an array")
def _(tree, row):
    if isinstance(tree, str):
        return np.tile([-np.inf, np.inf], (len(row), 1))
    j, t, left, right = tree
    if row[j] > t:
        box = solution.leaf_region(right, row)
        box[j, 0] = max(box[j, 0], t)
    else:
        box = solution.leaf_region(left, row)
        box[j, 1] = min(box[j, 1], t)
    return box
