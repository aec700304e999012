"""Scores of chances, for the parts of a study that its own tables do not split out."""

from itertools import groupby

# A chance, and whether the attempt was good.
Judged = tuple[float, bool]


def average_precision(judged: list[Judged]) -> float:
    """As scikit-learn defines it: equal chances count together."""
    seen, found, total = 0, 0, 0.0
    for _, tied in groupby(sorted(judged, reverse=True), key=lambda it: it[0]):
        verdicts = [good for _, good in tied]
        seen, found = seen + len(verdicts), found + sum(verdicts)
        total += sum(verdicts) * found / seen
    return total / found


def wins_of_good(judged: list[Judged]) -> list[float]:
    """For each good and bad pair, 1 if the good one has the higher chance, and a half for a tie. The mean is the AUC."""
    good, bad = ([chance for chance, is_good in judged if is_good == wanted] for wanted in [True, False])
    return [(own > other) + (own == other) / 2 for own in good for other in bad]
