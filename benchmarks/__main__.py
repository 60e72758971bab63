"""Race forestlib against its peers: ``uv run --group peers python -m benchmarks``."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from tqdm import tqdm

import forestlib
from benchmarks.contests import CONTESTS, MAIN, Contest
from benchmarks.footprint import measure_footprint
from benchmarks.report import all_outcomes, draw_chart, report
from benchmarks.tables import HELD_BACK, RECIPES, Table, load, load_csv
from benchmarks.timing import Result, race

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
# Numba then compiles for a processor without AVX-512, and NumPy leaves it unused.
NO_AVX512 = {
    "NUMBA_CPU_NAME": "znver3",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def compile_kernels() -> None:
    """Start-up is measured on its own."""
    forestlib.compile_ahead()
    words = load("few reviews")
    for kind in (forestlib.RandomForestClassifier, forestlib.ExtraTreesClassifier):
        kind(1).fit(words.X, words.y).predict(words.X)


def run(contests: list[Contest], table_named: Callable[[str], Table]) -> pd.DataFrame:
    """Hold each race once, however many contests read its times."""
    compile_kernels()
    races = {(name, c.method, c.threads) for c in contests for name in c.tables}
    results: list[Result] = []
    table = None
    for name, method, threads in tqdm(sorted(races)):
        if table is None or table.name != name:
            table = table_named(name)
        results += race(method, table, threads)
    return all_outcomes(pd.DataFrame(results), contests)


def without_avx512() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "outcomes.csv"
        command = [sys.executable, "-m", "benchmarks", "--main", "--save", path, "--tables"]
        subprocess.run([*command, *HELD_BACK], env=os.environ | NO_AVX512, check=True)
        return pd.read_csv(path).assign(group="held back, no AVX-512")


def write_page() -> None:
    outcomes = pd.concat([run(CONTESTS, load), without_avx512()])
    outcomes.to_csv(PAGE.with_suffix(".csv"), index=False, float_format="%.4g")
    draw_chart(outcomes, PAGE.with_suffix(".png"))
    text = report(outcomes, list(measure_footprint()))
    print(text)
    between = r"(?s)(?<=<!-- results -->).*(?=<!-- end of results -->)"
    page = re.sub(between, lambda _: f"\n\n{text}\n\n", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="CSV files of your own to race on")
    parser.add_argument("--target", help="their column to predict; by default the last")
    parser.add_argument("--classes", action="store_true", help="its numbers stand for classes")
    parser.add_argument("--methods", nargs="+", choices=sorted({c.method for c in CONTESTS}))
    parser.add_argument("--tables", nargs="+", choices=RECIPES)
    parser.add_argument("--main", action="store_true", help="only the main contests")
    parser.add_argument("--save", type=Path, help="write every case to this CSV file")
    parser.add_argument("--write", action="store_true", help=f"run all, and rewrite {PAGE.name}")
    options = parser.parse_args()
    if options.write and len(sys.argv) > 2:
        parser.error("--write takes no other option")
    return options


def main() -> None:
    options = read_options()
    if options.write:
        return write_page()
    own = {path.name: load_csv(path, options.target, options.classes) for path in options.files}
    contests = []
    for contest in MAIN if options.main or own else CONTESTS:
        tables = own or [name for name in contest.tables if name in (options.tables or RECIPES)]
        if tables and contest.method in (options.methods or [contest.method]):
            contests.append(contest._replace(tables=tuple(tables)))
    if not contests:
        raise SystemExit("None of those methods is raced on those tables.")
    outcomes = run(contests, own.__getitem__ if own else load)
    if options.save:
        outcomes.to_csv(options.save, index=False)
    print(report(outcomes, footprint=[]))


if __name__ == "__main__":
    main()
