"""A CSV file as people save it gives the clean table, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from forestlib import DecisionTreeRegressor, read_table
from forestlib.datasets import load_penguins

CLEAN = """town,price,change,rooms
Köln,1250.5,-0.25,3
New York,980,1.5,2
Ulm,1200000,0.125,4
"""
EXPECTED = pd.DataFrame(
    {
        "town": ["Köln", "New York", "Ulm"],
        "price": [1250.5, 980, 1200000],
        "change": [-0.25, 1.5, 0.125],
        "rooms": [3, 2, 4],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def priced(text, *prices):
    for old, new in zip(
        ["1250.5" if "1250.5" in text else "1250,5", "980", "1200000"], prices, strict=True
    ):
        text = text.replace(old, new)
    return text


FORMS = {
    "clean": CLEAN,
    "byte-order mark and Windows lines": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "spaces round cells": CLEAN.replace(",", " , "),
    "separate accents": CLEAN.replace("ö", "o\u0308").replace(" ", "\xa0"),
    "decimal commas": GERMAN,
    "thousands commas": priced(CLEAN, '"1,250.5"', "980", '"1,200,000"'),
    "lakhs": priced(CLEAN, '"1,250.5"', "980", '"12,00,000"'),
    "thousands points": priced(GERMAN, "1.250,5", "980", "1.200.000"),
    "thousands spaces": priced(GERMAN, "1\u202f250,5", "980", "1 200 000"),
    "apostrophes": priced(CLEAN, "1'250.5", "980", "1'200'000"),
    "dollars": priced(CLEAN, "$1250.5", "980", "$ 1.2e6"),
    "euros": priced(GERMAN, "1250,5 €", "980 €", "1200000 €"),
    "brackets for minus": CLEAN.replace("-0.25", "(0.25)"),
    "minus at the end": CLEAN.replace("-0.25", "0.25-"),
    "typographic minus": CLEAN.replace("-", "−"),
    "title": "Houses, 2024\n\n" + CLEAN,
    "padded title": "Houses;;;\n;;;\nExported;2024-01-31;;\n" + GERMAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "names of groups": "Place,Money,,Size\n" + CLEAN,
    "total": CLEAN + "Total,1202230.5,,9\n",
    "total in another language": GERMAN + "Yhteensä;1.202.230,5;1,375;9\n",
    "total with no label": CLEAN + ",1202230.5,,\n",
    "total and average": CLEAN + "Sum,1202230.5,,9\nAverage,400743.5,,3\n",
    "total and source": CLEAN + "Total,,,9\n\nSource: the land registry,,,\n",
    "empty rows and columns": "".join(f",{line},\n,,,,,\n" for line in CLEAN.splitlines()),
    "code fence": f"```csv\n{CLEAN}```\n",
    "header again": CLEAN.replace("Ulm", "town,price,change,rooms\nUlm"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.filterwarnings("error")
def test_every_form_gives_the_clean_table(read, form):
    pd.testing.assert_frame_equal(read(FORMS[form]), EXPECTED)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_real_table_comes_back_as_pandas_saved_it_and_fits(read, separator):
    X = load_penguins()[0].astype({"island": object, "sex": object}).infer_objects()
    table = read(X.to_csv(sep=separator, decimal="." if separator == "," else ",", na_rep="?"))
    pd.testing.assert_frame_equal(table, X)
    assert DecisionTreeRegressor().fit(table, table["year"]).score(table, table["year"]) == 1


@pytest.mark.parametrize("gap", ["", "?", "NA", "n/a", "#DIV/0!", "#N/A", "#VALUE!", "#NAME?"])
def test_gaps_and_spreadsheet_errors_are_missing(read, gap):
    table = read(CLEAN.replace("980", gap).replace("Ulm", gap))
    assert np.argwhere(table.isna()).tolist() == [[1, 1], [2, 0]]
    assert table["price"].sum() == 1201250.5


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["02134", "10001"], ["02134", "10001"]),
        (["01", "12"], [1, 12]),
        (["TRUE", "false"], [True, False]),
        (["0", "1", "2", "3", "4+"], ["0", "1", "2", "3", "4+"]),
        (["None", "unknown"], ["None", "unknown"]),
        (["male", "MALE", "male"], ["male"] * 3),
        (["Co", "CO"], ["Co", "CO"]),
        (["12%", "7.5%"], [12, 7.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (['"a, b"', '"two\nlines"'], ["a, b", "two\nlines"]),
        (["9007199254740993", "9007199254740995"], [9007199254740993, 9007199254740995]),
        *(
            (dates, [pd.Timestamp("2024-05-01"), pd.Timestamp("2024-01-31")])
            for dates in (
                ["2024-05-01", "2024-01-31"],
                ["01.05.2024", "31.01.2024"],
                ["5/1/2024", "1/31/2024"],
                ["5/1/24", "1/31/24"],
                ["1 May 2024", "31 Jan 2024"],
            )
        ),
    ],
)
def test_each_kind_of_column(read, cells, expected):
    assert read("name,x\n" + "".join(f"a,{cell}\n" for cell in cells))["x"].tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        "grade,year\naverage,2020\ngood,2020\naverage,2020\n",
        "firm,sales\nShell,1\nTotal,9\nEni,2\n",
        "firm,sales\nShell,1\nEni,2\nEsso,3\n",
        "town,2019,2020\nUlm,1,2\nBonn,3,4\nKiel,5,7\n",
        "town,size\nUlm,1\nBonn,2\nKiel,\n",
    ],
)
def test_rows_that_only_resemble_totals_and_notes_are_kept(read, text):
    assert len(read(text)) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN.partition("\n")[2], "line 1 should name the columns, but '1250.5'"),
        ("red,round\nred,flat\nred,round\nred,long\n", "line 1 should name"),
        (CLEAN.replace("rooms", "price"), "2 columns named 'price'"),
        (CLEAN.replace("change", ""), "column 3 has values, but no name"),
        (CLEAN.replace("980", "1,980"), "line 3 has more cells"),
        (CLEAN.replace("980,", ""), "line 3 has 3 cells"),
        (CLEAN.replace("New", '"New'), "line 3 has a quotation mark"),
        (CLEAN + "Bonn,about 5,1,1\nKiel,7,1,1\n", "'price'.*'about 5' on line 5"),
        (CLEAN.replace("rooms\n", "rooms\n,EUR,%,\n"), "'price'.*'EUR' on line 2.*units"),
        (priced(CLEAN, "1.5", '"2,5"', "3.5"), "'price'.*'2,5' on line 3"),
        (priced(CLEAN, "1.5 kg", "2 g", "3 kg"), "mixes units.*'2 g' on line 3"),
        (CLEAN.replace("Ulm", "Subtotal,2230.5,,\nUlm"), "line 4, 'Subtotal'"),
        (CLEAN + "Total,7,7,7\n", "line 5, 'Total'"),
        ("a,b\nx,2024-01-31\ny,31.01.2024\n", "'31.01.2024' on line 3"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "option", "value", "expected"),
    [
        ("a;x\nb;1.234\n", "decimal", ",", 1234),
        ('a,x\nb,"1,234"\n', "decimal", ",", 1.234),
        ("a,x\nb,01/02/2024\n", "day_first", True, pd.Timestamp("2024-02-01")),
        ("a,x\nb,01/02/2024\n", "day_first", False, pd.Timestamp("2024-01-02")),
        ("a x\nb 1\n", "separator", " ", 1),
        ("7,x\nb,1\n", "header_line", 1, 1),
        ("a,x\nb,1.2.3\nc,1.2.4\n", "categories", ["x"], "1.2.3"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, option, value, expected):
    with pytest.raises(ValueError, match=f"{option}="):
        read(text)
    assert read(text, **{option: value})["x"][0] == expected


def test_other_columns_show_what_a_mark_means(read):
    assert read("x;y\n1.234;0,5\n")["x"][0] == 1234
    assert read("x;y\n1.234;0.5\n")["x"][0] == 1.234


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(ValueError, match="encoding="):
        read(CLEAN, encoding)
    pd.testing.assert_frame_equal(read(CLEAN, encoding, encoding=encoding), EXPECTED)


def test_one_column_that_pandas_saved_with_its_row_labels(tmp_path):
    clean = pd.DataFrame({"colour": ["red", "blue", "green"]}, ["Ana", "Bo", "Cy"])
    clean.to_csv(tmp_path / "colours.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "colours.csv"), clean)


def test_none_and_unknown_are_answers_and_not_an_empty_row(tmp_path):
    (tmp_path / "pain.csv").write_text("pain,cause\n---,---\nmild,flu\nnone,unknown\nNA,#N/A\n")
    assert read_table(tmp_path / "pain.csv")["pain"].tolist() == ["mild", "none"]
