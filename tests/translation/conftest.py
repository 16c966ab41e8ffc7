from dataclasses import replace

import pytest

from mtplug.moses import MosesConfig
from mtplug.support.resources import LEXICONS
from mtplug.translation.engine.assembly import assemble
from mtplug.translation.engine.indexing import build_index
from mtplug.translation.system import INDEX, LEXICON, RECASER, System, TextForm
from mtplug.translation.text.recasing import Recaser

PAIRS = {
    "they": "ils",
    "called": "appellent",
    "called off": "annulent",
    "called_off": "annulent",
    "off": "hors",
    "the": "la",
    "meeting": "réunion",
    "in": "à",
    "paris": "paris",
    ".": ".",
}
INI = """[feature]
PhraseDictionaryMemory name=TranslationModel0 num-features=4 path={0}/phrases
LexicalReordering name=LR num-features=2 type=wbe-msd-bidirectional-fe-allff path={0}/orientations
[weight]
TranslationModel0= 0.2 0.2 0.2 0.2
LR= 0.3 0.3
"""


@pytest.fixture
def make_system(tmp_path, stand_in_moses):
    """Assemble a small English-French system for the stand-in decoder."""

    def make(more_ini="", parts=None, form=TextForm("fr", recases=True), **settings):  # noqa: B008
        model, folder = tmp_path / "model", tmp_path / "my system"
        model.mkdir()
        folder.mkdir()
        for name, rest in (("phrases", "0.5 0.5 0.5 0.5 ||| 0-0"), ("orientations", "0.5 0.5")):
            rows = sorted(f"{en} ||| {fr} ||| {rest}\n" for en, fr in PAIRS.items())
            (model / name).write_text("".join(rows), encoding="utf-8")
        config = MosesConfig(INI.format(model) + more_ini)
        build_index(config, model / INDEX, 0)
        Recaser.learn([("", "Ils vont à Paris.")]).write(folder / RECASER)
        parts = {INDEX: model / INDEX, LEXICON: LEXICONS / "en.tsv", **(parts or {})}
        assemble(folder, config, replace(System("moses", 100, text=form), **settings), parts)
        return folder

    return make
