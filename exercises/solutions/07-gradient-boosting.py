"""Checks for assignment 7."""

import numpy as np

from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)
solution = assignment.solution


def amounts(rng, n_rows, decimals=2):
    return rng.uniform(0.2, 8, n_rows).round(decimals)


def outputs(rng, n_rows):
    """Raw outputs that never equal an amount, where absolute error has no slope."""
    return (rng.uniform(-1, 2, n_rows).round(1) + 0.005).round(3)


# Task 1

by_hand = assignment.answer(
    "by_hand",
    hint={
        "start": "Which single number leaves the least squared error?",
        "round 1": "Take the start away from each y, try all three thresholds on those "
        "residuals, and add half of each leaf's mean to the start.",
        "round 2": "Take round 1's predictions away from y, try all three thresholds "
        "again, and add half of each leaf's mean to round 1's predictions.",
    },
)
by_hand.wrong(
    "Add only the learning rate times each leaf's value, not the whole of it.",
    "[7, 7, 7, 15]",
    "[5, 5, 5, 21]",
    "[5, 5, 9, 17]",
    "[3, 3, 7, 23]",
)
by_hand.wrong(
    "The second stump is fitted to the residuals that the first round leaves, not to the "
    "original ones.",
    "[5, 5, 9, 17]",
    "[5, 5, 5, 21]",
)
by_hand.wrong(
    "The second stump chooses its own threshold. Try all three again on the new residuals.",
    "[5, 5, 9, 17]",
    "[6, 6, 6, 18]",
)
by_hand.wrong(
    "Cutting in the middle is not best in round 1. Compare the squared error that each "
    "threshold leaves.",
    "[7, 7, 7, 15]",
    "[6, 6, 12, 12]",
    "[5, 5, 9, 17]",
    "[4.5, 4.5, 10.5, 16.5]",
)
by_hand.wrong(
    "That is the median, the best constant for absolute error. This loss is squared error.",
    '"start": 9',
    '"start": 6.5',
)
by_hand.wrong("The booster starts from the best constant, not from 0.", '"start": 9', '"start": 0')
by_hand.wrong(
    "Those are the moves. A prediction is the start plus the moves so far.",
    "[7, 7, 7, 15]",
    "[-2, -2, -2, 6]",
)
by_hand.wrong(
    "Those are the residuals after round 1. The entry asks for the predictions.",
    "[7, 7, 7, 15]",
    "[-5, -3, 2, 6]",
)
by_hand.wrong(
    "Your steps go the wrong way. A residual is y minus the prediction.",
    "[7, 7, 7, 15]",
    "[11, 11, 11, 3]",
)
by_hand.wrong("The learning rate applies in round 2 as well.", "[5, 5, 9, 17]", "[3, 3, 11, 19]")
by_hand.wrong(
    "Round 2 adds to the predictions of round 1, not to the start.",
    "[5, 5, 9, 17]",
    "[7, 7, 11, 11]",
)
by_hand.right("floats in a tuple", "[7, 7, 7, 15]", "(7.0, 7.0, 7.0, 15.0)")


# Task 2


def call_with_named_loss(work, case):
    return work.pseudo_residuals(getattr(work, case.loss), case.y, case.raw)


def spare_pseudo_residuals(loss, y, raw):
    around = [loss(y, raw + shift) for shift in (1e-5, 0, -1e-5)]
    return np.gradient(around, 1e-5, axis=0)[1]


def with_the_loss(work, case):
    return {**vars(case), "loss": getattr(work, case.loss)}


@assignment.task(
    probe=call_with_named_loss,
    stand_in=spare_pseudo_residuals,
    forbid=["scipy"],
    tolerance=1e-4,
    arguments=with_the_loss,
    hint="Compare your line with the formula, piece by piece: what is nudged, by how much, "
    "and what the difference is divided by.",
)
def pseudo_residuals(rng):
    for n_rows in (2, 3, 6):
        for loss in ("squared", "absolute", "log_cosh", "poisson"):
            yield case(loss=loss, y=amounts(rng, n_rows), raw=outputs(rng, n_rows))


pseudo_residuals.wrong(
    "Every sign is reversed. The formula gives the gradient, which points uphill, and a "
    "pseudo-residual points the other way.",
    "return -slope",
    "return slope",
)
pseudo_residuals.wrong(
    "Your slopes are twice too steep. How far apart are the two points that you compare?",
    "/ (2 * nudge)",
    "/ nudge",
)
pseudo_residuals.wrong(
    "Each row has a slope of its own: do not add up the rows' losses.",
    "return -slope",
    "return -slope.sum()",
)
pseudo_residuals.wrong(
    "You are nudging y. The slope is with respect to the model's output, so nudge raw.",
    "loss(y, raw + nudge) - loss(y, raw - nudge)",
    "loss(y + nudge, raw) - loss(y - nudge, raw)",
)
pseudo_residuals.wrong(
    "You are nudging y, and have turned the sign to match. That fails for Poisson loss: nudge raw.",
    "loss(y, raw + nudge) - loss(y, raw - nudge)",
    "loss(y - nudge, raw) - loss(y + nudge, raw)",
)
pseudo_residuals.wrong(
    "The arguments are swapped: it is loss(y, raw), and the order matters for Poisson loss.",
    "loss(y, raw + nudge) - loss(y, raw - nudge)",
    "loss(raw + nudge, y) - loss(raw - nudge, y)",
)
pseudo_residuals.wrong(
    "Your slopes are half as steep as they should be. If you nudge to one side only, the two "
    "points are one nudge apart.",
    "loss(y, raw - nudge)",
    "loss(y, raw)",
)
pseudo_residuals.wrong(
    "`/ 2 * nudge` divides by 2 and then multiplies by the nudge. Put brackets around the divisor.",
    "/ (2 * nudge)",
    "/ 2 * nudge",
)
pseudo_residuals.wrong(
    "That is the change in the loss. Divide it by the distance between the two points.",
    " / (2 * nudge)",
    "",
)
pseudo_residuals.wrong("Your nudge is too large to be accurate. Use 1e-5.", "1e-5", "0.1")
pseudo_residuals.wrong(
    "The whole difference is divided by 2 * nudge. Put brackets around it.",
    "(loss(y, raw + nudge) - loss(y, raw - nudge))",
    "loss(y, raw + nudge) - loss(y, raw - nudge)",
)
pseudo_residuals.wrong(
    "Your nudge is far too large. In Python 10^-5 is not a power, and comes to -15: write 1e-5.",
    "1e-5",
    "10 ^ -5",
)
pseudo_residuals.wrong(
    "You get the pseudo-residual of squared error whatever the loss. Call the `loss` that you "
    "were given.",
    "return -slope",
    "return y - raw",
)
pseudo_residuals.right("a list", "return -slope", "return list(-slope)")
pseudo_residuals.right(
    "a one-sided difference", "loss(y, raw - nudge)) / (2 * nudge)", "loss(y, raw)) / nudge"
)


# Task 3


def count_calls(work, case):
    calls = []

    def loss(y, raw):
        calls.append(1)
        if len(calls) > 200:
            raise RuntimeError("loss was called more than 200 times")
        return getattr(work, case.loss)(y, raw)

    return work.best_step(loss, case.y, case.raw)


def spare_best_step(loss, y, raw):
    grid = np.linspace(-10, 10, 9)
    for _ in range(12):
        best = np.argmin([loss(y, raw + step).sum() for step in grid])
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, 8)], 9)
    return grid[4]


@assignment.task(
    probe=count_calls,
    uses=["pseudo_residuals"],
    stand_in=spare_best_step,
    forbid=["scipy"],
    tolerance=2e-5,
    hint="Print the two ends of your range, and its middle, each time round. Is the middle "
    "halfway between them, does the answer stay inside, and does the range halve?",
    arguments=with_the_loss,
)
def best_step(rng):
    for n_rows in (1, 3, 5, 9):  # odd, so that absolute error has a single minimum
        for loss in ("squared", "absolute", "log_cosh", "poisson"):
            yield case(loss=loss, y=amounts(rng, n_rows), raw=outputs(rng, n_rows))
    yield case(loss="squared", y=amounts(rng, 3), raw=np.full(3, 9.0))
    yield case(loss="squared", y=np.array([30.0, 50.0]), raw=outputs(rng, 2))
    yield case(loss="poisson", y=np.zeros(2), raw=outputs(rng, 2))


best_step.trait(
    "the best step is negative",
    lambda case: solution.best_step(**with_the_loss(solution, case)) < 0,
)
best_step.trait(
    "the best step is at an end of the range",
    lambda case: abs(solution.best_step(**with_the_loss(solution, case))) > 9.999,
)
best_step.trait("the leaf has more than one row", lambda case: len(case.y) > 1)
best_step.wrong(
    "The step is added to what the model already says. You have found the best constant to "
    "replace it.",
    "raw + step",
    "np.full(len(y), step)",
)
best_step.wrong(
    "You end at an edge of the range. If the loss is rising, on which side is its lowest point?",
    "if is_rising",
    "if not is_rising",
)
best_step.wrong("A step may be negative: search from -10.", "-10.0", "0.0")
best_step.wrong(
    "The mean residual is the best step for squared error alone. Search with the loss that "
    "you were given.",
    "return (low + high) / 2",
    "return np.mean(y - raw)",
)
best_step.wrong(
    "The check stops a search at 200 calls of loss. Halve the range each time round, and stop "
    "once it is a millionth wide.",
    "> 1e-6",
    ">= 0",
)
best_step.wrong(
    "You stop while the range is still too wide. Go on until it is a millionth across: 25 "
    "halvings.",
    "> 1e-6",
    "> 1e-3",
)
best_step.wrong(
    "The step is added to the outputs. You subtract it, or add it to y.", "raw + step", "raw - step"
)
best_step.wrong(
    "That is the lowest total loss. Return the step that gives it.",
    "return (low + high) / 2",
    "return total(low)",
)
best_step.wrong(
    "Only one row decides your step. Add up the losses of all the rows.", "step).sum()", "step)[0]"
)
best_step.wrong(
    "`loss` returns a number for each row. Add them up before you compare.", "step).sum()", "step)"
)
best_step.wrong(
    "The arguments are swapped: it is loss(y, raw), and the order matters for Poisson loss.",
    "loss(y, raw + step)",
    "loss(raw + step, y)",
)
best_step.wrong(
    "Comparing the two ends of the range works only in a valley with equal sides. Test the "
    "slope at the middle.",
    "total(middle - 1e-7) < total(middle + 1e-7)",
    "total(low) < total(high)",
)
best_step.wrong(
    "Your step goes past an end of the range. Search only from -10 to 10.",
    "-10.0",
    "-100.0",
    "high = 10.0",
    "high = 100.0",
)
best_step.wrong(
    "Your search never moves. Does the loop run at all, and does the total depend on the step?",
    "high - low >",
    "high - low <",
)


@best_step.right("drops a third of the range at a time")
def _(loss, y, raw):
    a, b = -10, 10
    for _ in range(40):
        c, d = a + (b - a) / 3, b - (b - a) / 3
        a, b = (a, d) if np.mean(loss(y, raw + c)) < np.mean(loss(y, raw + d)) else (c, b)
    return a


best_step.right(
    "follows the pseudo-residuals",
    "total(middle - 1e-7) < total(middle + 1e-7)",
    "pseudo_residuals(loss, y, raw + middle).sum() < 0",
)


# Task 4


def fit_twice(work, case):
    def new_model():
        return work.Booster(getattr(work, case.loss), case.n_rounds, case.learning_rate, case.depth)

    stages = new_model().fit(case.X, case.y).staged_raw(case.X_new)
    again = new_model().fit(case.X, case.y[::-1]).fit(case.X, case.y).staged_raw(case.X_new)
    return stages, again


def stages_and_forgetting(results, case):
    return {
        "staged_raw(X_new)": results[0],
        "a second fit forgets the first": results[0] == results[1],
    }


@assignment.task(
    probe=fit_twice,
    measure=stages_and_forgetting,
    uses=["pseudo_residuals", "best_step"],
    tolerance=1e-3,
    hint="Find the first stage that differs. Stage 0 is the constant, stage 1 tests the tree "
    "and its steps, and stage 2 tests how you carry the outputs from round to round.",
    old_starters=["64e951e92a59"],
)
def Booster(rng):
    for loss, n_rows, n_features, n_rounds, depth in [
        ("squared", 3, 1, 2, 1),
        ("poisson", 4, 1, 2, 1),
        ("log_cosh", 9, 2, 3, 1),
        ("poisson", 20, 2, 3, 2),
        ("log_cosh", 25, 3, 2, 2),
    ]:
        yield case(
            loss=loss,
            n_rounds=n_rounds,
            learning_rate=float(rng.choice([0.3, 0.5, 0.8])),
            depth=depth,
            X=np.column_stack([rng.permutation(n_rows) for _ in range(n_features)]).astype(float),
            y=amounts(rng, n_rows, decimals=5),  # many digits, so that no two splits tie
            X_new=rng.uniform(0, n_rows, (2 + n_rows // 4, n_features)).round(1),
        )


Booster.trait("the trees have a depth of 2", lambda case: case.depth == 2)
Booster.trait("the loss is not squared error", lambda case: case.loss != "squared")
Booster.wrong(
    "The mean of y is the best constant for squared error alone. Let the loss choose the start.",
    "best_step(self.loss, y, np.zeros(len(y)))",
    "y.mean()",
)
Booster.wrong(
    "The learning rate shrinks the trees, but not the starting constant.",
    "self.start = ",
    "self.start = self.learning_rate * ",
)
Booster.wrong(
    "Grow each tree on the pseudo-residuals of the loss. They equal y - raw only for "
    "squared error.",
    "pseudo_residuals(self.loss, y, raw)",
    "y - raw",
)
Booster.wrong(
    "A leaf's mean pseudo-residual gives a direction, but not how far to go. Search for "
    "each leaf's best step.",
    "best_step(self.loss, y[rows], raw[rows])",
    "residuals[rows].mean()",
)
Booster.wrong(
    "The learning rate must shrink the steps in staged_raw as well as in fit.",
    "append((tree, moves))",
    "append((tree, steps))",
)
Booster.wrong(
    "The learning rate must shrink the steps in fit too: each round corrects the model as "
    "it really stands.",
    "raw + moves[leaves]",
    "raw + steps[leaves]",
)
Booster.wrong(
    "Every round sees the same outputs, so it grows the same tree. Are they started before the "
    "loop, and updated in each round?",
    "raw = raw + moves[leaves]",
    "pass",
)
Booster.wrong(
    "All your stages are the same array: += changes it in place, along with every earlier "
    "stage that you kept.",
    "stages.append(stages[-1] + moves[tree.apply(X)])",
    "stages[-1] += moves[tree.apply(X)]; stages.append(stages[-1])",
)
Booster.wrong(
    "There are n_rounds + 1 stages: the first is the constant, before any tree.",
    "np.array(stages)",
    "np.array(stages[1:])",
)
Booster.wrong(
    "Trees from an earlier fit are still there. Start the list afresh in fit, not in __init__.",
    "        self.rounds = []\n",
    "",
    "self.depth = depth",
    "self.depth, self.rounds = depth, []",
)
Booster.wrong(
    "End fit with `return self`, so that calls can be chained.", "        return self\n", ""
)
Booster.wrong(
    "The booster starts from the best constant, not from 0.",
    "best_step(self.loss, y, np.zeros(len(y)))",
    "0.0",
)
Booster.wrong(
    "The learning rate is never used. Multiply each leaf's step by it.",
    "self.learning_rate * steps",
    "steps",
)
Booster.wrong(
    "The learning rate is applied twice. If the stored moves include it, staged_raw must not "
    "multiply again.",
    "append((tree, moves))",
    "append((tree, self.learning_rate * moves))",
)
Booster.wrong(
    "Your moves go the wrong way. best_step already points downhill, so add it.",
    "self.learning_rate * steps",
    "-self.learning_rate * steps",
)
Booster.wrong(
    "Each tree is grown on the pseudo-residuals, not on y.", "Tree(X, residuals", "Tree(X, y"
)
Booster.wrong(
    "Every leaf takes the same step. Search for each leaf on its own rows.",
    "y[rows], raw[rows]",
    "y, raw",
)
Booster.wrong(
    "A leaf's step starts from its rows' present outputs, not from zero.",
    "y[rows], raw[rows]",
    "y[rows], 0 * raw[rows]",
)
Booster.wrong(
    "best_step needs the leaf's targets, y, not its pseudo-residuals.",
    "y[rows], raw[rows]",
    "residuals[rows], raw[rows]",
)
Booster.wrong(
    "Each stage builds on the one before it, not on the start.", "stages[-1] +", "stages[0] +"
)
Booster.wrong(
    "staged_raw starts from the constant that fit found, not from 0.",
    "np.full(len(X), self.start)",
    "np.zeros(len(X))",
)
Booster.wrong(
    "While fitting, the outputs start at the constant too, not at 0.",
    "np.full(len(y), self.start)",
    "np.zeros(len(y))",
)
Booster.wrong(
    "Your trees always have one split. Pass self.depth to Tree.",
    "residuals, self.depth",
    "residuals, 1",
)
Booster.right(
    "lists, and a coarser search",
    "np.array(stages)",
    "[list(stage) for stage in stages]",
    "self.learning_rate * steps",
    "self.learning_rate * steps.round(6)",
)


# Task 5


@assignment.task(
    hint="Follow the input on paper, and write down the count of failures after each round.",
    old_starters=["c61e075da228"],
)
def rounds_to_keep(rng):
    for pattern in ([5, 4, 5, 3, 4, 2], [3, 5, 4, 4, 1], [4, 3, 3, 3], [3, 4, 5, 1], [2]):
        yield case(losses=(np.array(pattern) + rng.integers(5)).tolist(), patience=2)
    for n_rounds in range(6, 30):
        losses = 30 + np.cumsum(rng.integers(-3, 3, n_rounds))
        yield case(losses=np.abs(losses).tolist(), patience=int(rng.integers(1, 5)))
    yield case(losses=[9, 10, 10, 8, 9, 9, 7], patience=3)
    yield case(losses=[5, 6, 6, 4], patience=2)


rounds_to_keep.wrong(
    "A round must beat the best loss so far, not merely the one before it.",
    "losses[best]",
    "losses[m - 1]",
)
rounds_to_keep.wrong("Equalling the best loss is no improvement.", "] < losses", "] <= losses")
rounds_to_keep.wrong(
    "You wait one round too long: stop as soon as the failures reach the patience.",
    "== patience",
    "> patience",
)
rounds_to_keep.wrong(
    "Training does have to stop: a lower loss after the patience has run out is never seen.",
    "return best",
    "return np.argmin(losses)",
)
rounds_to_keep.wrong(
    "The count must go back to 0 when a round improves. Taking one off is not enough.",
    "m\n            failures = 0",
    "m\n            failures = max(failures - 1, 0)",
)
rounds_to_keep.wrong(
    "The count goes back to 0, not to 1, when a round improves.",
    "m\n            failures = 0",
    "m\n            failures = 1",
)
rounds_to_keep.wrong(
    "The count is wiped every round, so training never stops. Set it to 0 only when a round "
    "improves.",
    "            break\n",
    "            break\n        failures = 0\n",
)
rounds_to_keep.wrong(
    "Return the last round that improved, not the round at which training stopped.",
    "return best",
    "return m if len(losses) > 1 else 0",
)
rounds_to_keep.wrong(
    "Waiting one round longer only puts the trouble off. The count should be of failures in a row.",
    "m\n            failures = 0",
    "m",
    "== patience",
    "> patience",
)
rounds_to_keep.wrong(
    "An improvement must set the count to 0. Subtracting 1 leaves old failures in it, or takes it "
    "below 0.",
    "m\n            failures = 0",
    "m\n            failures -= 1",
)
rounds_to_keep.wrong(
    "Equalling the best loss is no improvement, and the count must go back to 0 when a round "
    "does improve.",
    "m\n            failures = 0",
    "m",
    "] < losses",
    "] <= losses",
)
rounds_to_keep.right("needs no counter", "failures == patience", "m - best >= patience")


# Task 6


class SimpleModel:
    """Stage 0 is the mean, stage 2 the nearest training row's target, and stage 1 between."""

    def fit(self, X, y):
        self.x, self.y = X[:, 0], y
        return self

    def staged_raw(self, X):
        nearest = self.y[np.abs(X[:, :1] - self.x).argmin(axis=1)]
        return np.linspace(np.full(len(X), self.y.mean()), nearest, 3)


def with_a_model(work, case):
    return {"model": SimpleModel(), **with_the_loss(work, case)}


def call_with_simple_model(work, case):
    return work.held_out_curve(*with_a_model(work, case).values())


@assignment.task(
    probe=call_with_simple_model,
    forbid=["sklearn"],
    arguments=with_a_model,
    hint="Print each fold's rows and its total loss at each stage. Every row should be held "
    "out once, and the totals divided by the number of rows.",
)
def held_out_curve(rng):
    for loss, labels, sizes in [
        ("squared", [0, 1], [1, 2]),
        ("absolute", [0, 1, 2], [2, 2, 2]),
        ("squared", [3, 7], [3, 4]),
        ("log_cosh", [0, 1, 2], [2, 3, 6]),
        ("poisson", [1, 2, 5, 9], [1, 3, 4, 6]),
    ]:
        fold = rng.permutation(np.repeat(labels, sizes))
        X = 2.0 ** rng.permutation(len(fold))[:, None]  # no row has two nearest neighbours
        yield case(loss=loss, X=X, y=amounts(rng, len(fold)), fold=fold)


held_out_curve.trait(
    "the labels are not 0, 1, 2 and so on", lambda case: case.fold.max() >= len(set(case.fold))
)
held_out_curve.trait(
    "the folds differ in size", lambda case: len(set(np.unique_counts(case.fold).counts)) > 1
)
held_out_curve.wrong(
    "The mean of the folds' means lets a row in a small fold count for more. Every row must "
    "count equally.",
    "raw).sum()",
    "raw).mean()",
    "/ len(y)",
    "/ len(set(fold))",
)
held_out_curve.wrong("That is the total loss. Divide by the number of rows.", " / len(y)", "")
held_out_curve.wrong(
    "The model has seen the rows that it is scored on. Leave the fold out of the fit.",
    "X[~held], y[~held]",
    "X, y",
)
held_out_curve.wrong(
    "Fit on the rows outside the fold and score those inside it. You have them the other "
    "way round.",
    "fold == label",
    "fold != label",
)
held_out_curve.wrong(
    "The labels need not be 0, 1, 2 and so on. Loop over those that occur.",
    "in np.unique(fold)",
    "in range(len(set(fold)))",
)
held_out_curve.wrong(
    "Divide the total by the number of rows, not by the number of folds.",
    "/ len(y)",
    "/ len(set(fold))",
)
held_out_curve.wrong(
    "You divide twice: add up each fold's losses, and divide by the number of rows only at "
    "the end.",
    "raw).sum()",
    "raw).mean()",
)
held_out_curve.wrong(
    "Only the last fold counts. Is the total started before the loop over the folds, and added "
    "to inside it?",
    "totals = totals + np.array(sums)",
    "totals = np.array(sums)",
)
held_out_curve.wrong(
    "That is the last fold's curve alone. Pool the losses of all the folds.",
    "totals = totals + np.array(sums)",
    "totals = np.array(sums) / held.mean()",
)
held_out_curve.wrong(
    "Only the first fold counts. Is your `return` inside the loop?",
    "    return totals / len(y)",
    "        return totals / held.sum()",
)
held_out_curve.wrong(
    "You score the rows that the model was fitted on. Score the held-out ones.",
    "staged_raw(X[held])",
    "staged_raw(X[~held])",
    "loss(y[held]",
    "loss(y[~held]",
)
held_out_curve.wrong(
    "You always use squared error. Call the `loss` that you were given.",
    "loss(y[held], raw)",
    "squared(y[held], raw)",
)
held_out_curve.wrong(
    "The arguments are swapped: it is loss(y, raw), and the order matters for Poisson loss.",
    "loss(y[held], raw)",
    "loss(raw, y[held])",
)
held_out_curve.wrong(
    "A fold is counted once for every row in it. Loop over the distinct labels.",
    "in np.unique(fold)",
    "in fold",
)
held_out_curve.wrong(
    "Labels that do not occur make empty folds, and the largest is missed. Loop over "
    "np.unique(fold).",
    "in np.unique(fold)",
    "in range(fold.max())",
)


@held_out_curve.right("keeps a running total")
def _(model, loss, X, y, fold):
    total = 0
    for label in sorted(set(fold), reverse=True):
        model.fit(X[fold != label], y[fold != label])
        total += loss(y[fold == label], model.staged_raw(X[fold == label])).sum(axis=1)
    return list(total / len(y))
