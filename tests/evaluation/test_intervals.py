"""Known answers, and coverage in seeded simulations. `pytest -s` prints the figures."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

from avf.evaluation.intervals import difference_interval, rate_interval, reduction_interval
from avf.evaluation.metrics import weighted_eers_and_areas
from avf.evaluation.resampling import Resampling

TRIALS = 1000
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
# Speakers, tokens each, and the standard deviation of their log odds of an error. At 1.2 and a
# mean of 8%, one speaker in ten is under 1% and one in ten over 19%.
DESIGNS = [(1, 48, 0), (1, 600, 0), (4, 48, 0), (4, 48, 1.2), (11, 16, 0), (11, 16, 1.2)]
DESIGNS += [(4, 400, 1.2), (11, 150, 1.2)]


def resampling_of(speakers, tokens):
    speaker = np.repeat(np.arange(speakers), tokens)
    return Resampling.of(list(speaker), list(range(len(speaker))), 0)


def with_errors(resampling, places):
    return resampling.means(np.isin(np.arange(len(resampling.block)), places))


def covers(interval, truth):
    """An undefined interval, as against a baseline without errors, claims nothing."""
    return not (truth < interval[1] or truth > interval[2])


@pytest.mark.parametrize("errors", [0, 30, 150])
def test_independent_tokens_get_wilsons_interval(errors):
    resampling = resampling_of(1, 400)
    _, *bounds = rate_interval(with_errors(resampling, range(errors)), resampling, 400)
    assert bounds == pytest.approx(proportion_confint(errors, 400, method="wilson"), abs=0.001)


@pytest.mark.parametrize("speakers", [1, 3])
def test_more_errors_never_lower_the_upper_bound_below_that_for_none(speakers):
    resampling = resampling_of(speakers, 600 // speakers)
    highs = [
        rate_interval(with_errors(resampling, np.arange(count) * 211 % 600), resampling, 600)[2]
        for count in range(30)
    ]
    assert min(highs[1:]) > highs[0]
    assert speakers > 1 or highs == sorted(highs)


@pytest.mark.parametrize(
    ("speakers", "ours", "theirs", "clear"),
    [
        (1, [], [7], False),
        (3, [], [7, 207, 407], False),
        (4, [300], [300, 301, 302, 303, 304, 450], False),
        (1, [], range(0, 600, 50), True),
        (3, [], range(0, 600, 50), True),
    ],
)
def test_a_few_errors_are_no_clear_difference(speakers, ours, theirs, clear):
    resampling = resampling_of(speakers, 600 // speakers)
    pair = with_errors(resampling, ours), with_errors(resampling, theirs)
    reduction, low, _ = reduction_interval(*pair, resampling, 600)
    assert reduction == pytest.approx(1 - len(ours) / len(theirs))
    assert (low > 0) == (difference_interval(*pair, resampling, 600)[2] < 0) == clear


def test_tokens_that_fail_together_count_once():
    single = resampling_of(1, 100)
    repeated = Resampling.of([0] * 500, list(np.arange(500) // 5), 0)
    assert rate_interval(with_errors(repeated, range(50)), repeated, 500) == pytest.approx(
        rate_interval(with_errors(single, range(10)), single, 100)
    )


def centre_for(rate, spread):
    """The mean log odds at which speakers with this spread have this mean rate."""
    return brentq(lambda x: np.average(expit(x + spread * NODES), weights=WEIGHTS) - rate, -15, 5)


@pytest.mark.parametrize("rate", [0.01, 0.08, 0.25])
@pytest.mark.parametrize(("speakers", "tokens", "spread"), DESIGNS)
def test_coverage_and_false_alarms(speakers, tokens, spread, rate):
    """Two equal methods, and one with half their errors. Half of the tokens' luck is shared."""
    rng, resampling = np.random.default_rng(0), resampling_of(speakers, tokens)
    count, outcomes = speakers * tokens, []
    centres = [centre_for(own, spread) for own in (rate, rate, rate / 2)]
    for _ in range(TRIALS):
        hardness, luck = rng.normal(0, spread, speakers), rng.random(count)
        first, second, better = (
            resampling.means(
                np.where(rng.random(count) < 0.5, luck, rng.random(count))
                < expit(centre + hardness).repeat(tokens)
            )
            for centre in centres
        )
        outcomes.append(
            [
                covers(rate_interval(first, resampling, count), rate),
                covers(reduction_interval(better, first, resampling, count), 0.5),
                covers(difference_interval(better, first, resampling, count), -rate / 2),
                not covers(reduction_interval(second, first, resampling, count), 0),
                not covers(difference_interval(second, first, resampling, count), 0),
            ]
        )
    shares = 100 * np.mean(outcomes, axis=0)
    print(f"\n{speakers} × {tokens}, spread {spread}, rate {rate}: {shares.round(1)}")
    assert shares[:3].min() >= 92
    assert shares[3:].max() <= 6
    assert rate < 0.25 or shares[:3].max() <= 99


@pytest.mark.parametrize(("speakers", "words"), [(1, 800), (4, 200), (11, 200)])
def test_eer_and_auc_intervals_cover_the_truth_when_repeats_overlap(speakers, words):
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(speakers), words)
    labels, spread, hits = np.arange(len(speaker)) % 8 == 0, 0.4 * (speakers > 1), []
    truth = norm.cdf(-2 / (np.hypot(1, 0.3) + np.sqrt(1 + 0.3**2 + spread**2)))
    above_curve = norm.cdf(-2 / np.sqrt(2 * (1 + 0.3**2) + spread**2))
    for _ in range(200):
        word = labels * rng.normal(2, spread, speakers)[speaker] + rng.normal(size=len(speaker))
        rows = np.nonzero(rng.random((10, len(word))) < 0.25)[1]
        scores = word[rows] + rng.normal(0, 0.3, len(rows))
        resampling = Resampling.of(list(speaker[rows]), list(rows // 20), 0)
        eers, areas = resampling.replicates(
            partial(weighted_eers_and_areas, scores, labels[rows])
        ).T
        pairs = (eers, truth), (1 - areas, above_curve)
        hits.append([covers(rate_interval(r, resampling, labels.sum()), true) for r, true in pairs])
    shares = np.mean(hits, axis=0)
    print(f"\n{speakers} speakers: {100 * shares}")
    assert shares.min() >= 0.92
    assert shares[0] <= 0.99
