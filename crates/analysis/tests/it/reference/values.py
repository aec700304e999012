"""Prints values.json: what SciPy and statsmodels make of some fixed cases.

Usage: values.py > values.json
"""

import json
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable, mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

# For each stratum: the bugs and hits above the split, and those of the rest.
FEW_HITS = [[[12, 7, 30, 4]], [[12, 7, 30, 4], [5, 1, 9, 0], [0, 0, 4, 2], [40, 3, 8, 5]], [[300, 2, 40, 9], [3, 3, 3, 3]]]
MANY_HITS = [[900, 420, 1100, 470], [400, 150, 300, 90]]
# For each project: its bugs, the first tool's wins and its losses.
PROJECTS = [[[30, 9, 2], [12, 0, 1]], [[50, 9, 2], [12, 0, 3], [7, 1, 1], [90, 4, 11], [1, 1, 0]], [[3, n % 3, n % 2] for n in range(40)]]
# For each benchmark, for each project, for each bug: two features.
BENCHMARKS = [
    [[[1, 7], [2, 9]], [[2, 3]], [[4, 8], [3, 1], [0, 6]], [[5, 5]]],
    [[[6, 4]], [[9, 7], [4, 2]], [[8, 9]], [[7, 1], [3, 3]], [[10, 6]]],
]


def clustered(projects: list[list[int]]) -> list[float]:
    leads = [[1] * wins + [-1] * losses + [0] * (bugs - wins - losses) for bugs, wins, losses in projects]
    groups = np.repeat(np.arange(len(leads)), [len(lead) for lead in leads])
    model = sm.OLS(np.concatenate(leads), np.ones(len(groups)))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    return [fit.params[0], *np.clip(fit.conf_int()[0], -1, 1)]


def exact_p(strata: list[list[int]]) -> float:
    chances = np.ones(1)
    for above, hits, rest, other_hits in strata:
        law = stats.hypergeom(above + rest, hits + other_hits, above)
        chances = np.convolve(chances, law.pmf(np.arange(above + 1)))
    seen = sum(stratum[1] for stratum in strata)
    return float(min(1, 2 * chances[: seen + 1].sum(), 2 * chances[seen:].sum()))


def normal_p(strata: list[list[int]]) -> float:
    tables = [[[hits, above - hits], [other, rest - other]] for above, hits, rest, other in strata]
    return float(StratifiedTable(tables).test_null_odds(correction=True).pvalue)


def difference(strata: list[list[int]]) -> list[float]:
    rows, hit = [], []
    for place, stratum in enumerate(strata):
        for is_above, bugs, hits in [(1, *stratum[:2]), (0, *stratum[2:])]:
            rows += [[is_above, *np.eye(len(strata))[place]]] * bugs
            hit += [1] * hits + [0] * (bugs - hits)
    fit = sm.OLS(hit, np.array(rows)).fit(cov_type="HC0")
    return [fit.params[0], *fit.conf_int()[0]]


def permutation() -> dict[str, Any]:
    projects = BENCHMARKS[0] + BENCHMARKS[1]
    ranks = stats.rankdata(np.concatenate(projects), axis=0)
    means = [part.mean(axis=0) for part in np.split(ranks, np.cumsum([len(bugs) for bugs in projects])[:-1])]
    scores = stats.zscore(means)

    def shifts(first: Any, second: Any) -> Any:
        return scores[first].mean(axis=0) - scores[second].mean(axis=0)

    def test(statistic: Any) -> Any:
        return stats.permutation_test(sides, statistic, alternative="greater", n_resamples=np.inf, vectorized=False)

    sides = np.split(np.arange(len(projects)), [len(BENCHMARKS[0])])
    greatest = test(lambda first, second: np.abs(shifts(first, second)).max()).null_distribution
    return {
        "benchmarks": BENCHMARKS,
        "p": test(lambda first, second: np.square(shifts(first, second)).sum()).pvalue,
        "features": [[shift, np.mean(greatest >= abs(shift) - 1e-9)] for shift in shifts(*sides)],
    }


def main() -> None:
    disagreements = [[93, 160], [0, 0], [0, 7], [5, 6], [12, 3], [4000, 4300]]
    p_values = [0.04, 0.001, 0.03, 0.5, 0.03, 0.9]
    scorings = [[[9, 4, 4, 1, 7], [3, 3, 1, 0, 5]], [[1, 2, 3], [9, 5, 0]]]
    tallies = [[20, 0], [20, 20], [171, 79], [2141, 15]]
    values = {
        "mcnemar": [[[a, b], mcnemar([[0, a], [b, 0]], exact=True).pvalue] for a, b in disagreements],
        "holm": [p_values, list(multipletests(p_values, method="holm")[1])],
        "wilson": [[[bugs, hits], proportion_confint(hits, bugs, method="wilson")] for bugs, hits in tallies],
        "tau": [[pair, stats.kendalltau(*pair).statistic] for pair in scorings],
        "clustered": [[projects, clustered(projects)] for projects in PROJECTS],
        "strata": [[strata, exact_p(strata), difference(strata)] for strata in FEW_HITS]
        + [[MANY_HITS, normal_p(MANY_HITS), difference(MANY_HITS)]],
        "permutation": permutation(),
    }
    print("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in values.items()) + "\n}")


if __name__ == "__main__":
    main()
