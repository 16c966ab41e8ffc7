"""The inflected forms of an English verb."""

import re
from functools import lru_cache

from mtplug.lexicon.irregular import PAST_FORMS

_BE = ("be", "am", "is", "are", "being", "was", "were", "been")
_PREFIX = re.compile(r".+-|be|broad|fore|for|inter|mis|off|out|over|re|under|un|up|with")
# These only look like a prefix and an irregular verb.
_REGULAR = frozenset({"behave", "belie", "relay", "repent"})
_KEEPS_E = re.compile(r"(?:[eoy]e|^singe)$")
_SHORT_ENDING = re.compile(r"(?:qu|[^aeiou]|^)[aeiou][bdfgklmnprstvz]$")
_ONE_SYLLABLE = re.compile(r"(?:^|-)y?(?:qu|[^aeiouy])*[aeiou][^aeiouy]$")
_STRESSED_ENDING = re.compile(
    r"(?:(?:ad|com|^e|^o|per|re|sub|trans)mit|(?:con|de|in|pre|re|trans)fer|cur|pel|trol"
    r"|abet|abhor|abut|acquit|allot|deter|equip|fit|format|rebut|regret)$"
)
_EITHER_ENDING = re.compile(r"(?:benefit|profit|[df]uel|dial)$")
_UNSTRESSED_ENDING = re.compile(r"(?:[aeou]r|[eo]n|[eio]t|[lrs][aio]p|[oe]m)$")
_ENDING = re.compile(r"(?<=..)(?:ing|ed|es|s)$")
_DOUBLED = re.compile(r"([^flsz])\1$|[aeiou].*ell$")
_SILENT_E = re.compile(r"(?:[cuv]|[^n]g|[^s]s|[^z]z|[^aeo]at|[^aeiou][iu][dlnr]|[bcdgkpt]l)$")


def doubled_stem(verb: str) -> str:
    """The stem with its last consonant doubled, as in `stopping` and `panicking`."""
    return verb + ("k" if verb.endswith("c") else verb[-1])


def _stems(verb: str) -> tuple[str, ...]:
    """What -ed and -ing are added to. Both spellings, where region or stress would decide."""
    if verb.endswith("ic"):
        return (doubled_stem(verb),)
    if _EITHER_ENDING.search(verb):
        return verb, doubled_stem(verb)
    if not _SHORT_ENDING.search(verb):
        return (verb,)
    if verb.endswith("s"):
        return verb, doubled_stem(verb)
    if _ONE_SYLLABLE.search(verb) or _STRESSED_ENDING.search(verb):
        return (doubled_stem(verb),)
    return (verb,) if _UNSTRESSED_ENDING.search(verb) else (verb, doubled_stem(verb))


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    if verb.endswith("z") and _SHORT_ENDING.search(verb):
        return verb + "zes"
    return verb + ("es" if re.search(r"(?:[sxz]|[csz]h|[^aeiou]o)$", verb) else "s")


def _gerunds(verb: str) -> list[str]:
    if verb.endswith("ie"):
        return [verb[:-2] + "ying"]
    if verb.endswith("e") and not _KEEPS_E.search(verb):
        return [verb[:-1] + "ing"]
    return [stem + "ing" for stem in _stems(verb)]


def _regular_pasts(verb: str) -> list[str]:
    if verb.endswith("e"):
        return [verb + "d"]
    if re.search(r"[^aeiou]y$", verb):
        return [verb[:-1] + "ied"]
    return [stem + "ed" for stem in _stems(verb)]


def regular_forms(verb: str) -> tuple[str, ...]:
    """The -s, -ing and -ed forms that the spelling rules give."""
    return (_third_person(verb), *_gerunds(verb), *_regular_pasts(verb))


@lru_cache(maxsize=4096)
def inflect(verb: str) -> tuple[str, ...]:
    """Every form of a verb in lower case, the base first: `take takes taking took taken`."""
    verb = verb.lower()
    if verb == "be":
        return _BE
    if verb in PAST_FORMS:
        return (verb, _third_person(verb), *_gerunds(verb), *PAST_FORMS[verb])
    prefix = _PREFIX.match(verb)
    if prefix and verb not in _REGULAR and verb[prefix.end() :] in PAST_FORMS:
        return tuple(prefix[0] + form for form in inflect(verb[prefix.end() :]))
    return (verb, *regular_forms(verb))


def base_forms(form: str) -> list[str]:
    """The verbs of which a word could be an inflected form, the likeliest first."""
    guesses = [verb for verb, pasts in PAST_FORMS.items() if form in pasts]
    if found := _ENDING.search(form):
        stem = form[: found.start()]
        if _DOUBLED.search(stem):
            guesses.append(stem[:-1])
        if len(stem) == 2 and stem.endswith("y"):
            guesses.append(stem[0] + "ie")
        if stem.endswith("i"):
            guesses.append(stem[:-1] + "y")
        guesses += [stem + "e", stem] if _SILENT_E.search(stem) else [stem, stem + "e"]
        guesses.append(stem[:-1])
    return [verb for verb in dict.fromkeys(guesses) if verb != form and form in inflect(verb)]
