"""The real tables of the course, which ship with the package.

Every function returns ``(X, y)``, a pandas frame and a series, and needs no network. Text columns
have the ``category`` type, and missing cells are NaN. The book's data page credits the people who
collected each table.
"""

from pathlib import Path

import pandas as pd

Table = tuple[pd.DataFrame, pd.Series]


def load_weather(numeric: bool = False) -> Table:
    """Quinlan's invented table of 14 days: was the weather fit to play?

    Parameters
    ----------
    numeric : bool, default=False
        Give temperature (°F) and humidity (%) as numbers instead of as words.

    Examples
    --------
    >>> X, y = load_weather()
    >>> list(X.columns)
    ['outlook', 'temperature', 'humidity', 'windy']
    >>> y.value_counts().to_dict()
    {'yes': 9, 'no': 5}
    """
    return _read("weather_numeric" if numeric else "weather_nominal")


def load_contact_lenses() -> Table:
    """Which contact lenses suit a patient: hard, soft or none?

    The 24 rows are every combination of four categorical features, with no noise.

    Examples
    --------
    >>> load_contact_lenses()[0].shape
    (24, 4)
    """
    return _read("contact_lenses")


def load_penguins() -> Table:
    """The species of 344 penguins, measured near Palmer Station, Antarctica, in 2007 to 2009.

    The features are island, sex, year and four body measurements. Eleven rows have missing cells.

    Examples
    --------
    >>> X, y = load_penguins()
    >>> y.value_counts().to_dict()
    {'Adelie': 152, 'Gentoo': 124, 'Chinstrap': 68}
    """
    return _read("penguins")


def load_spambase() -> Table:
    """Whether each of 4,601 emails, collected at Hewlett-Packard in 1999, is spam (1) or not (0).

    The features are the percentages of 48 words and 6 characters, and 3 measures of the runs of
    capital letters.

    Examples
    --------
    >>> load_spambase()[0].shape
    (4601, 57)
    """
    return _read("spambase")


def load_adult() -> Table:
    """Whether each of 32,561 people in a 1994 US population survey earned over $50,000 a year.

    Numbers and categories are mixed, and three columns have missing cells. The table records race
    and sex, and its labels reflect the inequalities of their time and place.

    Examples
    --------
    >>> X, y = load_adult()
    >>> y.value_counts().to_dict()
    {'<=50K': 24720, '>50K': 7841}
    """
    return _read("adult")


def load_bikeshare() -> Table:
    """The number of bicycles rented in each of 8,645 hours of 2011 in Washington, DC.

    A regression problem, with calendar and weather features. The rows are in time order.
    Temperatures, humidity and wind speed are scaled to lie between 0 and 1.

    Examples
    --------
    >>> load_bikeshare()[0].shape
    (8645, 12)
    """
    return _read("bikeshare")


def load_flights() -> Table:
    """The arrival delay, in minutes, of 327,346 flights that left New York in 2013.

    A large regression problem. The destination is a category with 104 values, and scheduled times
    are written as hhmm, so that 515 is a quarter past five.

    Examples
    --------
    >>> load_flights()[0].shape
    (327346, 9)
    """
    return _read("flights")


def load_ionosphere() -> Table:
    """Whether each of 351 radar returns shows structure in the ionosphere (good) or not (bad).

    All 34 features are numbers, and ``V2`` is constant.

    Examples
    --------
    >>> load_ionosphere()[0].shape
    (351, 34)
    """
    return _read("ionosphere")


def load_sonar() -> Table:
    """Whether each of 208 sonar echoes came from a metal cylinder (M) or a rock (R).

    The features are the energies in 60 frequency bands.

    Examples
    --------
    >>> load_sonar()[0].shape
    (208, 60)
    """
    return _read("sonar")


def load_glass() -> Table:
    """The type of 214 glass fragments, from their refractive index and eight oxides.

    Types 1 to 3 are windows, 5 containers, 6 tableware and 7 headlamps. There is no type 4.

    Examples
    --------
    >>> sorted(set(load_glass()[1]))
    [1, 2, 3, 5, 6, 7]
    """
    return _read("glass")


def load_breast_cancer_wisconsin() -> Table:
    """Whether each of 699 breast tissue samples is benign or malignant.

    The nine features are scores from 1 to 10, and 16 cells are missing. This is the table in
    Breiman's papers, not the one with 30 features that scikit-learn ships.

    Examples
    --------
    >>> load_breast_cancer_wisconsin()[0].shape
    (699, 9)
    """
    return _read("breast_cancer_wisconsin")


def load_movie_reviews() -> Table:
    """Whether each of 10,662 one-sentence film reviews is positive or negative.

    The one column holds the sentence, as plain text: turn it into word counts before you fit.
    The positive reviews come first, so shuffle the rows before you hold some out.

    Examples
    --------
    >>> load_movie_reviews()[0].shape
    (10662, 1)
    """
    X, y = _read("movie_reviews")
    return X.astype(str), y


def _read(name: str) -> Table:
    """Read a bundled table, whose last column is the target."""
    table = pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv.gz")
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude=["number", "bool"]), "category"))
    return table, table.pop(table.columns[-1])
