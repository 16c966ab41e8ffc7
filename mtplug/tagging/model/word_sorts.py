"""Sorts of single words that a treebank is too small to teach. The lists are model-labelled."""

from collections.abc import Mapping

import numpy as np

from mtplug.tagging.matches import Table

# A word's sort has its group as a particle in the lowest bits, and above them these.
GROUP_BITS, CORE_GROUP = 7, 1
PATH, TIME, MOTION = 1 << 3, 1 << 4, 1 << 6

# Treebanks treat the particles of one group much alike.
_GROUPS = (
    "up down out off",
    "back away together forward apart ahead aside forth",
    "in on",
    "over around round through along about by across",
)
# `ran up the stairs`: before these, a particle tends to be a preposition.
_PATHS = (
    "aisle alley avenue back bank beach bed bench bike boat boulevard branch bridge bus canal"
    " canyon cheek chimney cliff coast corridor creek deck door drain drive driveway edge face"
    " field floor freeway gangway grass ground hall hallway highway hill hillside horse island"
    " ladder lane ledge length line list market middle motorway mountain neck page passage path"
    " pavement pipe plane platform pole rail ramp rank ridge river road roof rope runway shaft"
    " shelf shore side sidewalk slope spine stage stair staircase stairway step stream street"
    " surface table throat toilet track trail train tree tunnel valley wall window"
)
# `gave up last year`, `called in the morning`: these are seldom a verb's object.
_TIMES = (
    "afternoon april august autumn century day decade december evening february friday future hour"
    " january july june march may minute moment monday month morning night november october past"
    " period saturday season second september spring summer sunday thursday time today tomorrow"
    " tonight tuesday wednesday week weekend winter year yesterday"
)
# After these, a particle tends to keep its own meaning.
_MOTION_VERBS = (
    "amble be bend bounce clamber climb come continue crawl creep cruise cycle dart dash disappear"
    " dive drift drip drive drop fall flee float flow fly gallop gaze get glance glide go head hike"
    " hobble hop hurry jog jump kneel lean leap lie limp live look march move paddle parade pedal"
    " peer plod plunge proceed race ride rise roam roll rumble run rush sail saunter scamper"
    " scramble scurry shuffle sink sit skate ski skid skip slide slip sneak speed sprint stagger"
    " stand stare stay step stomp storm stream stride stroll strut stumble swim tiptoe travel trek"
    " trickle trot trudge tumble waddle wade walk wander"
)


def word_sorts(numbers: Mapping[str, int]) -> Table:
    """The sort of each word of a vocabulary, by its number."""
    sorts = np.zeros(len(numbers), np.int32)
    lists = [
        (sort, text.split()) for sort, text in (*enumerate(_GROUPS, 1), (MOTION, _MOTION_VERBS))
    ]
    for sort, nouns in ((PATH, _PATHS), (TIME, _TIMES)):
        lists.append((sort, [noun + ending for noun in nouns.split() for ending in ("", "s")]))
    for sort, words in lists:
        sorts[[numbers[word] for word in words if word in numbers]] |= sort
    return sorts
