"""The lexicon against the English Resource Grammar and VADIS: `lexicon_quality.py [LEXICON]`."""

import sys
from collections import defaultdict

from harness import data_dir, print_table

from mtplug.io.sheets import read_sheet
from mtplug.lexicon import Lexicon, load_lexicon

SEPARABLE, INTRANSITIVE, PREPOSITIONAL = "transitive-separable", "intransitive", "prepositional"


def labelled_pairs(name: str) -> list[tuple[str, dict[str, str]]]:
    rows = read_sheet(data_dir() / "pv-properties" / name, ["verb", "particle"]).rows
    return [(f"{row['verb']} {row['particle']}", row) for _, row in rows]


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / max(len(hits), 1):.1%} ({sum(hits):,} of {len(hits):,})"


def erg_rows(lexicon: Lexicon) -> list[tuple[str, str]]:
    classes = defaultdict(set)
    for lemma, row in labelled_pairs("erg-dev.tsv.gz"):
        classes[lemma].add(row["class"])
    covered = [(e, kinds) for lemma, kinds in classes.items() if (e := lexicon.get(lemma))]
    particle_verbs = [lemma for lemma, kinds in classes.items() if kinds != {PREPOSITIONAL}]
    return [
        ("ERG particle verbs covered", share([bool(lexicon.get(v)) for v in particle_verbs])),
        (
            "Covered transitive-separable verbs marked so",
            share([bool(e.transitive and e.separable) for e, k in covered if SEPARABLE in k]),
        ),
        *(
            (
                f"Covered {only}-only verbs not marked separable",
                share([not e.separable for e, kinds in covered if kinds == {only}]),
            )
            for only in (PREPOSITIONAL, INTRANSITIVE)
        ),
    ]


def vadis_rows(lexicon: Lexicon) -> list[tuple[str, str]]:
    """VADIS labels single uses, so a verb with literal ones alone may still be idiomatic."""
    marked = defaultdict(list)
    for lemma, row in labelled_pairs("vadis-particle-placement.tsv.gz"):
        lead = int(row["non_compositional_tokens"]) - int(row["compositional_tokens"])
        if lead and (entry := lexicon.get(lemma)):
            marked["idiomatic" if lead > 0 else "literal"].append(bool(entry.idiomatic))
    return [
        (f"Covered verbs that are mostly {use} in VADIS, marked idiomatic", share(marked[use]))
        for use in ("idiomatic", "literal")
    ]


def report_quality(path: str | None = None) -> None:
    lexicon = load_lexicon(path)
    known = [
        (f"Entries with `{name}` known", share([e.properties[name] is not None for e in lexicon]))
        for name in ("transitive", "separable", "idiomatic")
    ]
    rows = [("Entries", f"{len(lexicon):,}"), *erg_rows(lexicon), *known, *vadis_rows(lexicon)]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    report_quality(*sys.argv[1:])
