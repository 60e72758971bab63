"""The results as Markdown tables and a chart."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.contests import Contest
from benchmarks.tables import HELD_BACK
from forestlib.palette import COLORS, GRID, INK

GROUPS = ["held back", "held back, no AVX-512", "other"]


def outcomes_of(results: pd.DataFrame, contest: Contest) -> pd.DataFrame:
    """For each table: our time and score, the fastest peer's, and the ratio of the times."""
    rows = results.query(
        "method == @contest.method and work == @contest.work and threads == @contest.threads"
        " and table in @contest.tables"
    )
    rows = rows[["table", "library", "seconds", "score"]]
    ours = rows[rows.library == "forestlib"].drop(columns="library")
    peers = rows[rows.library.isin(contest.peers)].sort_values("seconds").drop_duplicates("table")
    both = ours.merge(
        peers.rename(columns={"library": "peer"}), "inner", "table", suffixes=("", "_peer")
    )
    both.insert(0, "work", contest.title)
    both["group"] = np.where(both.table.isin(HELD_BACK), "held back", "other")
    return both.assign(ratio=both.seconds_peer / both.seconds)


def all_outcomes(results: pd.DataFrame, contests: list[Contest]) -> pd.DataFrame:
    return pd.concat([outcomes_of(results, contest) for contest in contests], ignore_index=True)


def markdown(header: list[str], rows: list) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def mean_and_worst(cases: pd.DataFrame) -> str:
    if cases.empty:
        return ""
    worst = cases.iloc[cases.ratio.argmin()]
    return f"**{gmean(cases.ratio):.1f}×** ({worst.ratio:.1f}× {worst.table})"


def summary(outcomes: pd.DataFrame) -> str:
    rows = []
    for work, cases in outcomes.groupby("work", sort=False):
        ratios = [mean_and_worst(cases[cases.group == group]) for group in GROUPS]
        rows.append([work, *ratios, f"{(cases.score - cases.score_peer).mean():+.3f}"])
    header = ["Work", "Held back", "The same, no AVX-512", "Other tables", "Score − peer's"]
    return markdown(header, rows)


def thread_gains(outcomes: pd.DataFrame) -> list[tuple[str, str]]:
    """How much a second thread speeds up those of our fits that take 0.1 s or more."""
    seconds = outcomes[outcomes.group != GROUPS[1]].pivot(
        index="table", columns="work", values="seconds"
    )
    rows = []
    for work in seconds:
        if f"{work}, 2 threads" in seconds:
            gains = (seconds[work] / seconds[f"{work}, 2 threads"])[seconds[work] >= 0.1].dropna()
            if len(gains) > 0:
                spread = f"{gains.min():.1f}× to {gains.max():.1f}×"
                rows.append((f"{work}: a second thread", f"{gmean(gains):.1f}× ({spread})"))
    return rows


def draw_chart(outcomes: pd.DataFrame, path: Path) -> None:
    works = outcomes.work.unique().tolist()
    figure = Figure(figsize=(8.5, 1 + 0.28 * len(works)), layout="constrained")
    ax = figure.subplots()
    for group, color, shift in zip(GROUPS, COLORS, [-0.2, 0, 0.2], strict=False):
        cases = outcomes[outcomes.group == group]
        heights = [works.index(work) + shift for work in cases.work]
        ax.plot(cases.ratio, heights, "o", color=color, alpha=0.75, ms=4, label=group)
    ax.axvline(1, color=INK, linewidth=1)
    ax.set(xscale="log", xlabel="times as fast as the peer", ylim=(len(works) - 0.5, -0.5))
    ticks = [1, 2, 5, 10, 20, 50, 100]
    ax.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    ax.set_yticks(range(len(works)), works)
    ax.grid(color=GRID)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def report(outcomes: pd.DataFrame, footprint: list[tuple[str, str]]) -> str:
    measures = markdown(["Measure", "Result"], thread_gains(outcomes) + footprint)
    return f"{summary(outcomes)}\n\n{measures}"
