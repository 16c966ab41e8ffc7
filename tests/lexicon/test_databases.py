import os
from pathlib import Path

import pytest

from mtplug.lexicon import check_lexicon, load_lexicon
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.storage import SHIPPED
from mtplug.support.errors import InputError

DEBIAN_WORDNET = Path("/usr/share/wordnet")
SYNSETS = [
    (["write_off", "tote_up"], "01 + 08 00", 'cancel; "write it off as a loss"'),
    (["die_down", "hush_up", "subside"], "02 + 01 00 + 09 02", "abate"),
    (["cut_back"], "01 + 38 00", "economise"),
    (["take_part"], "01 + 02 00", "join"),
]


@pytest.fixture
def wordnet(write):
    data, index = "", []
    for words, frames, gloss in SYNSETS:
        offset, members = f"{len(data):08}", " ".join(f"{word} 0" for word in words)
        data += f"{offset} 30 v {len(words):02} {members} 000 {frames} | {gloss}\n"
        index += [f"{word} v 1 0 1 0 {offset}\n" for word in words]
    write("wn/index.verb", "".join(index))
    write("wn/verb.exc", "writ write\n")
    return write("wn/data.verb", data).parent


def test_wordnet_frames_examples_and_forms(build, wordnet):
    lexicon = build(wordnet=[wordnet])
    uses = {entry.lemma: (entry.transitive, entry.intransitive) for entry in lexicon}
    assert uses == {
        "cut back": (None, True),
        "die down": (False, True),
        "hush up": (True, True),
        "tote up": (True, False),
        "write off": (True, False),
    }
    assert lexicon.get("write off").evidence[2] == "wordnet/example=yes"
    assert lexicon.get("tote up").evidence[2] == "rule/particle=yes"
    assert [s.equivalents for s in lexicon.get("die down").senses] == [("subside",)]
    assert "writ" in lexicon.get("write off").forms


def test_a_reviewed_label_outranks_wordnet(build, wordnet, write):
    labels = "lemma,intransitive,reviewed\nhush up,no,yes\ndie down,no\n"
    lexicon = build(wordnet=[wordnet], supplement=write("labels.csv", labels))
    assert [lexicon.get(lemma).intransitive for lemma in ("hush up", "die down")] == [False, True]


@pytest.mark.parametrize("size", [0, 30, 100])
def test_a_cut_off_wordnet_is_refused(build, wordnet, size):
    os.truncate(wordnet / "data.verb", size)
    with pytest.raises(InputError, match="cannot read it as a WordNet"):
        build(wordnet=[wordnet])


@pytest.mark.parametrize("option", ["wordnet", "propbank", "verbnet"])
def test_a_wrong_folder_is_refused(build, write, option):
    folder = write("other/notes.txt", "").parent
    for location in (folder, folder / "missing"):
        with pytest.raises(InputError, match="other"):
            build(**{option: [location]})


def test_propbank_in_both_markups(build, write):
    frames = """<frameset><predicate lemma="give"/>
      <predicate lemma="give_up"><example><text>Al gave it up.</text>
        <arg n="0">Al</arg><arg n="1">it</arg></example></predicate>
      <predicate lemma="give_in"><example><text>Al gave in to me .</text><propbank>
        <arg type="ARG0">Al</arg><arg type="ARG1">to me</arg></propbank></example>
        <example><propbank><arg type="ARG0">Al</arg></propbank></example></predicate></frameset>"""
    lexicon = build(propbank=[write("pb/give.xml", frames).parent])
    assert {entry.lemma: list(entry.properties.values()) for entry in lexicon} == {
        "give in": [None, True, None, None],
        "give up": [True, None, True, None],
    }


def test_verbnet_subclasses_inherit_frames(build, write):
    frame = "<FRAMES><FRAME><SYNTAX><NP/><VERB/>{}</SYNTAX></FRAME></FRAMES>".format
    subclass = (
        f'<VNSUBCLASS><MEMBERS><MEMBER name="wake-up"/></MEMBERS>{frame("<NP/>")}</VNSUBCLASS>'
    )
    text = f'<VNCLASS><MEMBERS><MEMBER name="nod_off"/></MEMBERS>{frame("")}{subclass}</VNCLASS>'
    lexicon = build(verbnet=[write("vn/sleep-40.xml", text).parent])
    assert [(e.transitive, e.intransitive) for e in lexicon] == [(None, True), (True, True)]


@pytest.mark.parametrize(
    ("lemma", "example", "split"),
    [
        ("turn on", "She turned the old engine on.", True),
        ("shut up", "how he shuts himself up", True),
        ("turn on", "She turned the car on the road.", False),
        ("come back", "He came a long way back.", False),
        ("go back", "Go straight back!", False),
        ("ask for", "Ask him for it.", False),
    ],
)
def test_split_examples(lemma, example, split):
    assert shows_split(lemma, [example]) is split


def test_the_shipped_lexicon_is_sound_and_loses_nothing_when_extended(build):
    assert check_lexicon() == []
    assert build(extend="shipped").sha256 == load_lexicon().sha256
    assert "# Source supplement: model-labelled" in SHIPPED.read_text()


def test_the_shipped_lexicon_labels_any_sense_and_has_equivalents():
    lexicon = load_lexicon()
    assert all(lexicon.get(v).idiomatic for v in ("take off", "bring up", "let down", "pass out"))
    assert lexicon.get("call off").senses[0].equivalents == ("cancel",)
    labelled = [e for e in lexicon if any("model-labelled" in s.sources for s in e.senses)]
    assert len(labelled) > 2000
    assert all(sense.equivalents for entry in labelled for sense in entry.senses)


@pytest.mark.skipif(not DEBIAN_WORDNET.is_dir(), reason="install Debian's wordnet-base")
def test_the_documented_command_rebuilds_the_shipped_lexicon(build):
    assert build(wordnet=[DEBIAN_WORDNET], supplement="shipped").sha256 == load_lexicon().sha256
