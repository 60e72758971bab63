import pytest

from forestlib import datasets


@pytest.mark.parametrize(
    ("name", "shape", "n_categorical", "n_missing", "target"),
    [
        ("weather", (14, 4), 3, 0, "play"),
        ("contact_lenses", (24, 4), 4, 0, "contact-lenses"),
        ("penguins", (344, 7), 2, 19, "species"),
        ("spambase", (4601, 57), 0, 0, "spam"),
        ("adult", (32561, 13), 8, 4262, "income"),
        ("bikeshare", (8645, 12), 2, 0, "bikers"),
        ("flights", (327346, 9), 3, 0, "arr_delay"),
        ("ionosphere", (351, 34), 0, 0, "Class"),
        ("sonar", (208, 60), 0, 0, "Class"),
        ("glass", (214, 9), 0, 0, "Type"),
        ("breast_cancer_wisconsin", (699, 9), 0, 16, "Class"),
    ],
)
def test_tables_load_whole_with_text_as_categories(name, shape, n_categorical, n_missing, target):
    X, y = getattr(datasets, f"load_{name}")()
    assert X.shape == shape
    assert (X.dtypes == "category").sum() == n_categorical
    assert X.select_dtypes(exclude=["category", "number", "bool"]).shape[1] == 0
    assert X.isna().sum().sum() == n_missing
    assert (y.name, y.count()) == (target, len(X))


def test_both_forms_of_the_weather_table_describe_the_same_days():
    (words, y), (numbers, same_y) = datasets.load_weather(), datasets.load_weather(numeric=True)
    assert list(numbers.select_dtypes("number")) == ["temperature", "humidity"]
    assert words["outlook"].equals(numbers["outlook"])
    assert y.equals(same_y)


def test_movie_reviews_load_as_plain_text_with_the_positives_first():
    X, y = datasets.load_movie_reviews()
    assert X.shape == (10662, 1)
    sentences = X.iloc[:, 0]
    assert sentences.dtype != "category"
    assert sentences.str.strip().str.len().gt(0).all()
    assert y.tolist() == ["positive"] * 5331 + ["negative"] * 5331
