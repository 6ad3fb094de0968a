import numpy as np
from scipy.stats import norm

from petfish.stats import bootstrap, metrics

RUNS = 200


def pairs_that_share_words(rng, words=(80, 25), count=300):
    """Simulated pairs. A few hypernyms are in very many, and each word has its own effect."""
    popularity = 1 / np.arange(1, words[1] + 1) ** 0.7
    hyponyms = rng.integers(words[0], size=count)
    hypernyms = words[0] + rng.choice(words[1], count, p=popularity / popularity.sum())
    effects = 0.6 * rng.normal(size=sum(words))
    return hyponyms, hypernyms, effects[hyponyms] + effects[hypernyms]


def test_intervals_over_words_cover_where_intervals_over_pairs_do_not():
    rng, truth = np.random.default_rng(0), norm.cdf(1 / np.sqrt(1 + 2 * 0.6**2))
    covered = []
    for _ in range(RUNS):
        hyponyms, hypernyms, ease = pairs_that_share_words(rng)
        right = 1 + ease + rng.normal(size=len(ease)) > 0
        units = (hyponyms, hypernyms), (np.arange(len(right)),)
        ends = [bootstrap.interval(metrics.mean(right, bootstrap.cluster_weights(rng, *by))) for by in units]
        covered.append([low <= truth <= high for low, high in ends])
    by_words, by_pairs = np.mean(covered, axis=0)
    assert 0.92 <= by_words < 1
    assert by_pairs < 0.8


def differences(rng, leads):
    scores = rng.normal(size=(len(leads), 100)) + np.array(leads)[:, None]
    weights = bootstrap.cluster_weights(rng, np.arange(100))
    draws = np.array([metrics.mean(row, weights) for row in scores])
    pairs = [(first, second) for second in range(len(leads)) for first in range(second)]
    return bootstrap.paired_differences(scores.mean(axis=1), draws, pairs)


def test_among_equal_theories_any_false_lead_is_found_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    false_alarms = [any(one.is_real for one in differences(rng, [0] * 6)) for _ in range(RUNS)]
    assert 0.01 <= np.mean(false_alarms) <= 0.1


def test_a_true_lead_is_found():
    lead, *_ = differences(np.random.default_rng(0), [1, 0, 0])
    assert lead.is_real and lead.p < 0.01 and lead.low < 1 < lead.high


def test_too_few_clusters_give_no_interval():
    assert bootstrap.cluster_weights(np.random.default_rng(0), np.arange(100) % 7) is None
    assert bootstrap.interval(None) == (None, None)
