"""Assembling a large Wiktionary dump from the sample pages, in the proportions of a real one."""

import bz2
import random
import re
from collections.abc import Iterator
from html import escape
from itertools import islice
from pathlib import Path

from harness import data_dir

from mtplug.io.reading import read_text
from mtplug.lexicon import Entry, load_lexicon
from mtplug.support.threads import map_in_order

HEADER = b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">\n'
FOOTER = b"</mediawiki>\n"
PAGES_PER_STREAM = 100
# About 5,000 of 9 million pages are phrasal verbs. Each also gets three pages for its forms here,
# and another title that ends in a particle. All are scattered evenly, the worst case for an index.
PAGES_PER_PHRASAL_VERB = 1800
MULTIWORD_SHARE = 0.08

Page = tuple[str, str]


def sample_pages() -> list[str]:
    dumps = sorted((data_dir() / "wiktionary").glob("enwiktionary-*.xml.*"))
    return [page for dump in dumps for page in re.findall(r"(?s)<page>.*?</page>", read_text(dump))]


def rewritten(page: str, title: str, text: str | None = None) -> Page:
    page = re.sub("<title>.*?</title>", f"<title>{title}</title>", page, count=1)
    if text is not None:
        page = re.sub("(?s)<text.*</text>", lambda _: f"<text>{escape(text, False)}</text>", page)
    return title, f"  {page}\n"


def pages_for(entry: Entry, shell: str, shut_up: str) -> Iterator[Page]:
    verb, _, rest = entry.lemma.partition(" ")
    text = re.sub(r"\{\{en-verb.*", "{{en-verb|*}}", shut_up).replace("shuts", entry.forms[1])
    yield rewritten(shell, entry.lemma, text)
    pointer = "==English==\n===Verb===\n{{head|en|verb form}}\n# {{infl of|en|%s||x}}"
    for form in entry.forms[1:4]:
        yield rewritten(shell, f"{form} {rest}", pointer % entry.lemma)
    yield rewritten(shell, f"in {verb} of", "==English==\n===Preposition===\n# By way of.")


def assemble(size: int) -> Iterator[Page]:
    """Small pages are drawn more often, since a real dump averages little over 1 kB a page."""
    samples, rng = sample_pages(), random.Random(1)
    shell = min((p for p in samples if "<ns>0<" in p and "<redirect" not in p), key=len)
    shut_up = read_text(data_dir() / "wiktionary" / "shut_up.wikitext.gz")
    lexicon = load_lexicon()
    entries = [lexicon.get("look forward to"), lexicon.get("get rid of")]
    entries += rng.sample(lexicon.entries, len(lexicon))
    weights = [len(page) ** -1.5 for page in samples]
    for entry in dict.fromkeys(entries):
        pages = list(pages_for(entry, shell, shut_up))
        for page in rng.choices(samples, weights, k=PAGES_PER_PHRASAL_VERB):
            words = 2 if rng.random() < MULTIWORD_SHARE else 1
            title = " ".join("".join(rng.choices("abcdefghiklmnop", k=7)) for _ in range(words))
            pages.append(rewritten(page, title))
        rng.shuffle(pages)
        yield from pages
        if (size := size - sum(len(page) for _, page in pages)) <= 0:
            return


def _pack(pages: list[Page]) -> tuple[list[str], bytes, bytes]:
    xml = "".join(page for _, page in pages).encode()
    return [title for title, _ in pages], xml, bz2.compress(xml)


def write_dumps(folder: Path, size: int) -> None:
    """Write the same pages as single.xml.bz2, and as multi.xml.bz2 with index.txt.bz2."""
    pages = assemble(size)
    groups = iter(lambda: list(islice(pages, PAGES_PER_STREAM)), [])
    with (
        bz2.open(folder / "single.xml.bz2", "wb") as single,
        open(folder / "multi.xml.bz2", "wb") as multi,
        bz2.open(folder / "index.txt.bz2", "wt") as index,
    ):
        single.write(HEADER)
        multi.write(bz2.compress(HEADER))
        for number, (titles, xml, packed) in enumerate(map_in_order(_pack, groups)):
            first = number * PAGES_PER_STREAM
            index.writelines(f"{multi.tell()}:{n}:{t}\n" for n, t in enumerate(titles, first))
            single.write(xml)
            multi.write(packed)
        single.write(FOOTER)
        multi.write(bz2.compress(FOOTER))


def write_repeated(source: Path, target: Path, times: int) -> None:
    """Repeat the page streams of a multistream dump."""
    header, footer = bz2.compress(HEADER), bz2.compress(FOOTER)
    body = source.read_bytes()[len(header) : -len(footer)]
    with open(target, "wb") as file:
        file.writelines([header, *[body] * times, footer])
