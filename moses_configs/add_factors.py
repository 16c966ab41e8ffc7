"""Give tokenised text its lemmas and POS tags from spaCy, as word|lemma|pos.

python add_factors.py en_core_web_sm train.en.gz train.factored.en --lines 10000
"""

from itertools import islice

import click
import spacy
from spacy.tokens import Doc

from mtplug.io.reading import read_lines
from mtplug.io.writing import text_output
from mtplug.moses import escape, split_tokens, unescape


def factored(token):
    lemma = "_".join(token.lemma_.lower().split()) or token.text
    # French tags name only the word class, and generation needs gender, number and tense.
    tag = token.tag_ if token.tag_ != token.pos_ else "+".join([token.pos_, *token.morph])
    return "|".join(map(escape, (token.text, lemma, tag or "X")))


@click.command(help=__doc__)
@click.argument("model")
@click.argument("text")
@click.argument("output")
@click.option("--lines", type=int, help="Stop after this many.")
def main(model, text, output, lines):
    nlp = spacy.load(model, exclude=["parser", "ner"])
    sentences = (split_tokens(unescape(line)) for line in islice(read_lines(text), lines))
    with text_output(output) as stream:
        for doc in nlp.pipe(Doc(nlp.vocab, words=words) for words in sentences):
            print(*map(factored, doc), file=stream)


if __name__ == "__main__":
    main()
