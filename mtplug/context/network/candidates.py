"""The options that compete for a word in training, and those on offer to a phrasal verb."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from mtplug.context.network.examples import Examples
from mtplug.context.network.pieces import STEM, english_stem
from mtplug.context.network.softmax import Groups
from mtplug.context.rows import begins, numbers

#: A verb is offered so many of its own options and of each equivalent's, and so many in all.
_OWN, _LENT, _MOST = 150, 25, 400
#: Other forms are sought for an equivalent's best options, through so many words, and so many each.
_BEST_LENT, _PIVOTS, _KIN = 4, 2, 30
#: A phrasal verb with fewer options than this borrows from its equivalents.
_FEW = 60
_BARE = 5


def widened_groups(examples: Examples) -> tuple[Groups, dict[str, list[int]]]:
    """Each group's options, and what may be offered to each phrasal verb.

    A phrasal verb gains the options of its equivalents, and other forms of its options' heads.
    """
    groups = Groups.tally(examples.groups, examples.choices, len(examples.group_names))
    group_numbers = {name: number for number, name in enumerate(examples.group_names)}
    heads = examples.options.max(axis=1)
    has_meaning = (~examples.forms.is_function_word[heads]).tolist()
    stems = examples.vocabulary.of_word[heads, STEM]
    sources = Groups.tally(
        heads[examples.choices], examples.groups, len(examples.vocabulary.of_word)
    )

    def options_of(name: str, most: int) -> list[int]:
        return groups.of(group_numbers[name])[:most].tolist() if name in group_numbers else []

    @cache
    def kin(group: int, stem: int) -> list[int]:
        options = groups.of(group)
        alike: list[int] = options[stems[options] == stem][:_KIN].tolist()
        return alike

    def forms(option: int) -> Iterator[int]:
        """Options with the same stem, of the words that this option's head mostly translates."""
        for group in sources.of(heads[option])[:_PIVOTS].tolist() if stems[option] else ():
            yield from kin(group, int(stems[option]))

    units = [examples.group_names[group] for group in examples.phrasal_groups]
    offered = {}
    for unit in dict.fromkeys([*units, *examples.vocabulary.equivalents]):
        own = options_of(unit, _OWN)
        lenders = examples.vocabulary.equivalents.get(unit, ()) if len(own) < _FEW else ()
        lent = [options_of(english_stem(verb), _LENT) for verb in lenders]
        likely = chain(own[:_LENT], *(some[:_BEST_LENT] for some in lent))
        bare = options_of(english_stem(unit.partition(" ")[0]), _BARE)
        found = dict.fromkeys(chain(own, *lent, bare, *map(forms, likely)))
        offered[unit] = [option for option in found if has_meaning[option]][:_MOST]

    def rivals(name: str) -> list[int]:
        """A phrasal verb's options must above all outdo those of its bare verb."""
        own = groups.of(group_numbers[name]).tolist()
        if name in offered:
            bare = options_of(english_stem(name.partition(" ")[0]), _BARE)
            own = [*own[:_BARE], *bare, *own, *offered[name]]
        return list(dict.fromkeys(own))

    members = list(map(rivals, examples.group_names))
    return Groups(begins(members), numbers(list(chain.from_iterable(members)))), offered
