import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mtplug import InputError
from mtplug.entailment import Codes, Model, load_model, save_model
from mtplug.entailment import model_file as storage

CODES = arrays(np.float32, (2, 7), elements=st.integers(0, 4))


def by_definition(u, v):
    fu, fv = ([k for k in np.argsort(-x, kind="stable") if x[k]] for x in (u, v))
    shared = [f for f in fu if f in fv]
    if not shared:
        return dict.fromkeys(("lin", "apinc", "balapinc", "cosine"), 0)
    lin = (u + v)[shared].sum() / (u.sum() + v.sum())
    apinc = sum(
        len(set(fu[:r]) & set(fv)) / r * (1 - (fv.index(f) + 1) / (len(fv) + 1))
        for r, f in enumerate(fu, 1)
        if f in fv
    ) / len(fu)
    cosine = u @ v / np.linalg.norm(u) / np.linalg.norm(v)
    return {"lin": lin, "apinc": apinc, "balapinc": (lin * apinc) ** 0.5, "cosine": cosine}


@given(CODES)
def test_measures_follow_their_definitions_in_both_directions(matrix):
    codes = Codes.of(["u", "v"], matrix)
    forward, backward = by_definition(*matrix), by_definition(*matrix[::-1])
    for measure in forward:
        scores = Model(codes, codes).score(["u", "v"], ["v", "u"], measure=measure)
        assert scores == pytest.approx([forward[measure], backward[measure]], abs=1e-6)


def test_balapinc_by_hand(model):
    # Both of dog's dimensions are in bête, at ranks 3 and 1 of 3; LIN is 8 / 10.
    assert model.score(["dog"], ["bête"]) == pytest.approx([(0.8 * (0.25 + 0.75) / 2) ** 0.5])


def test_the_default_score_favours_the_broader_word():
    codes = Codes.of(["animal", "dog"], np.ones((2, 3)), np.array([1, -1], "f"))
    up, down = Model(codes, codes).score(["dog", "animal"], ["animal", "dog"])
    assert 1 > up > 2 * down > 0


def test_spellings_unknown_words_and_empty_codes(model):
    known = model.score(["call_off", "Call Off"], ["annuler", "ANNULER"], measure="cosine")
    assert known.tolist() == [1, 1]
    spellings = model.score(["dog"] * 3, ["l'eau", "l’eau", "l&apos;eau"])
    assert spellings[0] == spellings[1] == spellings[2] > 0
    assert model.score(["dog"], ["be\u0302te"]) == model.score(["dog"], ["bête"])
    assert model.score(["dog\u00a0"], ["bête"]) == model.score(["dog"], ["bête"])
    assert np.isnan(model.score(["emu", "dog", "dog emu"], ["chat", "émeu", "chat"])).all()
    assert model.score(["void"], ["chat"]) == 0


def test_an_unlisted_multiword_entry_is_the_mean_of_its_words(model):
    assert model.score(["dog cat"], ["d'chat"], measure="cosine") == pytest.approx(0.8)
    assert np.isnan(model.score(["dog cat"], ["chat"], compose=False))


def test_an_unspaced_compound_is_split_into_its_longest_words():
    codes = Codes.of(["动", "动物", "哺乳"], np.eye(3))
    scores = Model(codes, codes).score(["哺乳动物"] * 2, ["动物", "动"], measure="cosine")
    assert scores == pytest.approx([0.5**0.5, 0])


def test_queries(model):
    assert [word for word, _ in model.entailed_by("cat", 2, measure="cosine")] == ["chat", "bête"]
    assert model.top_words(2)[1] == (["cat", "animal"], ["bête", "chat"])
    with pytest.raises(InputError, match="--reverse"):
        model.entailed_by("chat")


@pytest.mark.parametrize("name", ["m", "m.gz"])
def test_a_saved_model_comes_back(model, tmp_path, name):
    source = replace(model.source, generality=np.arange(7, dtype="f"))
    save_model(Model(source, source, {"seed": 3}), tmp_path / name)
    loaded = load_model(tmp_path / name)
    assert loaded.target is loaded.source
    assert (loaded.record, loaded.source.words) == ({"seed": 3}, source.words)
    assert np.array_equal(loaded.source.matrix().toarray(), source.matrix().toarray())
    assert np.array_equal(loaded.source.generality, source.generality)


def test_a_model_cut_off_anywhere_is_refused(model_file, write):
    whole = model_file.read_bytes()
    for size in range(0, len(whole), 37):
        with pytest.raises(InputError, match="cut off or damaged"):
            load_model(write("cut", whole[:size]))


@pytest.mark.parametrize(
    "fault",
    [
        {"size": 2},
        {"words": range(7)},
        {"weights": np.full(9, np.nan)},
        {"weights": np.full(9, -1)},
        {"generality": np.full(7, np.inf)},
        {"forms": {"dogs": 7}},
    ],
)
def test_arrays_that_do_not_fit_are_refused(model, tmp_path, fault):
    codes = replace(model.source, **fault)
    save_model(Model(codes, codes), tmp_path / "m")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m")


def test_other_files_are_refused(write):
    archive = io.BytesIO()
    np.savez(archive, other=np.ones(2))
    for content in ("dog 1 0\n", archive.getvalue()):
        with pytest.raises(InputError, match="not an mtplug entailment model"):
            load_model(write("other", content))


def test_a_newer_version_is_refused(model_file, monkeypatch):
    monkeypatch.setattr(storage, "VERSION", 0)
    with pytest.raises(InputError, match=r"format version is .*Upgrade"):
        load_model(model_file)


def test_forms_share_their_lemmas_code_and_are_saved(model, tmp_path):
    forms = {"dogs": 0, "strasse": 1, "كلب": 2}
    source = replace(model.source, forms=forms, generality=np.zeros(7, "f"), inclusive=True)
    save_model(Model(source, source), tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    scores = loaded.score(["Dogs", "Straße", "كَلْب"], ["animal"] * 3)
    expected = loaded.score(["dog", "animal", "cat"], ["animal"] * 3, measure="balapinc") / 2
    assert scores.tolist() == expected.tolist()
    assert "dogs" not in dict(loaded.entailed_by("dog"))


def test_a_model_of_release_0_1_0_scores_as_it_did():
    model = load_model(Path(__file__).parents[1] / "fixtures/0.1.0/entailment.model")
    scores = model.score(["dog", "animal", "dog"], ["animal", "chien", "véhicule"])
    assert scores == pytest.approx([0.464006, 0.376832, 0], abs=1e-6)
