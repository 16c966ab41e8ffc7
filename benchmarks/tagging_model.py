"""Retrain the shipped tagger model: `python benchmarks/tagging_model.py FRAMENET WORK_FOLDER`.

This turns the public corpora into the files that `mtplug tagger train` reads, and runs it.
FRAMENET is the folder `framenet_v17` of NLTK's data.
"""

import html
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from harness import MTPLUG, data_dir
from lxml import etree

from mtplug.lexicon import inflect, load_lexicon, particles
from mtplug.tagging.model.network import REACH

TAGGING = Path(__file__).parents[1] / "mtplug" / "tagging"
WORDNET = Path("/usr/share/wordnet")
ADVERBIAL = particles.ADVERBS | particles.ADVERBS_OR_PREPOSITIONS
_TRACE = re.compile(r"\*.*|0|\[.*\]")


def members(archive, wanted):
    with tarfile.open(archive) as files:
        for member in files:
            if member.isfile() and wanted in member.name:
                yield files.extractfile(member).read()


def propbank_pairs(example, words, lexicon):
    """Yield the kind and the positions of each particle or preposition of an example's verb."""
    roleset = example.getparent()
    lemma = roleset.getparent().get("lemma").partition("_")[0]
    rel = example.find("propbank/rel")
    places = [] if rel is None else [int(n) for n in re.findall(r"\d+", rel.get("relloc", ""))]
    if not places or max(places) >= len(words) or words[places[0]] not in inflect(lemma):
        return
    if re.search(r"-[nj]\b", example.get("name", "")):  # a noun's or an adjective's example
        return
    verb, *further = places
    if further:
        if further[0] > verb and words[further[0]] in particles.ADVERBS:
            yield "particle or literal", verb, further[0]
        elif further[0] > verb and words[further[0]] in ADVERBIAL:
            yield "particle or literal or selected", verb, further[0]
        return
    functions = {f"ARG{role.get('n')}": role.get("f", "").upper() for role in roleset.iter("role")}
    for argument in example.iterfind("propbank/arg"):
        start, role = argument.get("start"), argument.get("type")
        at = int(start) if start.isdigit() and argument.get("end") != start else verb
        if not verb < at < min(verb + 1 + REACH, len(words)):
            continue
        word = words[at]
        if word not in particles.ADVERBS | {"to", "by"} and lexicon.get(f"{lemma} {word}"):
            if role.startswith("ARGM") or functions.get(role) == "LOC":
                yield "free", verb, at
            elif functions.get(role) != "DIR":
                yield "selected", verb, at


def propbank(archive):
    """Rows of marked examples, and all the example sentences."""
    lexicon, rows, sentences = load_lexicon(), ["kind\tsentence"], []
    for content in members(archive, ".xml"):
        for example in etree.fromstring(content, etree.XMLParser(recover=True)).iter("example"):
            words = example.findtext("text", "").lower().replace('"', "''").split()
            sentences.append(" ".join(word for word in words if not _TRACE.fullmatch(word)))
            for kind, *pair in propbank_pairs(example, words, lexicon):
                marked = (
                    f"[{word}]" if at in pair else word
                    for at, word in enumerate(words)
                    if not _TRACE.fullmatch(word)
                )
                rows.append(f"{kind}\t" + " ".join(marked).lstrip("`' "))
    return rows, sentences


def semcor(archive):
    for content in members(archive, "tagfiles/"):
        for sentence in content.decode("latin-1").split("</s>"):
            yield " ".join(re.findall(r">([^<>\n]+)</", sentence)).replace("_", " ")


def masc(archive):
    with zipfile.ZipFile(archive) as files:
        for name in files.namelist():
            if re.search(r"(spoken|written)/.*\.txt", name):
                for line in files.read(name).decode(errors="replace").splitlines():
                    yield " ".join(token.rpartition("_")[0] for token in line.split())


def framenet(folder):
    for path in sorted(folder.glob("lu/*.xml")):
        yield from map(html.unescape, re.findall(r"<text>([^<\n]+)</text>", path.read_text()))


def wordnet_examples():
    for part in ("verb", "adv", "adj", "noun"):
        yield from re.findall(r'"([^"\n]+)"', (WORDNET / f"data.{part}").read_text())


def arguments(framenet_folder, work):
    """Write the converted corpora to `work`, and return the arguments of `tagger train`."""
    gold, parallel = data_dir() / "pv-gold", data_dir() / "parallel"
    more = gold / "more"
    rows, sentences = propbank(more / "propbank-frames.tar.gz")
    sentences += [*semcor(more / "semcor3.0.tar.gz"), *masc(more / "masc_tagged.zip")]
    sentences += [*wordnet_examples(), *framenet(framenet_folder)]
    for name, lines in (("propbank.tsv", rows), ("text.en", sentences)):
        (work / name).write_text("\n".join(lines).replace("``", '"').replace("''", '"') + "\n")
    treebanks = [
        *(gold / "en_ewt-ud-train.conllu.gz", gold / "streusle-train.cupt.gz"),
        *(more / "childes.conllu.gz", more / "eslspok.conllu.gz"),
    ]
    options = {
        "--examples": [TAGGING / "training" / "english-examples.tsv", work / "propbank.tsv"],
        "--exclude": [gold / f"en_ewt-ud-{part}.conllu.gz" for part in ("dev", "test")],
        "--text": [work / "text.en", *sorted(parallel.glob("*/train.en.gz"))],
        "--wordnet": [WORDNET],
        "--checkpoints": [work],
        "--output": [TAGGING / "model" / "english.npz"],
    }
    return [*treebanks, *(f"{name}={path}" for name, paths in options.items() for path in paths)]


if __name__ == "__main__":
    framenet_folder, folder = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([*MTPLUG, "tagger", "train", *arguments(framenet_folder, folder)], check=True)
