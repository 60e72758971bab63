"""Feedback on the bundled assignments that once said something untrue, or nothing of use."""

from ast import literal_eval
from functools import cache, partial

import pytest

from forestcourse.grader.key import BUNDLED, read_key
from forestcourse.grader.mark.marking import mark_reply, mark_task
from forestcourse.grader.mark.text_report import in_full
from forestcourse.grader.run.attempt import attempt
from forestcourse.grader.run.cells import new_namespace, run_cell
from forestcourse.notebooks import read


@cache
def handed_out(number):
    (path,) = BUNDLED.glob(f"{number:02}-*.ipynb")
    code = [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    return code, read_key(BUNDLED / "checks" / f"{path.stem}.json")


def starter(number, name):
    return next(source for source in handed_out(number)[0] if f"def {name}(" in source)


def solution(number, name):
    task = next(task for task in handed_out(number)[1].tasks if task.name == name)
    return task.ladder[-1]["text"].split("```")[1].removeprefix("python\n")


def mark(number, name, *added, seconds=None):
    """The notebook as handed out, and then some more cells."""
    code, key = handed_out(number)
    notebook = new_namespace()
    for index, source in enumerate([*code, *added]):
        run_cell(source, f"cell {index}", notebook)
    task = next(task for task in key.tasks if task.name == name)
    if seconds:
        task = type(task)(**vars(task) | {"seconds": seconds})
    return mark_task(key, task, partial(attempt, notebook))


def edited(number, name, old, new):
    source = solution(number, name)
    assert old in source
    return mark(number, name, source.replace(old, new))


def test_three_entries_of_four_are_marked():
    result = edited(1, "by_hand", "0.281", "...")
    assert result.status == "partly written"
    assert "by_hand['gini gain']. The rest is right." in dict(result.details)["Note"]


def test_one_wrong_entry_among_blanks_gets_its_hint():
    result = mark(1, "by_hand", "by_hand = by_hand | {'entropy': 0.662}")
    assert "base 2" in result.hint and result.status == "partly written"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.366", "0.37", "3 decimal places"),
        ("0.954", "0.95", "3 decimal places"),
        ("0.366", "0.369", "very close"),
        ("0.954", "-0.954", "wrong sign"),
        ("0.954", "'0.954 bits'", "quotation marks"),
        ("0.366", "0.574", "entropy of the branch sizes"),
    ],
)
def test_a_nearly_right_entry_is_told_how(old, new, words):
    assert words in edited(1, "by_hand", old, new).hint


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("0.216", "0.5", "all three trees"), ("0.304", "0.253", "your own answer for five rows")],
)
def test_the_hint_is_about_the_entry_that_is_wrong(old, new, words):
    assert words in edited(5, "by_hand", old, new).hint


def test_with_several_wrong_entries_each_gets_its_due():
    result = mark(1, "by_hand", "by_hand = by_hand | {'entropy': 0.95, 'gain': 0.406}")
    report = " ".join(in_full(result).split())
    assert "is not 0.95. It is right as far as it goes" in report
    assert "The hint is about by_hand['gain']." in report and "remains" in result.hint


def test_an_edit_to_an_innocent_line_is_told_that_the_bug_remains():
    source = starter(7, "rounds_to_keep").replace("return best", "return best or 1")
    assert "still there" in mark(7, "rounds_to_keep", source).hint


def test_finished_work_under_the_starters_raise_is_told_so():
    body = solution(1, "entropy").partition("\n")[2]
    result = mark(1, "entropy", f"{starter(1, 'entropy')}\n{body}")
    assert result.status == "partly written" and "line 3 of the cell" in in_full(result)


def test_an_edited_repair_is_an_attempt_even_if_nothing_changes():
    source = starter(1, "best_feature")
    result = mark(1, "best_feature", source.replace("len(distinct)", "distinct.size"))
    assert result.status == "wrong" and "edit has not changed" in result.hint
    assert mark(1, "best_feature", f"{source}  # a comment").status == "not attempted"


@pytest.mark.parametrize("name", ["entropy", "best_feature"])
def test_a_starter_pasted_below_the_answer_is_named(name):
    result = mark(1, name, solution(1, name), starter(1, name))
    assert result.status == "replaced" and "starter code" in in_full(result)


def test_a_function_overwritten_by_its_result_is_named():
    result = mark(1, "entropy", solution(1, "entropy"), "entropy = entropy(['a'], [1])")
    assert result.status == "replaced"
    assert "entropy = entropy(['a'], [1])" in dict(result.details)["Problem"]


def test_an_overwritten_helper_is_named():
    result = mark(2, "threshold_gains", solution(2, "threshold_gains"), "gini = gini([1, 1])")
    assert "gini = gini([1, 1])" in result.hint


def test_a_kernels_history_serves_as_well():
    _, key = handed_out(1)
    cells = [solution(1, "entropy"), "oops(", starter(1, "entropy")]
    notebook = {"__name__": "__main__", "_ih": cells}
    exec(cells[-1], notebook)
    assert mark_task(key, key.tasks[1], partial(attempt, notebook)).status == "replaced"


def test_only_the_failing_inputs_prints_are_shown_and_not_too_many():
    noisy = "def entropy(labels, weights):\n    for i in range(10**4): print(labels, i)"
    details = dict(mark(1, "entropy", noisy).details)
    assert details["Printed"].startswith("['a', 'b'] 0\n['a', 'b'] 1")
    assert len(details["Printed"]) < 600 and details["Printed"].endswith("…")


def test_a_changed_input_is_pointed_out():
    result = mark(1, "entropy", "def entropy(labels, weights): return weights.pop()")
    assert "changes its input weights" in in_full(result)


def test_what_the_failing_inputs_share_is_pointed_out():
    result = edited(1, "entropy", "return bits", "return bits if len(totals) < 3 else 7")
    assert "more than two classes" in dict(result.details)["Pattern"]


@pytest.mark.parametrize("number", range(1, 10))
def test_any_result_at_all_gets_a_hint(number):
    _, key = handed_out(number)
    for task in key.tasks:
        if task.probe or task.is_answer:
            continue
        for value in (None, 0.123, "text", [], [[1, 2], [3]], [0.5, 7.5], {"dict": [["a", 1]]}):
            result = mark_reply(key, task, {"outcomes": [{"value": value}] * len(task.cases)})
            assert result.hint, (task.name, value, result.details)


def test_inputs_of_unequal_shapes_do_not_upset_the_diagnosis():
    result = edited(5, "pool", "total / len(probas)", "total / total.sum()")
    assert result.hint and "Pattern" in dict(result.details)


def test_a_missing_return_is_named():
    assert "`return` missing" in edited(1, "entropy", "return bits", "print(bits)").hint


def test_dividing_by_the_root_of_the_number_of_sizes_fails():
    result = edited(4, "good_enough", "fold_errors.shape[1]", "len(sizes)")
    assert result.score == 0 and "number of sizes" in result.hint


def test_a_sum_for_the_mean_is_not_mistaken_for_another_fault():
    source = starter(1, "best_feature").replace(" / len(distinct)", "")
    assert "plain sum" in mark(1, "best_feature", source).hint


def test_nudging_y_is_not_called_a_wrong_sign():
    slope = "(loss(y + 1e-5, raw) - loss(y - 1e-5, raw)) / 2e-5"
    result = mark(7, "pseudo_residuals", f"def pseudo_residuals(loss, y, raw): return -{slope}")
    assert "nudging y" in result.hint


@pytest.mark.parametrize(
    ("condition", "words"),
    [("True", "smallest input"), ("len(str(tree)) > 2000", "once on each child")],
)
def test_a_timeout_tells_an_endless_loop_from_slow_code(condition, words):
    source = solution(4, "fewest_errors").replace(":\n", f":\n    while {condition}: pass\n", 1)
    result = mark(4, "fewest_errors", source, seconds=0.3)
    assert result.status == "did not finish" and words in result.hint


def test_an_input_is_shown_with_the_digits_that_tell_its_values_apart():
    result = edited(3, "cut_savings", "y.mean()", "0")
    shown = dict(result.details)["Input"].removeprefix("y = np.array")
    assert len(set(literal_eval(shown))) > 1


def test_a_hint_that_is_no_diagnosis_says_so():
    result = edited(1, "entropy", "np.log2(", "np.cos(")
    assert not result.recognised
    assert "cannot tell the cause" in dict(result.details)["Note"]


def test_gains_on_another_scale_still_choose_the_right_feature():
    result = edited(1, "best_feature", "len(branch) / len(labels)", "len(branch) * 2")
    assert result.score == 2


def test_a_share_for_a_percentage_is_not_called_the_opposite():
    result = edited(12, "judgements", "1.1", "0.011")
    assert "100 times too small" in result.hint


def test_a_general_hint_for_an_entry_says_that_it_is_no_diagnosis():
    result = edited(6, "by_hand", "1.3", "77.7")
    assert "cannot tell the cause" in dict(result.details)["Note"]


@pytest.mark.parametrize(
    ("returned", "end"), [("(*best, least)", "last"), ("(least, *best)", "first")]
)
def test_a_right_result_with_a_part_too_many_is_told_which(returned, end):
    result = edited(8, "best_stump", "return best", f"return {returned}")
    assert result.score == 0 and f"without its {end} entry" in result.hint


def test_a_wrong_result_with_a_part_too_many_is_not_called_nearly_right():
    result = edited(8, "best_stump", "return best", "return (*best[:2], -best[2], least)")
    assert "would be right" not in result.hint


def test_a_search_that_ends_nearer_to_zero_is_the_same_mistake():
    source = solution(7, "best_step").replace("-10.0", "0.0").replace("1e-6", "1e-11")
    result = mark(7, "best_step", source)
    assert result.is_sure and "may be negative" in result.hint


def test_the_least_weight_is_allowed_on_the_right_too():
    condition = "left >= min_weight and right > min_weight"
    source = solution(2, "best_split").replace("min(left, right) >= min_weight", condition)
    assert mark(2, "best_split", source).score == 0


def test_right_work_that_changes_its_input_keeps_its_points_and_is_told():
    result = edited(3, "cut_savings", "y = y - y.mean()", "y -= y.mean()")
    assert result.score == result.points
    assert "changes its input y" in dict(result.details)["Note"]
    assert not mark(3, "cut_savings", solution(3, "cut_savings")).details


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("remaining +=", "remaining ="),
        ("        remaining +=", "    remaining +="),
        ("        remaining +=", "        remaining = 0\n        remaining +="),
    ],
)
def test_slips_with_the_same_results_get_a_hint_that_fits_them_all(old, new):
    hint = edited(1, "gain_and_ratio", old, new).hint
    assert "before the loop" in hint and "inside it" in hint and "+=" in hint
