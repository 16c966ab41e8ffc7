import bz2
import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.io.reading import read_text
from mtplug.lexicon.merge import merge
from mtplug.lexicon.sources.wiktionary.dump import candidate_pages
from mtplug.lexicon.sources.wiktionary.verbs import to_records
from mtplug.lexicon.sources.wiktionary.wikitext import parse_page
from mtplug.support.errors import InputError

VERB = "==English==\n===Verb===\n"
PLAIN = VERB + "{{en-verb|*}}\n# {{lb|en|transitive}} To do.\n"
CATEGORY = "[[Category:English phrasal verbs]]"
PAGES = {
    "cat": PLAIN,
    "take part": PLAIN,
    "give up": PLAIN,
    "giving up": PLAIN,
    "be down": PLAIN,
    "bed down": PLAIN,
    "rain cats and dogs": PLAIN,
    "Talk:call off": PLAIN,
    "look forward to": PLAIN,
    "get rid of": PLAIN,
    "break even": PLAIN + CATEGORY,
    "take care of": PLAIN,
    "dog": PLAIN,
}
LEMMAS = ["be down", "bed down", "break even", "get rid of", "give up", "look forward to"]


def entry_of(text, title="blick on"):
    return next(iter(merge(to_records([parse_page(title, text)]))), None)


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("# To do.", "????"),
        ("# {{transitive}} {{idiomatic}} To do.", "yn?y"),
        ("# {{context|intransitive|slang|lang=en}} To do.", "nyn?"),
        ("# (''[[intransitive]]'') To do.", "nyn?"),
        ("# {{senseid|en|x}}{{lbl|en|ambitransitive|idiom}} To do.", "yy?y"),
        ("# {{lb|en|intransitive}} To do.\n# To be.", "?y??"),
        ("# {{lb|en|usually|intransitive}} To do.", "?y??"),
        ("# {{lb|en|intransitive}} To do.\n# {{lb|en|transitive|obsolete}} To be.", "nyn?"),
        ("{{en-verb|*}} {{tlb|en|transitive}}\n# To do.", "yn??"),
        ("# Senses.\n## {{lb|en|intransitive}} To do.\n## {{lb|en|intransitive}} To be.", "nyn?"),
        ("# {{lb|en|transitive}}\n## To do.\n## {{lb|en|idiomatic}} To be.", "yn?y"),
        ("# {{&lit|en|blick|on}}", "???n"),
        ("# {{&lit|en|blick|on}}\n# To do.", "????"),
        ("# To do.<!-- {{lb|en|transitive}} -->", "????"),
        ("# To do.\n#: {{ux|en|She '''blicked''' the [[light]] '''on'''.}}", "y?y?"),
        ("# To do.\n#* {{quote-book|en\n|passage=He '''blicks it on'''.\n}}", "y?y?"),
        ("# To do.\n#: {{syn|en|blick it on}}", "????"),
        ("# To do.\n====Usage notes====\nThe verb is not separable.", "??n?"),
        ("# To do.\n====Usage notes====\nThe object may go before or after the particle.", "y?y?"),
        ("# {{lb|en|transitive|inseparable}} To do.", "ynn?"),
        ("# {{lb|en|separable}} To do.", "y?y?"),
        ("# {{lb|en|inseparable}} To do.\n# {{lb|en|transitive}} To be.", "y???"),
        ("# To do.<ref>{{lb|en|transitive}}</ref> <nowiki>{{lb|en|idiom}}</nowiki>", "????"),
        ("# {{synonym of|en|go on}}\n===Noun===\n# {{lb|en|idiomatic}} A thing.", "????"),
    ],
)
def test_labels(section, expected):
    values = entry_of(VERB + section).properties.values()
    assert "".join({True: "y", False: "n", None: "?"}[value] for value in values) == expected


@pytest.mark.parametrize(
    ("head", "extra"),
    [
        ("{{en-verb|*}}", ""),
        ("{{head|en|verb}}", ""),
        ("{{en-verb|blick<,,black,bluck:blook[nonstandard, colloquial]> on}}", "black bluck"),
        ("{{en-verb|[[blick]]<,,~t> [[on]]}}", "blickt"),
        ("{{en-verb|<,,black>}}", "black"),
        ("{{en-verb|inf=to [[blick]] [[on]]|blicks on|blicking on|black on}}", "black"),
        ("{{en-verb|*|past2=black on|past3=bluck on|past3_qual=obsolete}}", "black"),
        ("{{en-verb|*|*|*,black on<l:UK>,bluck on<l:dialectal>}}", "black"),
        ("{{en-verb|<,,,n>}}", "blicken"),
        ("{{en-verb|1=blick<,,black> on}}", "black"),
        ("{{en-verb|*|3=black on}}", "black"),
        ("{{en-verb|*'}}", "blick'd blick'ed blick'ing blick's"),
        ("{{en-verb|<,,+'>}}", "blick'd blick'ed"),
        ("{{en-verb|**}}", "blickked blickking"),
    ],
)
def test_headword_forms(head, extra):
    assert entry_of(f"{VERB}{head}\n# To do.").forms[4:] == tuple(extra.split())


@pytest.mark.parametrize(
    "text",
    [
        "==Scots==\n===Verb===\n# To do.",
        "==English==\n===Noun===\n# A thing.\n==Scots==\n===Verb===\n# To do.",
        VERB + "{{head|en|verb form}}\n# Past.",
        VERB + "# {{infl of|en|blick on||spast}}",
        VERB + "# {{lb|en|UK}} {{alt form|en|blik on}}",
        *(f"{VERB}# {{{{{name}|en|blik on}}}}" for name in ("altspell", "obs sp", "alt-form")),
    ],
)
def test_pages_that_define_no_english_verb(text):
    assert entry_of(text) is None


def test_the_headword_can_name_the_category():
    assert entry_of(VERB + "{{head|en|verb|cat2=phrasal verbs}}\n# To do.", "break even")
    assert not entry_of(VERB + "{{head|en|verb}}\n# To do.", "break even")


def test_senses_come_from_definitions_synonyms_and_translation_tables():
    page = """# {{lb|en|rare}} To [[summon]] {{l|en|away}}.
# {{lb|en|transitive}} To [[cancel]] (an event); to put an end to.
#: {{syn|en|scrap<q:informal>|put off|Thesaurus:end}}
# {{lb|en|obsolete}} To [[read]] aloud.
# {{&lit|en|call|off}}
====Synonyms====
* {{sense|summon}} [[recall]], [[call back]]
====Translations====
{{trans-top|id=x|to cancel}}{{multitrans|data=
* French: {{tt+|fr|annuler}}, {{tt|fr|[[décommander]]}}
}}{{trans-bottom}}
{{trans-top|to read aloud}}
* French: {{t|fr|lire}}
{{trans-bottom}}
===Noun===
# A halt.
====Translations====
{{trans-top|to cancel}}{{t|fr|annulation}}"""
    assert [
        (s.equivalents, s.transitive, s.translations) for s in entry_of(VERB + page).senses
    ] == [
        (("cancel", "scrap"), True, {"fr": ("annuler", "décommander")}),
        (("recall",), None, {}),
    ]


def test_a_section_left_open_many_times_is_skipped():
    assert entry_of(PLAIN + "{{a|" * 100_000) is None


def test_a_title_with_s_may_be_a_verb_of_its_own(dumps, write, build):
    form = VERB + "# {{infl of|en|call off||s-verb-form}}"
    pages = {"ball up": PLAIN, "call off": PLAIN, "calls off": form, "a": "", "balls up": PLAIN}
    dump, index = dumps.multistream({**pages, "b": "", "c": ""}, per_stream=1)
    for lines in (None, write("i", index)):
        lexicon = build(wiktionary=write("d", dump), index=lines)
        assert [entry.lemma for entry in lexicon] == ["ball up", "balls up", "call off"]


def test_a_dump_in_parts(dumps, write, cli, tmp_path):
    parts = [write(name, dumps.xml({f"{name} up": PLAIN})) for name in ("give", "take")]
    cli("lexicon", "build", *(f"--wiktionary={part}" for part in parts), "-o", tmp_path / "out")
    assert cli("lexicon", "export", "--lexicon", tmp_path / "out").stdout == "give up\ntake up\n"


def test_windows_line_ends():
    assert entry_of(PLAIN.replace("\n", "\r\n")) == entry_of(PLAIN)


def test_etymologies_are_taken_together():
    part = "===Etymology {}===\n====Verb====\n# {{{{lb|en|{}}}}} To do.\n".format
    entry = entry_of("==English==\n" + part(1, "transitive") + part(2, "intransitive"))
    assert (entry.transitive, entry.intransitive) == (True, True)


@given(st.lists(st.sampled_from([*"#:*|=<>,~\n ", "{{", "}}", "[[", "]]", "{{en-verb|", "on"])))
def test_any_markup_is_survived(pieces):
    assert entry_of(PLAIN + "".join(pieces)).lemma == "blick on"


@given(st.integers(1, 400))
def test_chunk_boundaries_do_not_matter(dumps, size):
    xml = dumps.xml(PAGES).encode()
    chunks = [xml[:100], *(xml[at : at + size] for at in range(100, len(xml), size))]
    assert list(candidate_pages(chunks, "d")) == list(candidate_pages([xml], "d"))


def test_every_packaging_gives_the_same_lexicon(dumps, write, build):
    xml = dumps.xml(PAGES).encode()
    expected = build(wiktionary=write("d", xml))
    assert [entry.lemma for entry in expected] == LEMMAS
    multistream, index = dumps.multistream(PAGES)
    for data in (xml.replace(b"0.11", b"0.10"), gzip.compress(xml), bz2.compress(xml), multistream):
        assert build(wiktionary=write("d", data)).sha256 == expected.sha256
    for lines in (index, index.replace("\n", "\r\n"), "".join(index.splitlines(True)[:5])):
        indexed = build(wiktionary=write("d", multistream), index=write("i", lines))
        assert indexed.sha256 == expected.sha256


def test_the_index_escapes_titles_as_xml(dumps, write, build):
    multistream, index = dumps.multistream({'say "cheese" & go on': PLAIN, **PAGES})
    lexicon = build(wiktionary=write("d", multistream), index=write("i", index))
    assert [entry.lemma for entry in lexicon] == LEMMAS


@pytest.mark.parametrize("title", ["go" + " up" * 12, "go a|b up", "go \ud800 up"])
def test_a_title_that_a_lexicon_could_not_hold_is_passed_over(title):
    assert entry_of(PLAIN + CATEGORY, title) is None


def test_redirects_other_namespaces_and_old_revisions_are_skipped(dumps, write, build):
    page = dumps.page("give up", PLAIN)
    for changed in (
        page.replace("<ns>0", "<ns>118"),
        page.replace("</ns>", "</ns><redirect/>"),
        page.replace("</page>", "<revision><text/></revision></page>"),
    ):
        assert not build(wiktionary=write("d", dumps.header + changed + dumps.footer)).entries


def test_a_bad_dump_leaves_the_old_lexicon(dumps, write, build):
    old, xml = write("built.tsv", "old"), dumps.xml(PAGES).encode()
    multistream, index = dumps.multistream(PAGES)
    without_footer = multistream[: multistream.rindex(b"BZh")]
    entity = f'<!DOCTYPE m [<!ENTITY e SYSTEM "{write("e", "give up").as_uri()}">]>'.encode()
    for data, lines, message in [
        (xml[:-5], None, "cut off or malformed"),
        (xml.replace(b"dog</title>", b"dog</titel>"), None, "d:62: the XML is cut off"),
        (b"", None, "neither XML nor JSON"),
        (b"<html></html>", None, "not a MediaWiki dump"),
        (entity + xml.replace(b"give up", b"&e;"), None, "DOCTYPE"),
        (bz2.compress(xml)[:-20], None, "cut off or damaged"),
        (without_footer, None, "cut off"),
        (without_footer, index, "cut off"),
        (multistream[:600], index, "cut off"),
        (bz2.compress(xml), index, "the index is not its own"),
        (multistream, index.replace("give up", "give in"), "'give in' is not where"),
        (multistream, "give up\n", "i:1: this line is not OFFSET"),
        (b'{"word": "a"}\n{"word": "gi', None, "d:2: this line is cut off"),
        (b'{"word": "a"}\n[1]\n', None, "d:2: this line"),
    ]:
        with pytest.raises(InputError, match=message):
            build(wiktionary=write("d", data), index=lines and write("i", lines))
        assert old.read_text() == "old"


def test_an_early_error_in_a_long_bzip2_dump_ends_the_program_cleanly(dumps, write):
    filler = bz2.compress(dumps.page("cat", "text " * 50_000).encode())
    dump = write("d", bz2.compress(dumps.header.encode() + b"</page>") + filler * 200)
    options = ["--wiktionary", dump, "--threads", "2", "-o", "-"]
    command = [sys.executable, "-m", "mtplug", "lexicon", "build", *options]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_kaikki(write, build):
    def line(word, *senses, **more):
        return json.dumps({"word": word, "lang_code": "en", "pos": "verb", "senses": senses} | more)

    forms = [{"form": "blought on"}, {"form": "blang on", "tags": ["dialectal"]}]
    lines = [
        line(
            "turn up",
            {"glosses": ["To arrive."], "synonyms": [{"word": "appear"}]},
            {"glosses": ["To make louder."], "tags": ["transitive"]},
            translations=[{"code": "fr", "sense": "make louder", "word": "monter"}],
        ),
        line("blick on", {"examples": [{"text": "I blought it on."}]}, forms=forms),
        line("blick on", {"tags": ["intransitive", "idiomatic"]}),
        line("carry in", {"glosses": ["Used other than figuratively or idiomatically: see in."]}),
        line("break even", {"categories": [{"name": "English phrasal verbs"}]}),
        line("gave up", {"tags": ["form-of"]}),
        line("take part", {}),
        line("pick up", {}, pos="noun"),
        line("gie up", {}, lang_code="sco"),
    ]
    lexicon = build(wiktionary=write("k", "\ufeff" + "\r\n\r\n".join(lines)))
    assert [entry.lemma for entry in lexicon] == ["blick on", "break even", "carry in", "turn up"]
    assert all(lexicon.get("blick on").properties.values())
    assert lexicon.get("blick on").forms[4:] == ("blought",)
    assert lexicon.get("carry in").idiomatic is False
    arrive, louder = lexicon.get("turn up").senses
    assert (arrive.equivalents, louder.translations) == (("arrive", "appear"), {"fr": ("monter",)})


def test_real_pages(data_dir, build):
    folder = data_dir / "wiktionary"
    entry = entry_of(read_text(folder / "shut_up.wikitext.gz"), "shut up")
    assert list(entry.properties.values()) == [True, True, True, None]
    assert entry.forms == ("shut", "shuts", "shutting")
    for dump in [*folder.glob("*.xml.*"), *folder.glob("kaikki*")]:
        assert not build(wiktionary=dump).entries
    dump, index = folder.glob("*multistream.xml.bz2"), folder.glob("*-index.txt.bz2")
    assert not build(wiktionary=next(dump), index=next(index)).entries
