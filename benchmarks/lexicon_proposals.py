"""How many hidden entries `propose` finds again: `lexicon_proposals.py [SEED]`."""

import random
import sys
import time

from harness import data_dir, print_table

from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.tagging import Tagger, propose_entries
from mtplug.tagging.curation.concordance import Concordance

#: Each corpus, and whether it is raw text.
CORPORA = {"europarl-en-fr": False, "tatoeba-en-fr": True, "mixed-en-bg": True}
HIDDEN, LEAST_USES, FIRST = 200, 5, 50


def hiding_row(name: str, raw: bool, seed: int) -> list[object]:
    path, lexicon = data_dir() / "parallel" / name / "train.en.gz", load_lexicon()
    uses = Concordance(path, Tagger(lexicon), raw=raw).listed_uses()
    common = sorted(lemma for lemma in uses if len(uses[lemma].verb) >= LEAST_USES)
    hidden = set(random.Random(seed).sample(common, HIDDEN))
    tagger = Tagger(Lexicon(entry for entry in lexicon if entry.lemma not in hidden))
    start = time.process_time()
    found = [proposal.lemma for proposal in propose_entries(path, tagger=tagger, raw=raw)]
    seconds = time.process_time() - start
    return [name, len(hidden & {*found}), len(hidden & {*found[:FIRST]}), len(found), seconds]


def report_proposals(seed: int = 3) -> None:
    header = ["Corpus", f"Found of {HIDDEN}", f"Hidden in first {FIRST}", "Proposals", "CPU s"]
    print_table(header, [hiding_row(name, raw, seed) for name, raw in CORPORA.items()])


if __name__ == "__main__":
    report_proposals(*map(int, sys.argv[1:]))
