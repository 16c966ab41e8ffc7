"""Fit the weights of PV adequacy to the labels that are not held out, and store them.

python benchmarks/adequacy_fit.py [references] ["training text"] [encoder] ...

An output's score is that of its best word, so this is logistic regression over a soft maximum.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from adequacy_labels import as_systems, labelled
from scipy.optimize import minimize
from scipy.special import expit

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.phrasal.adequacy.measure import BIAS, WEIGHTS, Adequacy, vouched_for
from mtplug.evaluation.phrasal.source import Source
from mtplug.tagging import Tagger

HELPS = {
    "references": [(), ("dictionary",)],
    "training text": [("text",)],
    "encoder": [("encoder",)],
    "encoder and training text": [("encoder", "text")],
}
# Evidence whose direction is known may not take the other, which keeps the weights general.
FOR = """form forms_found lemma_found aligned_words other_prefix same_prefix shared_root
other_meaning context seen content unexplained new as_transparent_verb equivalent_of_this_sense
paraphrases_reference paraphrases_lemma same_particle near_reference near_lemma
very_near_reference"""
AGAINST = """lost_prefix other_context any_literal any_english commoner_for_verb as_particle
many_senses many_translations seen_in_any_sense equivalent_of_other_sense more_literal"""
EITHER = """both_seen familiar prepositional reference_weight reference_familiar reference_literal
reference_paraphrases_lemma as_verb transparent reference_near_lemma"""
BOUNDS = {
    **dict.fromkeys(FOR.split(), (0, None)),
    **dict.fromkeys(AGAINST.split(), (None, 0)),
    **dict.fromkeys(EITHER.split(), (None, None)),
}
# How much each kind of case counts in all, if right and if wrong. Right ones count for more,
# since a measure that rejects free translations misleads the most.
SHARES = {
    "moses": (6, 2),
    "hard": (3, 1.5),
    "human": (5.5, 0),
    "news": (2, 1),
    "commonest": (0.2, 2.3),
    "bare": (0.05, 1),
    "unrelated": (0, 1),
    "dropped": (0, 0.3),
}
# A further factor for the right ones, set by how many wrong ones pass in `development`.
LENIENCE = {"references": 1.25, "encoder": 0.75}
SHARPNESS, PENALTY = 3, 0.3


def gather(helps):
    """Yield each case with the evidence on those of its words that could be accepted."""
    for part, cases in labelled(held_out=False).items():
        source = Source(part.lines("en"), Tagger())
        references = [Stream("", "", part.lines(part.language))]
        for wanted in helps:
            measure = Adequacy(source, references, **part.help(wanted))
            for lines, judged in as_systems(cases, source):
                output = measure.read(lines)
                evidence = measure.evidence(output, measure.wanted[0])
                usable = vouched_for(evidence) & measure.wanted[0].found[output.uses]
                for use, case in judged:
                    if (rows := usable & (output.uses == use)).any():
                        yield case, {name: values[rows] for name, values in evidence.items()}


def fit(kind):
    cases, evidence = zip(*gather(HELPS[kind]), strict=True)
    names = [name for name in BOUNDS if name in evidence[0]]
    words = np.stack([np.concatenate([one[name] for one in evidence]) for name in names], axis=1)
    sizes = [len(one["content"]) for one in evidence]
    starts, case_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    right = np.array([case.right for case in cases])
    counts = Counter((case.kind, case.right) for case in cases)
    shares = np.array(
        [SHARES[c.kind][0 if c.right else 1] / counts[c.kind, c.right] for c in cases]
    )
    shares[right] *= LENIENCE.get(kind, 1)
    shares /= shares.mean()

    def loss(point):
        weights, bias = point[:-1], point[-1]
        scores = SHARPNESS * (words @ weights + bias)
        pooled = np.logaddexp.reduceat(scores, starts)
        odds = pooled / SHARPNESS
        slopes = (shares * (expit(odds) - right))[case_of] * np.exp(scores - pooled[case_of])
        value = shares @ (np.logaddexp(0, odds) - right * odds) + PENALTY * weights @ weights
        return value, np.append(slopes @ words + 2 * PENALTY * weights, slopes.sum())

    start = [0.5 if name in FOR.split() else 0 for name in names]
    bounds = [*map(BOUNDS.get, names), (None, None)]
    best = minimize(loss, [*start, -2], jac=True, bounds=bounds, tol=1e-10).x.round(2).tolist()
    return {name: value for name, value in zip([*names, BIAS], best, strict=True) if value}


def main():
    fitted = {kind: fit(kind) for kind in sys.argv[1:] or HELPS}
    path = Path(str(WEIGHTS))
    path.write_text(json.dumps(json.loads(path.read_text()) | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
