"""The tables and configurations of Moses' own regression tests."""

import gzip
import re

import pytest

import mtplug
from mtplug.moses import MosesConfig, read_components, read_weights
from mtplug.moses.config.components import TEXT_TABLES

NEW_SCORES = re.compile(rb"(?m)^((?:.*?\|\|\|){2}[^|\n]*?)(?: (?:1|2\.718)){4}(?= *(?:\|\|\||$))")
GLUE = "<s> [X] ||| <s> [S] ||| 1\n"


def test_every_table_is_annotated_or_refused_for_a_reason(data_dir, tmp_path):
    tables = sorted((data_dir / "moses/tables").iterdir())
    assert tables
    for table in tables:
        if table.name.startswith("other-"):
            with pytest.raises(mtplug.InputError, match=r"Hiero|half table|reordering table"):
                mtplug.annotate(table, tmp_path / "out")
        else:
            rows = mtplug.annotate(table, tmp_path / "out").tables[0].rows
            restored = NEW_SCORES.subn(rb"\1", (tmp_path / "out").read_bytes())
            assert restored == (gzip.decompress(table.read_bytes()), rows), table.name


def with_tables_of_the_right_width(source, folder):
    folder.mkdir()
    config, expected = MosesConfig.read(source), set()
    for name, component in read_components(config).items():
        if component.kind in TEXT_TABLES:
            scores = " 0.5" * component.width
            is_glue = re.search(r"glue|0-0\.2$", component.get("path"))
            (folder / name).write_text(GLUE if is_glue else f"give up ||| x |||{scores}\n")
            component.set("path", str(folder / name))
            expected |= set() if is_glue else {name}
    (folder / "moses.ini").write_bytes(bytes(config))
    return config, set() if "multimodelcounts" in source.name else expected


def test_every_configuration_is_annotated_or_refused_for_a_reason(data_dir, tmp_path):
    sources = sorted((data_dir / "moses/inis").iterdir())
    assert sources
    for source in sources:
        folder = tmp_path / source.stem
        before, expected = with_tables_of_the_right_width(source, folder)
        if not expected:
            with pytest.raises(mtplug.InputError, match=r"binary|counts|not one text table"):
                mtplug.annotate(folder / "moses.ini", folder / "out")
            continue
        after = MosesConfig.read(mtplug.annotate(folder / "moses.ini", folder / "out").config)
        expected.add("PhraseDictionaryMultiModel0")
        weights, components = read_weights(after), read_components(after)
        for name, values in read_weights(before).items():
            assert weights[name] == values + ["0"] * 4 * (name in expected), source.name
        for name in expected & components.keys():
            assert components[name].width == len(weights[name])
