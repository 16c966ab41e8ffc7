"""Cutting raw English into tokens as treebanks do, without changing a character."""

import re

#: One token. The pattern has one group, so that `split` gives blanks and tokens by turns.
ENGLISH_TOKEN = re.compile(
    r"""( https?://\S*[\w/] | &\#?\w+;
        | \w+(?=n['’]t\b) | n['’]t\b | ['’](?:s|t|re|ve|ll|d|m|em)\b
        | (?:[a-z]\.){2,} | \b(?:mr|mrs|ms|dr|st)\. | \d+(?:[.,:/]\d+)+
        | [\w\u0300-\u036f]+(?:(?:[-\u00ad\u2010\u2011]|&(?!\#?\w+;))[\w\u0300-\u036f]+)*
        | \.{2,} | \S )""",
    re.IGNORECASE | re.VERBOSE,
)


def tokenise_english(text: str) -> list[str]:
    """Split raw English: `They didn't go.` gives `They`, `did`, `n't`, `go` and `.`."""
    return ENGLISH_TOKEN.findall(text)
