import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn import metrics as reference

from petfish.stats import metrics, thresholds
from petfish.stats.reliability import noise_ceiling

seeds = st.integers(0, 10**6)


def tied_cases(seed):
    """Scores with many ties, and whole weights, which mean repeated cases."""
    rng = np.random.default_rng(seed)
    scores, counts = rng.integers(6, size=40).astype(float), rng.integers(4, size=40)
    return rng.random(40) < (scores + 2) / 9, scores, counts


@given(seeds)
def test_weighted_auc_is_scikit_learns(seed):
    truth, scores, counts = tied_cases(seed)
    expected = reference.roc_auc_score(truth, scores, sample_weight=counts)
    assert metrics.auc(truth, scores, counts[None])[0] == pytest.approx(expected)


@given(seeds)
def test_weighted_spearman_is_scipys_on_repeated_cases(seed):
    _, first, counts = tied_cases(seed)
    second = first + tied_cases(seed + 1)[1]
    expected = spearmanr(first.repeat(counts), second.repeat(counts)).statistic
    assert metrics.spearman(first, second, counts[None])[0] == pytest.approx(expected)


@given(seeds)
def test_decision_metrics_are_scikit_learns(seed):
    truth, scores, counts = tied_cases(seed)
    said = scores > 2
    for name, values in metrics.decision_metrics(metrics.outcomes(truth, said), counts[None]).items():
        expected = getattr(reference, f"{name}_score")(truth, said, sample_weight=counts)
        assert values[0] == pytest.approx(expected)


def test_an_undefined_score_is_nan():
    ones = np.ones((1, 3))
    assert np.isnan(metrics.spearman(np.zeros(3), np.arange(3), ones))
    assert np.isnan(metrics.auc(np.ones(3, bool), np.arange(3), ones))


@given(seeds)
def test_no_threshold_is_more_accurate_than_the_best(seed):
    truth, scores, _ = tied_cases(seed)
    best = max(np.mean((scores >= cut) == truth) for cut in np.arange(7))
    assert np.mean((scores >= thresholds.best_threshold(truth, scores)) == truth) == best


def test_a_cases_own_fold_has_no_say_in_its_threshold():
    truth, scores, _ = tied_cases(0)
    folds = np.arange(40) % 4
    before = thresholds.cross_validated(truth, scores, folds)
    after = thresholds.cross_validated(truth ^ (folds == 0), scores, folds)
    assert np.array_equal(before[folds == 0], after[folds == 0])


def test_a_group_stays_in_one_fold():
    groups = np.arange(100) // 4
    folds = thresholds.deal_folds(groups, np.random.default_rng(0)).reshape(-1, 4)
    assert (folds == folds[:, :1]).all() and len(np.unique(folds)) == thresholds.FOLDS


def test_the_ceiling_is_what_the_truth_itself_would_score():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    ratings = truth[:, None] + 2 * rng.normal(size=(2000, 10))
    ceiling = noise_ceiling(ratings, np.ones((1, 2000)), rng)[0]
    assert ceiling == pytest.approx(spearmanr(truth, ratings.mean(axis=1)).statistic, abs=0.02)
    assert np.isnan(noise_ceiling(ratings[:, :1], np.ones((1, 2000)), rng))
