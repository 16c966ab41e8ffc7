"""How a particle may relate to a word before it."""

from enum import Flag, auto


class Relation(Flag):
    """One relation, or a union of those that an annotation leaves open."""

    PARTICLE = auto()
    LITERAL = auto()
    SELECTED = auto()  # a preposition that the verb asks for: `wait for the bus`
    FREE = auto()  # a preposition of time, place or manner: `wait for an hour`
    UNRELATED = auto()
    PREPOSITIONAL = SELECTED | FREE
    UNKNOWN = PARTICLE | LITERAL | PREPOSITIONAL | UNRELATED


#: In the order of the network's outputs.
LINKS = (Relation.PARTICLE, Relation.LITERAL, Relation.SELECTED, Relation.FREE)
