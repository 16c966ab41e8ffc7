import numpy as np
import pytest

import mtplug

ROWS = "a b ||| x y ||| 1\na ||| x y ||| 1\n"
PLUGIN = "def same_length(row):\n    return len(row.source) == len(row.target)\n"
EXPECTED = "a b ||| x y ||| 1 2.718\na ||| x y ||| 1 1\n"


class Fixed:
    columns = ("fixed",)

    def __init__(self, values):
        self.values = values

    def score(self, batch):
        return self.values


def test_a_function_in_a_file(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    plugin = f"{tmp_path / 'mine.py'}:same_length"
    assert (
        cli("annotate", "-", "--features", "none", "--plugin", plugin, stdin=ROWS).stdout
        == EXPECTED
    )


def test_a_plugin_s_file_is_never_the_output(cli, tmp_path):
    (file := tmp_path / "mine.py").write_text(PLUGIN)
    cli("annotate", "-", "--plugin", f"{file}:same_length", "-o", file, stdin=ROWS)
    assert file.read_text() == PLUGIN


@pytest.mark.parametrize(
    ("code", "message"), [("\nimport absent", "mine.py:2: .*absent"), ("def f(:", "SyntaxError")]
)
def test_a_plugin_that_fails_to_load(tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(mtplug.InputError, match=message):
        mtplug.load_plugin(f"{tmp_path / 'mine.py'}:f")


def test_an_installed_plugin(cli, tmp_path, monkeypatch):
    (tmp_path / "installed_feature.py").write_text(PLUGIN)
    metadata = tmp_path / "installed_feature-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: installed-feature\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        "[mtplug.features]\nsame = installed_feature:same_length\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert (
        cli("annotate", "-", "--features", "none", "--plugin", "same", stdin=ROWS).stdout
        == EXPECTED
    )
    assert "installed: same" in cli("annotate", "-", "--plugin", "other", stdin=ROWS).stderr


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([Fixed([0, np.nan])], "pt:2: fixed gave the value nan"),
        ([Fixed([100, 0])], "pt:1: fixed gave the value 100"),
        ([Fixed([0])], "shape"),
        ([Fixed([0, 0])] * 2, "two columns are named fixed"),
        ([mtplug.row_feature(lambda row: len(row.source[1]))], "pt:2: .*IndexError"),
        ([], "no column"),
    ],
)
def test_values_that_moses_could_not_use_are_refused(tmp_path, features, message):
    (tmp_path / "pt").write_text(ROWS)
    with pytest.raises(mtplug.InputError, match=message):
        mtplug.annotate(tmp_path / "pt", tmp_path / "out", features)
    assert not (tmp_path / "out").exists()
