"""The optimiser, with a decoder that chooses among fixed hypotheses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtplug import MtplugError
from mtplug.experiment.tuning.optimiser import rerank, tune
from mtplug.moses.nbest import read_nbest

REFERENCES = [" ".join(f"w{n}.{at}" for at in range(8)) for n in range(40)]
START = {"Good": [0.1], "Noise": [1.0, 1.0], "Unknown": [1.0]}


def decoder(seed, listed=5):
    """`Good` counts a hypothesis' right words. One hypothesis has an unlisted, fatal cost."""
    random, hypotheses = np.random.default_rng(seed), []
    for reference in REFERENCES:
        own = [(reference, 8, random.normal(size=2), -100)]
        for right in random.integers(2, 8, 30):
            words = reference.split()[:right] + ["x"] * (8 - right)
            own.append((" ".join(words), right, random.normal(size=2), 0))
        hypotheses.append(own)

    def decode(weights):
        lines = []
        for number, own in enumerate(hypotheses):
            totals = [g * weights["Good"][0] + n @ weights["Noise"] + u for _, g, n, u in own]
            for at in np.argsort(totals)[::-1][:listed]:
                text, good, (a, b), _ = own[at]
                lines.append(
                    f"{number} ||| {text} ||| Good= {good} Noise= {a} {b} ||| {totals[at]}"
                )
        return read_nbest("\n".join(lines).encode(), weights)

    return decode


@settings(max_examples=5)
@given(st.integers(0, 99))
def test_runs_find_the_useful_feature_and_agree(seed):
    runs = [tune(decoder(seed), REFERENCES, START, seed=run) for run in (1, 2)]
    for run in runs:
        assert run.bleu > run.history[0] + 15
        assert run.weights["Good"][0] > 2 * max(map(abs, run.weights["Noise"]))
        assert run.weights["Unknown"] == [1.0]
    assert runs[0].history != runs[1].history or runs[0].weights != runs[1].weights
    assert runs[0].bleu == pytest.approx(runs[1].bleu, abs=1)


def test_the_result_is_never_below_the_start():
    best = {"Good": [1.0], "Noise": [0.0, 0.0], "Unknown": [1.0]}
    tuning = tune(decoder(1), REFERENCES, best)
    assert (tuning.weights, tuning.bleu) == (best, tuning.history[0])


def test_reranking_keeps_a_cost_that_moses_does_not_list():
    tuning = rerank(decoder(1, listed=31)(START), REFERENCES, START)
    assert tuning.history[0] + 15 < tuning.bleu < 100


def test_a_lost_sentence_is_an_error():
    with pytest.raises(MtplugError, match="lack some"):
        tune(decoder(1), [*REFERENCES, "one more"], START)


def test_sparse_features_segment_marks_and_further_fields_are_passed_over():
    lists = b"0 ||| a |0-0| |1-1| b |2-3|  ||| A= 1 2 w_a= 1 B= 3 ||| -4 ||| 0-0\n"
    lists += b"1 |||  ||| A= 5 6 B= 7 ||| -8\n"
    found = read_nbest(lists, {"A": [0, 0], "B": [0]})
    assert found.texts([0, 1]) == ["a b", ""]
    assert np.hstack([*found.features.values(), found.totals[:, None]]).tolist() == [
        [1, 2, 3, -4],
        [5, 6, 7, -8],
    ]
