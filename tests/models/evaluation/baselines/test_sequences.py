from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import log_softmax

from treegraft.models.evaluation.baselines.classifiers import Me, Memm
from treegraft.models.evaluation.baselines.sequences import likeliest_first, marginals, viterbi

SEQUENCES = list(product(range(3), repeat=5))


def random_scores(seed, *shape):
    return log_softmax(np.random.default_rng(seed).normal(0, 2, shape), axis=-1)


@pytest.mark.parametrize("seed", range(5))
def test_top_k_is_the_sorted_enumeration(seed):
    scores = random_scores(seed, 5, 3)
    expected = sorted(((scores[range(5), each].sum(), each) for each in SEQUENCES), reverse=True)
    found = list(likeliest_first(scores))
    assert [tuple(labels) for _, labels in found] == [labels for _, labels in expected]
    assert [score for score, _ in found] == pytest.approx([score for score, _ in expected])


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_and_marginals_agree_with_enumeration(seed):
    steps, expected = random_scores(seed, 5, 3, 3), np.zeros((5, 3))
    scores = {
        each: sum(steps[at, a, b] for at, (a, b) in enumerate(pairwise((0, *each)))) for each in SEQUENCES
    }
    for labels, score in scores.items():
        expected[range(5), labels] += np.exp(score)
    assert tuple(viterbi(steps)) == max(scores, key=scores.get)
    assert np.exp(marginals(steps)) == pytest.approx(expected)


def test_only_memm_can_learn_that_labels_alternate():
    features, labels = np.full((8, 1), 0x1234), np.array([1, 2] * 4)
    by_me, by_memm = (kind.trained([(features, labels)], 3)(features) for kind in (Me, Memm))
    assert np.exp(by_me[:, 1:]) == pytest.approx(0.5, abs=0.05)
    assert viterbi(by_memm).tolist() == labels.tolist()
