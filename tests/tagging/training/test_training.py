import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.support.errors import InputError
from mtplug.tagging import Tagger, evaluate_tagger, load_model, train_tagger
from mtplug.tagging.model.file import SHIPPED
from mtplug.tagging.model.network import BEFORE, LINK_KINDS, REACH, WIDTH
from mtplug.tagging.scanning import BOUNDARY, NUMBER
from mtplug.tagging.training.annotation import ADVERBIAL, relation, reordered
from mtplug.tagging.training.choosing import hardest
from mtplug.tagging.training.marked import Marked, read_marked
from mtplug.tagging.training.relations import Relation
from mtplug.tagging.training.treebank import read_treebank
from mtplug.tagging.training.variants import informal, with_variants
from mtplug.tagging.training.windows import window_at

PARTICLE = "we/PRON/2/nsubj {}/VERB/0/root off/ADP/2/compound:prt the/DET/5/det talks/NOUN/2/obj"
PREPOSITION = "we/PRON/2/nsubj {}/VERB/0/root off/ADP/5/case the/DET/5/det bike/NOUN/2/obl"


def conllu(*sentences, codes=()):
    rows = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, upos, head, relation = word.split("/")
            columns = (str(number), form, form, upos, "_", "_", head, relation, "_", "_")
            rows.append("\t".join((*columns, *codes[number - 1 : number])))
        rows.append("")
    return "\n".join(rows)


@pytest.fixture
def wordnet(tmp_path):
    for part, words in {"verb": "call fall", "noun": "bike", "adj": "red", "adv": "off"}.items():
        (tmp_path / f"index.{part}").write_text("".join(f"{w} x 1\n" for w in words.split()))
    (tmp_path / "cntlist.rev").write_text("call%2:32:00:: 1 5\n")
    return tmp_path


def test_a_trained_model_follows_its_treebank(cli, wordnet, tmp_path):
    """The labels are the reverse of English, so the shipped weights cannot pass for these."""
    sentences = [
        f"{pattern.format(verb)} {n}/NUM/2/obl"
        for n in range(40)
        for pattern, verb in ((PARTICLE, "fell"), (PREPOSITION, "called"))
    ]
    treebank, model = tmp_path / "train.conllu", tmp_path / "model.npz"
    treebank.write_text(conllu(*sentences))
    assert cli("tagger", "train", treebank, "--wordnet", wordnet, "-o", model).exit_code == 0
    for tagger, is_perfect in ((Tagger(model=load_model(model)), True), (Tagger(), False)):
        score = evaluate_tagger([treebank], tagger=tagger)["particle : compound:prt"]
        assert (score.f == 1) == is_perfect


def test_marked_examples_teach_unless_excluded(cli, wordnet, tmp_path):
    """The treebank has only particles, so that any preposition is learnt from the examples."""
    treebank, table, model = tmp_path / "train", tmp_path / "examples", tmp_path / "model"
    treebank.write_text(conllu(*(f"{PARTICLE.format('called')} {n}/NUM/2/obl" for n in range(20))))
    table.write_text("kind\tsentence\n" + "prepositional\twe [fell] [off] the bike\n" * 50)
    (tmp_path / "test").write_text(conllu(PREPOSITION.format("fell")))
    train = "tagger", "train", treebank, "--wordnet", wordnet, "--examples", table, "-o", model
    for options, is_learnt in (((), True), (("--exclude", tmp_path / "test"), False)):
        assert cli(*train, *options).exit_code == 0
        found = Tagger(model=load_model(model)).tag("we fell off the bike")
        assert ([pv.kind for pv in found] == ["prepositional"]) == is_learnt


def test_examples_as_a_spreadsheet_saves_them(tmp_path):
    saved = (
        '\ufeffMy examples\r\nSentence;Kind\r\n\r\n"They  [Called] it [off] ; good";Particle\r\n'
    )
    (tmp_path / "a").write_text(saved)
    assert read_marked(tmp_path / "a") == [
        Marked("they called it off ; good", 1, 3, Relation.PARTICLE)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kind\tsentence\nverb\t[go] [on]", ":2: 'verb' is no kind"),
        ("kind\tsentence\nliteral\t[go] [on].", ":2: expected 2 words in brackets, found 1"),
        ("# mtplug tagger examples format 3\nkind\tsentence", "version is 3"),
    ],
)
def test_bad_examples(tmp_path, content, message):
    (tmp_path / "a").write_text(content)
    with pytest.raises(InputError, match=message):
        read_marked(tmp_path / "a")


@pytest.mark.parametrize("label", Relation)
def test_a_marked_particle_belongs_to_no_other_verb(label):
    marked = Marked("saw it take off on time", 2, 3, label)
    related = [verb for verb in range(3) if Relation.UNRELATED not in marked.relation(verb, 3)]
    assert related == ([] if label == Relation.UNRELATED else [2])
    assert marked.relation(2, 4) == Relation.UNKNOWN


def test_the_shipped_examples_agree_with_each_other():
    examples = read_marked(SHIPPED.parents[1] / "training" / "english-examples.tsv")
    assert len({example[:3] for example in examples}) == len(examples) > 2000


def test_excluded_sentences_teach_nothing(wordnet, tmp_path):
    (tmp_path / "a").write_text(conllu(PARTICLE.format("called")))
    with pytest.raises(InputError, match="compound:prt"):
        train_tagger([tmp_path / "a"], wordnet, exclude=[tmp_path / "a"])


def test_reordering_moves_the_particle_both_ways(tmp_path):
    (tmp_path / "a").write_text(conllu(PARTICLE.format("called")))
    (original,) = read_treebank(tmp_path / "a")
    (shifted,) = reordered(original)
    assert shifted.text == "we called the talks off"
    assert list(reordered(shifted)) == [original]


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("go/VERB/1/xcomp", Relation.LITERAL),
        ("to/PART/4/case it/PRON/1/obl", Relation.PREPOSITIONAL),
        ("to/PART/4/mark go/VERB/1/xcomp", Relation.UNRELATED),
        ("go/VERB/1/xcomp there/ADV/3/advmod", Relation.UNRELATED),
        (
            "down/ADV/4/advmod there/ADV/1/advmod",
            Relation.PARTICLE | Relation.LITERAL | Relation.UNRELATED,
        ),
    ],
)
def test_what_a_tree_tells_of_a_pair(tmp_path, ending, expected):
    (tmp_path / "a").write_text(conllu(f"let/VERB/0/root me/PRON/1/obj {ending}"))
    (sentence,) = read_treebank(tmp_path / "a")
    assert relation(sentence, 0, 2) == expected


sides = st.lists(st.sampled_from(["we", "took", "it", "up", "from", ",", "."]), max_size=10)


@given(st.lists(st.tuples(sides, st.sampled_from(["off", "in", "of"]), sides)), st.integers(0, 9))
def test_each_adverb_gets_a_variant_centred_on_an_adverb(parts, seed):
    places = [([*before, word, *after], len(before)) for before, word, after in parts]
    windows = with_variants(places, np.random.default_rng(seed))
    for words, at in places:
        assert next(windows) == (window_at(words, at), False)
        if words[at] != "of":
            variant, is_variant = next(windows)
            assert is_variant
            assert len(variant) == WIDTH
            assert variant[BEFORE] in ADVERBIAL
    assert list(windows) == []


def test_informal_spellings():
    assert [*map(informal, ["you", "going", "king", "up"])] == ["u", "goin", "king", "up"]


def test_the_teacher_gets_doubtful_windows_before_plain_ones_and_real_before_variants():
    sorts = {"doubtful": (0.5, False), "variant": (0.5, True), "plain": (0.0, False)}
    offered = {
        window_at([sort, str(n), "in"], 2): sorts[sort][1] for sort in sorts for n in range(99)
    }
    links = np.zeros((len(offered), REACH, LINK_KINDS), np.float32)
    links[:, -1, 0] = np.repeat([chance for chance, _ in sorts.values()], 99)
    chosen = hardest(offered, links, 120, np.random.default_rng(1))
    counts = Counter(window[BEFORE - 2] for window in chosen)
    assert len(set(chosen)) == 120
    assert counts["doubtful"] > 3 * counts["variant"] > 9 * counts["plain"]


def test_evaluate_counts(cli):
    sentences = (
        PARTICLE.format("called"),
        PREPOSITION.format("wrote").replace("bike", "debt"),
        PARTICLE.format("the"),
    )
    cupt = conllu(*sentences, codes=("*", "1:VPC.full", "1", "*", "*"))
    saved = "\ufeff# a comment\n1-2" + "\t_" * 10 + "\n" + cupt.replace("\n", "\r\n")
    scores = json.loads(cli("tagger", "evaluate", "-", "--json", "--phrases", stdin=saved).stdout)
    counts = {name: (s["gold"], s["found"], s["correct"]) for name, s in scores.items()}
    assert counts["particle : compound:prt"] == (2, 2, 1)
    assert counts["particle : VPC"] == (3, 2, 2)
    assert counts["phrases by training text"] == (12, 12, 6)
    assert "0.500" in cli("tagger", "evaluate", "-", stdin=saved).stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plain text\n", ":1: expected 10 columns"),
        (conllu("a/X/7/root"), ":1: the head '7'"),
        (conllu("a/X/0/root b/X/1/dep").replace("2\tb", "3\tb"), ":2: expected word number 2"),
        (conllu("a/X/0/root b/X/1/dep").replace("\n", "\r"), ":1: its lines end in a carriage"),
        ("# a comment\r" + conllu("a/X/0/root"), ":1: its lines end in a carriage"),
        (conllu("a/X/_/_"), "no sentence has dependency relations"),
    ],
)
def test_bad_treebanks(cli, content, message):
    result = cli("tagger", "evaluate", "-", stdin=content)
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize("category", ["VPC.full", "IVPC.full", "IVPC.semi", "V.VPC.full"])
def test_each_name_of_a_particle_verb_counts(tmp_path, category):
    cupt = conllu(PARTICLE.format("called"), codes=("*", f"1:{category}", "1", "*", "*"))
    (tmp_path / "a").write_text(cupt)
    assert evaluate_tagger([tmp_path / "a"])["particle : VPC"].f == 1


def test_columns_are_found_by_the_header(tmp_path):
    rows = "1\t*\twe", "2\t1:IVPC.full\tgave", "3\t1\tup"
    (tmp_path / "a").write_text("\n".join(["# global.columns = ID PARSEME:MWE FORM", *rows]))
    assert evaluate_tagger([tmp_path / "a"])["particle : VPC"].f == 1


def test_attachment_ignores_the_choice_of_particle_or_adverb(tmp_path):
    (tmp_path / "a").write_text(conllu(PARTICLE.format("called").replace("compound:prt", "advmod")))
    scores = evaluate_tagger([tmp_path / "a"])
    assert (scores["attachment"].f, scores["particle : compound:prt"].f) == (1, 0)


@pytest.fixture
def tiny_encoder(tmp_path):
    import transformers

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] we fell called off the talks bike".split()  # noqa: SIM905
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    transformers.set_seed(1)
    config = transformers.BertConfig(vocab_size=len(words), num_hidden_layers=3, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.pretrained
def test_distilling_teaches_the_network_and_resumes(wordnet, tiny_encoder, tmp_path, monkeypatch):
    from mtplug.tagging.training import distilling, student, teacher

    monkeypatch.setattr(distilling, "TEACHER_EPOCHS", 20)
    monkeypatch.setattr(teacher, "RATE", 3e-3)
    monkeypatch.setattr(distilling, "FIRST_WINDOWS", 2)
    monkeypatch.setattr(distilling, "EPOCHS", 60)
    monkeypatch.setattr(student, "BATCH", 4)
    pairs = (PARTICLE, "fell"), (PREPOSITION, "called")
    treebank, text = tmp_path / "train", tmp_path / "text"
    treebank.write_text(
        conllu(*(f"{p.format(v)} {n}/NUM/2/obl" for n in range(40) for p, v in pairs))
    )
    text.write_text("We fell off the talks 50\nWe called off the bike 51\n")
    options = {"texts": [text], "teacher": tiny_encoder, "checkpoints": tmp_path / "work"}
    model = train_tagger([treebank], wordnet, **options)
    windows = [
        ["we", verb, "off", "the", noun] for verb, noun in (("fell", "talks"), ("called", "bike"))
    ]
    numbers = [
        [*[BOUNDARY] * 6, *map(model.words.index, w), NUMBER, *[BOUNDARY] * 2] for w in windows
    ]
    particle_of_previous_word = model.network.links(np.array(numbers))[:, -1, 0]
    assert (particle_of_previous_word > 0.5).tolist() == [True, False]
    monkeypatch.delattr(teacher.Teacher, "fit")
    monkeypatch.delattr(student.Student, "fit")
    resumed = train_tagger([treebank], wordnet, **options)
    assert np.array_equal(resumed.network.upper_lstm, model.network.upper_lstm)
