"""A toy German, in which the aligner never links a separated prefix."""

import math
from itertools import product

import numpy as np
import pytest

import mtplug
from mtplug.context.network.forms import lemma_numbers, separated_prefixes
from mtplug.context.network.pairs import Pairs
from mtplug.context.network.training import train_network
from mtplug.context.rows import numbers
from mtplug.context.stage import ContextStage

VERBS = {"call": "rufen", "turn": "drehen", "put": "legen", "give": "geben"}
PARTICLES = {"off": "ab", "up": "auf", "out": "aus"}
FILLER = ("the team " * 20, "die gruppe " * 20, " ".join(f"{n}-{n}" for n in range(40)))
TABLE = {"we": ["wir"], "it": ["es"], "will": ["werden"], ".": ["."]}
TABLE |= {"turn": ["drehen", "abdrehen"], "off": ["weg", "auf"]}


def pairs():
    for (verb, root), (particle, prefix) in product(VERBS.items(), PARTICLES.items()):
        yield f"we {verb} it {particle} .", f"wir {root} es {prefix} .", "0-0 1-1 2-2 4-4"
        links = "0-0 1-1 2-3 3-2 4-3 5-4"
        yield f"we will {verb} it {particle} .", f"wir werden es {prefix}{root} .", links


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    paths = [folder / name for name in ("en", "de", "align")]
    for path, lines in zip(paths, zip(*[*pairs()] * 3, *[FILLER] * 40, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    network = train_network(*paths, folder / "network", tagger=mtplug.Tagger(), budget=100_000)
    return ContextStage(network)


def lookup(phrase):
    rows = (
        f"{phrase.decode()} ||| {t} ||| 1 1 0.5 1 ||| 0-0\n" for t in TABLE.get(phrase.decode(), ())
    )
    return "".join(rows).encode(), b""


def choices(stage, line):
    """For each word, the targets of its own rows with their values in the column `choice`."""
    made = stage.build([line], lookup)
    found = {name: {} for name in made.input[0].split()}
    for row in made.table.decode().splitlines():
        source, target, scores, _ = map(str.strip, row.split("|||"))
        found[source][target] = math.log(float(scores.split()[4]))
    return list(found.values())


@pytest.mark.parametrize(
    ("line", "verb", "prefix"),
    [("we turn it off .", "drehen", "ab"), ("we will turn it off .", "abdrehen", "")],
)
def test_verb_and_particle_agree_on_the_prefix(stage, line, verb, prefix):
    *_, verbs, _, particles, _ = choices(stage, line)
    assert max(verbs, key=verbs.get) == verb
    assert max(particles, key=particles.get) == prefix
    # Moses could not lose a prefix that the verb needs, or add one, if it wanted to.
    assert set(particles) <= ({prefix} if prefix else {"", "weg"})


def test_the_forms_of_a_word_share_a_lemma():
    words = ["annuler", "annulerons", "reprendre", "annulé", "représenter", "reprend", "an"]
    assert lemma_numbers(words) == [1, 1, 3, 1, 5, 3, 7]


def test_a_phrasal_verb_gets_the_prefix_that_the_target_text_gave_to_another_word():
    # Thrice `called it off` and `sagte ausflug ab .`, whose words are numbered 2, 4, 3 and 1.
    links = [(0, 0), (1, 1)] * 3
    pairs = Pairs(*map(numbers, ([0, 3, 6], [3] * 3, [4] * 3, [2, 4, 3, 1] * 3, [2] * 3, links)))
    places, found = numbers([(0, 0), (0, 0), (2, 1)] * 3), numbers([(1, 2), (5, 6), (9, 10)])
    mended = separated_prefixes(pairs, places, found, np.arange(5) < 2)
    assert mended.tolist() == [[0, 2], [4, 6], [8, 10]]
