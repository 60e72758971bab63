"""Checks for assignment 5."""

import numpy as np

from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)
solution = assignment.solution


# Task 1

by_hand = assignment.answer(
    "by_hand",
    hint={
        "left out": "Start from the chance that one draw misses the row. All five draws "
        "must miss it.",
        "never left out": "Find the chance that one sample holds the row. All three samples "
        "must hold it.",
        "hard": "In a hard vote each tree says yes or no by itself, and the majority wins.",
        "soft": "Average the three probabilities, and compare the mean with a half.",
        "majority wrong": "Add the chance that all three trees are wrong to the chance that "
        "exactly two are.",
    },
)
by_hand.wrong(
    "0.368 is the limit for a very long table. Work it out for five draws from five rows.",
    "0.328",
    "0.368",
    "0.304",
    "0.253",
)
by_hand.wrong(
    "That is the chance of being left out of all three samples. You want the chance of "
    "being in all three.",
    "0.304",
    "0.035",
)
by_hand.wrong(
    "A soft vote averages the probabilities before it decides.", '"soft": "yes"', '"soft": "no"'
)
by_hand.wrong(
    "The majority is wrong when all three trees are, and also when any two are.", "0.216", "0.027"
)
by_hand.wrong(
    "You have the chance that exactly two trees are wrong. One case is still to add.",
    "0.216",
    "0.189",
)
by_hand.wrong(
    "That is the chance that one draw misses the row. All five must.",
    "0.328",
    "0.8",
    "0.304",
    "0.008",
)
by_hand.wrong(
    "A sample has five draws. Three is the number of trees.", "0.328", "0.512", "0.304", "0.116"
)
by_hand.wrong(
    "That uses 0.632, the share for a very long table. Use your own answer for five rows.",
    "0.304",
    "0.253",
)
by_hand.wrong(
    "That is the chance of being in at least one sample. You want all three.", "0.304", "0.965"
)
by_hand.wrong(
    "That is the chance of being in one sample. The row must be in all three.", "0.304", "0.672"
)
by_hand.wrong(
    "In a hard vote each tree has one vote, however sure it is. How many say yes?",
    '"hard": "no"',
    '"hard": "yes"',
)
by_hand.wrong(
    'Write the verdict, "yes" or "no", not the mean probability.', '"soft": "yes"', '"soft": 0.583'
)
by_hand.wrong(
    "Exactly two trees can be wrong in three ways, one for each tree that is right.",
    "0.216",
    "0.09",
)
by_hand.wrong(
    "That is one way for exactly two trees to be wrong. There are three such ways, and all "
    "three trees may be wrong too.",
    "0.216",
    "0.063",
)
by_hand.wrong(
    "That is the chance that at least one tree is wrong. It takes two to spoil the vote.",
    "0.216",
    "0.657",
)
by_hand.right("unrounded", "0.328", "0.8**5", "0.304", "(1 - 0.8**5) ** 3")


# Task 2


def spare_counts(groups, n_bags, rng):
    names, codes = np.unique_inverse(groups)
    return rng.multinomial(len(names), [1 / len(names)] * len(names), n_bags)[:, codes].astype(int)


def counts_and_stream(work, case):
    state = case.rng.bit_generator.state
    counts = work.draw_counts(case.groups, case.n_bags, case.rng)
    return counts, case.rng.bit_generator.state != state


def bag_facts(result, case):
    counts, used_rng = np.array(result[0]), result[1]
    names, first, codes = np.unique(case.groups, return_index=True, return_inverse=True)
    # A fact is judged only if those before it hold, so that a mistake fails just one.
    fits = len(counts) == case.n_bags and counts.shape[1:] == (len(case.groups),)
    drawn = counts[:, first] if fits else None
    together = fits and np.array_equal(counts, drawn[:, codes])
    repeats = together and drawn.max() > 1
    reached = not together or np.all(drawn.max(axis=0) > 0) or len(np.unique(drawn, axis=0)) == 1
    whole = repeats and np.all(drawn.sum(axis=1) == len(names))
    varied = whole and len(np.unique(drawn, axis=0)) > 1
    even = varied and np.all(abs(drawn.mean(axis=0) - 1) < 5.5 / np.sqrt(case.n_bags))
    return {
        "the shape is (n_bags, len(groups))": fits,
        "rows of one group have the same count": together or not fits,
        "every group is in some bag": reached,
        "some bag holds a group twice": repeats or not together,
        "each bag makes as many draws as there are groups": whole or not repeats,
        "the bags differ": varied or not whole,
        "every group is drawn about equally often": even or not varied or not reached,
        "the counts are integers": counts.dtype.kind == "i",
        "draws from rng": used_rng,
    }


@assignment.task(
    probe=counts_and_stream,
    measure=bag_facts,
    stand_in=spare_counts,
    hint="Do it in two steps: how often each group is drawn, then each row's count from its "
    "group's.",
)
def draw_counts(rng):
    yield case(groups=np.array(["bo", "ana", "bo", "cy"]), n_bags=200, rng=rng)
    yield case(groups=rng.permutation(5), n_bags=int(rng.integers(50, 80)), rng=rng)
    yield case(groups=rng.permutation([70] * 8 + [3, -5, 12]), n_bags=200, rng=rng)


DRAW = "rng.choice(names, size=len(names))"
draw_counts.wrong(
    "Rows of one group have different counts. Draw groups, not rows, and give all the rows of "
    "a group its count.",
    "names = np.unique(groups)",
    "names = groups = np.arange(len(groups))",
)
draw_counts.wrong(
    "A bag makes exactly one draw for each distinct group: not one for each row, and not n_bags.",
    "size=len(names)",
    "size=len(groups)",
)
draw_counts.wrong(
    "Drawing from the rows' group names favours the large groups. Draw from the distinct names.",
    "rng.choice(names,",
    "rng.choice(groups,",
)
draw_counts.wrong(
    "No count is ever above 1. Draw with replacement, and count every draw: `counts[drawn] += "
    "1` counts a repeat only once.",
    DRAW,
    "rng.permutation(names)",
)
draw_counts.wrong(
    "Draw from the rng that you are given, so that the bags can be made again.",
    "rng.choice",
    "np.random.choice",
)
draw_counts.wrong(
    "Return a row for each bag, and a column for each row of the data, not for each group.",
    "return counts",
    "return counts[:, np.unique(groups, return_index=True)[1]]",
)
draw_counts.wrong(
    "Counts are whole numbers, but np.zeros makes floats unless you give it a dtype.",
    ", dtype=int",
    "",
)
draw_counts.wrong(
    "Your table has the wrong shape. It needs a row for each bag, and a column for each row "
    "of the data.",
    "return counts",
    "return counts.T",
)
draw_counts.wrong(
    "Every bag is the same. Draw afresh inside the loop, from the rng that you are given.",
    "    for bag in",
    "    drawn = np.append(names[1:], rng.choice(names[1:]))\n    for bag in",
    DRAW,
    "drawn",
)
draw_counts.wrong(
    "One group is never drawn. rng.integers starts at 0 and leaves out its upper end.",
    "rng.choice(names,",
    "rng.choice(names[:-1],",
)
draw_counts.wrong(
    "The counts do not add up to one draw for each group. Does every bag start from zeros, "
    "and make as many draws as there are groups?",
    "counts[bag, groups",
    "counts[bag:, groups",
)
draw_counts.wrong(
    "Your counts only say whether a group was drawn. Count how many times.",
    "return counts",
    "return counts > 0",
)
draw_counts.wrong(
    "A generator that is made afresh for each bag repeats the same draws. Use the rng that "
    "you are given.",
    "rng.choice",
    "np.random.default_rng(0).choice",
)


@draw_counts.right("one multinomial draw, returned as lists")
def _(groups, n_bags, rng):
    names = list(dict.fromkeys(groups))
    bags = rng.multinomial(len(names), [1 / len(names)] * len(names), n_bags)
    return [[bag[names.index(name)] for name in groups] for bag in bags]


# Task 3


@assignment.task(
    hint="Work one column at a time: its main prediction, whether that is wrong, and the share "
    "of votes against it. Then test the identity."
)
def split_error(rng):
    yield case(votes=np.array([[1], [1], [0]]), y=np.array([1]))
    yield case(votes=np.array([[1], [1], [0]]), y=np.array([0]))
    yield case(votes=np.array([[1, 0], [1, 0], [0, 1]]), y=np.array([1, 1]))
    for n_rows in range(3, 11):
        votes = rng.integers(2, size=(rng.choice([3, 5, 7]), n_rows))
        yield case(votes=votes, y=rng.integers(2, size=n_rows))


split_error.trait("there is more than one test row", lambda case: len(case.y) > 1)
split_error.trait(
    "some row is biased", lambda case: solution.split_error(case.votes, case.y)[0] > 0
)
split_error.wrong(
    "Variance is disagreement with the main prediction. The true class plays no part in it.",
    "votes != main",
    "votes != y",
)
split_error.wrong(
    "This variance is a share of the votes, not the np.var of squared error.",
    "(votes != main).mean(axis=0)",
    "votes.var(axis=0)",
)
split_error.wrong(
    "Divide both sums by the number of all test rows, or the three parts will not add up to "
    "the error.",
    "[~biased].sum() / len(y)",
    "[~biased].sum() / max(np.sum(~biased), 1)",
    "[biased].sum() / len(y)",
    "[biased].sum() / max(np.sum(biased), 1)",
)
split_error.wrong(
    "That is the whole error. Bias counts only the rows on which the majority is wrong.",
    "biased.mean()",
    "np.mean(votes != y)",
)
split_error.wrong(
    "You average each sum over its own rows, and the mean of no rows is nan. Divide by the "
    "number of all the test rows.",
    "[~biased].sum() / len(y)",
    "[~biased].mean()",
    "[biased].sum() / len(y)",
    "[biased].mean()",
)
split_error.wrong(
    "Harmful and helpful are swapped. Variance harms the rows whose main prediction is right.",
    "harmful, helpful",
    "helpful, harmful",
)
split_error.wrong(
    "Divide both sums by the number of test rows.",
    "[~biased].sum() / len(y)",
    "[~biased].sum()",
    "[biased].sum() / len(y)",
    "[biased].sum()",
)
split_error.wrong(
    "Divide by the number of test rows. len(votes) is the number of models.",
    "[~biased].sum() / len(y)",
    "[~biased].sum() / len(votes)",
    "[biased].sum() / len(y)",
    "[biased].sum() / len(votes)",
)
split_error.wrong(
    "Bias is the share of the rows that are biased, not their number.",
    "biased.mean()",
    "biased.sum()",
)
split_error.wrong(
    "A row's variance is the share of the models that depart, not their number.",
    "main).mean(axis=0)",
    "main).sum(axis=0)",
)
split_error.wrong(
    "Variance counts the models that depart from the main prediction, not those that agree.",
    "votes != main",
    "votes == main",
)
split_error.wrong(
    "A row is biased when its main prediction is wrong. You have the opposite.",
    "main != y",
    "main == y",
)
split_error.wrong(
    "Each test row is a column of votes, so its vote is taken along axis 0.",
    "votes.mean(axis=0)",
    "votes.mean(axis=1)",
)
split_error.wrong(
    "The main prediction is a class, 0 or 1, not the mean of the votes.", " > 0.5", ""
)
split_error.wrong(
    "Helpful variance is returned as a positive number. The identity subtracts it.",
    "harmful, helpful",
    "harmful, -helpful",
)
split_error.wrong(
    "Harmful variance comes from the unbiased rows only.", "variance[~biased]", "variance"
)


@split_error.right("from each row's error rate")
def _(votes, y):
    rates = np.mean(votes != y, axis=0)
    high = rates > 0.5
    return np.array([high.sum(), rates[~high].sum(), (1 - rates[high]).sum()]) / len(y)


# Task 4


def spare_pool(probas, member_classes, classes):
    spread = [np.equal.outer(known, classes) for known in member_classes]
    return np.hstack(probas) @ np.vstack(spread) / len(probas)


@assignment.task(
    stand_in=spare_pool,
    hint="Take the member that knows the fewest classes. Which columns of `total` should its "
    "numbers reach, and which do they?",
)
def pool(rng):
    def members(classes, n_rows, *known):
        classes = np.array(classes)
        probas = [rng.multinomial(10 - len(k), [1 / len(k)] * len(k), n_rows) + 1 for k in known]
        return case(
            probas=[p / 10 for p in probas],
            member_classes=[classes[k] for k in known],
            classes=classes,
        )

    yield members(["elm", "oak"], 1, [0, 1], [1])
    yield members([0, 1, 2], 1, [0, 1, 2], [0, 2])
    yield members([1, 2, 7], 1, [1, 2], [0, 1, 2])
    yield members([1, 2, 7], 2, [0, 1], [0, 1, 2])
    yield members(["ash", "elm", "oak"], 2, [0, 2], [1, 2], [0, 1])
    yield members([-1, 3, 5, 6], 3, [0, 3], [0, 1, 2, 3], [1, 2, 3], [2])
    yield members([0, 1, 2], 2, [0, 2])


PLACES = "np.searchsorted(classes, known)"
pool.wrong(
    "A label is not a column number: it may be a string, or 7 in a problem with three "
    "classes. Find its position in `classes`.",
    PLACES,
    "known",
)
pool.wrong(
    "A member that missed a class still has an opinion on the others. Do not drop it.",
    f"total[:, {PLACES}] += proba",
    "total += proba if len(known) == len(classes) else 0",
    "len(probas)",
    "total.sum(axis=1, keepdims=True)",
)
pool.wrong(
    "The class that a member missed can be anywhere in the order: first, last or in between.",
    PLACES,
    "np.arange(-len(known), 0)",
)
pool.wrong(
    "A member that never met a class votes 0 for it, and that 0 counts in the mean.",
    "len(probas)",
    "sum(np.isin(classes, known) for known in member_classes)",
)
pool.wrong(
    "The columns that you pick do not fit this member's probabilities. You need one position "
    "for each label in `known`: where it stands within `classes`.",
    PLACES,
    "np.searchsorted(known, classes)",
)
pool.wrong(
    "Only the last member counts. Is the total started before the loop, and added to inside it, "
    "with +=?",
    "] += proba",
    "] = proba",
)
pool.wrong(
    "Divide by the number of members, not by the number of classes.",
    "total / len(probas)",
    "total / len(classes)",
)
pool.wrong(
    "The mask must have an entry for each of `classes`: ask which of them are in `known`.",
    PLACES,
    "np.isin(known, classes)",
)
pool.right("a mask for the columns", PLACES, "np.isin(classes, known)")


# Task 5


@assignment.task(
    hint="For the first entry that differs, list each row's out-of-bag votes so far, and the "
    "verdict that they give."
)
def oob_curve(rng):
    def members(votes, counts, y):
        return case(votes=np.array(votes), counts=np.array(counts), y=np.array(y))

    yield members([[0, 1]], [[1, 1]], [0, 1])
    yield members([[0, 0]], [[2, 0]], [0, 1])
    yield members([[1, 2]], [[2, 0]], [1, 1])
    yield members([[1, 1], [0, 1]], [[0, 2], [0, 2]], [1, 1])
    yield members([[0, 1], [2, 1], [2, 1]], [[0, 2], [0, 2], [0, 2]], [2, 1])
    yield members([[0, 1], [2, 1]], [[0, 2], [0, 2]], [0, 1])
    for n_rows in range(3, 10):
        counts = rng.multinomial(n_rows, [1 / n_rows] * n_rows, n_rows)
        yield members(rng.integers(3, size=counts.shape), counts, rng.integers(3, size=n_rows))
    yield members([[2, 1], [0, 1]], [[0, 2], [0, 2]], [0, 1])
    yield members([[0, 0]], [[2, 0]], [0, 0])
    yield members([[1, 4]], [[2, 0]], [1, 4])


oob_curve.trait(
    "some row has no vote after the first member", lambda case: np.any(case.counts[0] > 0)
)
oob_curve.trait("some class is above 1", lambda case: case.votes.max() > 1)
oob_curve.trait("there is more than one member", lambda case: len(case.votes) > 1)
oob_curve.wrong(
    "A row with no votes yet is being scored as if class 0 had won. Leave it out.",
    "wrong[judged].mean()",
    "wrong.mean()",
)
oob_curve.wrong(
    "Divide by the number of rows that have a verdict, not by all the rows.",
    "wrong[judged].mean()",
    "wrong[judged].sum() / len(y)",
)
oob_curve.wrong(
    "Those are the rows that the member trained on. It may vote only on the others.",
    "row] == 0",
    "row] > 0",
)
oob_curve.wrong(
    "That is each member's own error. Entry b is the error of a vote among members 0 to b.",
    "        for row in",
    "        tally[:] = 0\n        for row in",
)
oob_curve.wrong(
    "The mean of class numbers is not a vote: classes 0 and 2 do not make a 1. Count the "
    "votes for each class.",
    "tally.argmax(axis=1)",
    "np.round(tally @ np.arange(tally.shape[1]) / tally.sum(axis=1))",
)
oob_curve.wrong(
    "That is the accuracy. Return the share of the judged rows that are wrong.", "!= y", "== y"
)
oob_curve.wrong("With no row to judge, the error is unknown, not zero.", "else np.nan", "else 0.0")
oob_curve.wrong(
    "A member can vote for a class that is not in this y. Size your tally by the votes.",
    "votes.max() + 1",
    "len(np.unique(y))",
)
oob_curve.wrong(
    "Every member votes on every row. It may vote only on those with a count of 0.",
    "counts[member, row] == 0",
    "True",
)
oob_curve.wrong(
    "A row that was drawn twice is in the bag too. Only a count of 0 is out of it.",
    "row] == 0",
    "row] != 1",
)
oob_curve.wrong(
    "A tie goes to the lowest class, and yours goes to the highest.",
    "tally.argmax(axis=1)",
    "votes.max() - tally[:, ::-1].argmax(axis=1)",
)
oob_curve.wrong(
    "A tie goes to the lowest class, not to the one that got its vote first.",
    "]] += 1",
    "]] += 1 + 0.001 / 2**member",
)
oob_curve.wrong(
    "Votes must be counted. Yours only notes that a class has had one.", "]] += 1", "]] = 1"
)
oob_curve.wrong(
    "Score every row that has had a vote so far, not only those that the newest member left out.",
    "tally.sum(axis=1) > 0",
    "counts[member] == 0",
)
oob_curve.wrong(
    "Entry b includes member b itself. Yours stops one member short.",
    "return curve",
    "return [np.nan, *curve[:-1]]",
)
oob_curve.wrong(
    "Return the share of the judged rows that are wrong, not their number.",
    "wrong[judged].mean()",
    "wrong[judged].sum()",
)
oob_curve.wrong(
    "Every entry uses all the members. Entry b may use only members 0 to b.",
    "return curve",
    "return curve[-1:] * len(curve)",
)
oob_curve.wrong(
    "A row with no votes yet is being counted as a mistake. Leave it out.",
    "wrong[judged].mean()",
    "(wrong | ~judged).mean()",
)
oob_curve.wrong(
    "There may be more than two classes. Count the votes for each.",
    "tally.argmax(axis=1)",
    "(tally @ np.arange(tally.shape[1]) > tally.sum(axis=1) / 2)",
)
oob_curve.wrong(
    "The mistakes and the rows of earlier entries are still in your counts. Start both from 0 for "
    "each entry.",
    "    curve = []\n",
    "    curve = []\n    scored = []\n",
    "curve.append(wrong[judged].mean() if judged.any() else np.nan)",
    "scored.extend(wrong[judged])\n        curve.append(np.mean(scored) if scored else np.nan)",
)
oob_curve.wrong(
    "With no row to judge, the entry is np.nan. Test for that before you divide.",
    "wrong[judged].mean() if judged.any() else np.nan",
    "int(wrong[judged].sum()) / int(judged.sum())",
)


@oob_curve.right("recounts every row's votes for each entry")
def _(votes, counts, y):
    def error(size):
        ballots = [votes[:size, i][counts[:size, i] == 0].tolist() for i in range(len(y))]
        wrong = [max(sorted(b), key=b.count) != k for b, k in zip(ballots, y, strict=True) if b]
        return sum(wrong) / len(wrong) if wrong else float("nan")

    return np.array([error(size + 1) for size in range(len(votes))])


# Task 6


class Witness:
    """A small classifier that remembers what it was given."""

    def fit(self, X, y, sample_weight=None):
        self.x, self.y, self.classes_ = np.asarray(X)[:, 0], np.asarray(y), np.unique(y)
        self.weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        if not len(X) == len(y) == len(self.weights):
            raise ValueError("X, y and sample_weight must have the same length")
        return self

    def shares(self, X, labels):
        closeness = self.weights / (1 + abs(np.asarray(X) - self.x))
        return closeness @ np.equal.outer(self.y, labels) / closeness.sum(axis=1, keepdims=True)

    def predict_proba(self, X):
        return self.shares(X, self.classes_)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def bagger_facts(work, case):
    X, y, classes = case.X, case.y, np.unique(case.y)
    bagger = work.Bagger(Witness, case.n_bags, case.rng)
    bagger.fit(X, y, case.groups)
    returned = bagger.fit(X, y, case.groups)
    members, counts = bagger.members_[-case.n_bags :], np.asarray(bagger.counts_)
    separate = len(set(map(id, members))) == len(members)
    # Each of the checks' X holds its own row numbers.
    bags = [
        (m, m.x.astype(int), count) for m, count in zip(members, counts, strict=False) if separate
    ]
    soft = np.mean([member.shares(X, classes) for member in bagger.members_], axis=0)
    proba = np.asarray(bagger.predict_proba(X))
    guesses = bagger.predict(X)
    winners = [classes[row > row.max() - 1e-9].tolist() for row in proba]
    return {
        "fit returns self": returned is bagger,
        "classes_": bagger.classes_,
        "the number of members after fitting twice": len(bagger.members_),
        "each member is a model of its own": separate,
        "the shape of counts_": counts.shape,
        "rows of one group have the same count": all(
            np.ptp(counts[:, case.groups == name], axis=1).max() == 0 for name in case.groups
        ),
        "the bags differ": len(np.unique(counts, axis=0)) > 1,
        "a member gets just the rows of its bag, once each": all(
            np.array_equal(np.sort(rows), np.flatnonzero(count)) for _, rows, count in bags
        ),
        "a member gets its rows' labels": all(np.array_equal(m.y, y[rows]) for m, rows, _ in bags),
        "a member's weights are its rows' counts": all(
            np.array_equal(m.weights, count[rows]) for m, rows, count in bags
        ),
        "predict_proba is the members' mean": proba.shape == soft.shape
        and np.allclose(proba, soft),
        "predict gives the most probable label": all(
            guess in best for guess, best in zip(guesses, winners, strict=True)
        ),
    }


@assignment.task(
    probe=bagger_facts,
    uses=["draw_counts", "pool"],
    hint="Fit your bagger on this input with any classifier, and print what each member is given.",
    old_starters=["448f8cca27f5"],
)
def Bagger(rng):
    for n_rows, labels in [(6, ["ash", "elm", "oak"]), (8, [3, 5, 9]), (10, ["a", "b", "c"])]:
        y = np.array([labels[0], labels[1], *rng.choice(labels[1:], n_rows - 3), labels[2]])
        X, groups = np.arange(n_rows, dtype=float)[:, None], np.arange(n_rows) % (n_rows - 2)
        yield case(X=X, y=y, groups=groups, n_bags=int(rng.integers(10, 15)), rng=rng)


Bagger.wrong("End fit with `return self`, so that calls can be chained.", "return self\n", "\n")
Bagger.wrong(
    "Every entry of members_ is the same object, which remembers only its last fit. Make a "
    "new model for each bag.",
    "self.members_ = []",
    "self.members_, member = [], self.make_model()",
    "            member = self.make_model()\n",
    "",
)
Bagger.wrong(
    "A member's weights must be its rows' counts, so that a row drawn twice counts twice. "
    "Pass them as sample_weight.",
    ", sample_weight=count[rows]",
    "",
)
Bagger.wrong(
    "A member must get exactly the rows whose count is above 0: all of those, and no other, "
    "not even with a weight of 0.",
    "count > 0",
    "count >= 0",
)
Bagger.wrong(
    "Give each row once and let its weight say how often it was drawn. You are repeating the rows.",
    "rows = count > 0",
    "rows = np.repeat(np.arange(len(y)), count)",
    ", sample_weight=count[rows]",
    "",
)
Bagger.wrong(
    "The bags must keep each group together. Pass the groups on.",
    "draw_counts(groups,",
    "draw_counts(np.arange(len(y)),",
)
Bagger.wrong(
    "predict must give the label with the highest mean probability. Take the argmax of "
    "predict_proba, and turn that column number back into a label.",
    "self.classes_[self.predict_proba(X).argmax(axis=1)]",
    "self.predict_proba(X).argmax(axis=1)",
)
Bagger.wrong(
    "A second fit adds to the members of the first. Start the list afresh in fit, not in __init__.",
    "        self.members_ = []\n",
    "",
    "self.rng = rng",
    "self.rng, self.members_ = rng, []",
)
Bagger.wrong(
    "Do the arrays that you combine have the same shape? A member whose bag missed a class "
    "has fewer columns, which is what pool is for.",
    "pool(probas, known, self.classes_)",
    "np.mean(probas, axis=0)",
)
Bagger.wrong("The weights must be cut down with the same mask as X and y.", "count[rows]", "count")
Bagger.wrong(
    "A member gets the rows whose count is above 0. Yours get the others.",
    "count > 0",
    "count == 0",
)
Bagger.wrong(
    "pool needs each member's own classes_, which may be fewer than the bagger's.",
    "[member.classes_ for",
    "[self.classes_ for",
)
Bagger.wrong(
    "predict_proba is the plain mean of the members' probabilities, as pool gives it: not a "
    "sum, and not a count of hard votes.",
    "pool(probas, known, self.classes_)",
    "pool(probas, known, self.classes_) * self.n_bags",
)
Bagger.wrong(
    "make_model is a function. Call it, with brackets, to get a model.",
    "self.make_model()",
    "self.make_model",
)
Bagger.wrong("Take the argmax of each row, along axis 1.", "argmax(axis=1)", "argmax(axis=0)")
Bagger.wrong(
    "counts_ must hold one row of counts for each of the n_bags bags.",
    "groups, self.n_bags",
    "groups, self.n_bags - 1",
)
Bagger.wrong(
    "members_ holds only one model. Is the list started before the loop over the bags, and each "
    "member appended inside it?",
    "            self.members_.append",
    "        self.members_.append",
)
Bagger.right(
    "shuffles each bag's rows, and returns a list",
    "rows = count > 0",
    "rows = self.rng.permutation(np.flatnonzero(count))",
    "sample_weight=",
    "",
    "argmax(axis=1)]",
    "argmax(axis=1)].tolist()",
)
