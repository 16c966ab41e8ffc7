import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mtplug.entailment import score_file
from mtplug.entailment.plain_pairs import is_plain

FIRST = st.sampled_from(["dog", "Cat", "call off", "dog cat", "void", "emu", "=1", "5%", 'a"b'])
SECOND = st.sampled_from(["chien", "bête", "l'eau", "annuler", "nan", "-", "chat"])


@pytest.mark.parametrize("name", ["scores", "scores.tsv", "scores.csv"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(pairs=st.lists(st.tuples(FIRST, SECOND), min_size=1, max_size=8))
def test_plain_lines_give_what_the_full_parser_gives(model, write, tmp_path, name, pairs):
    text, results = "".join(f"{first}\t{second}\n" for first, second in pairs), []
    assert is_plain(text)
    assert not is_plain(text + "\n")
    for content in (text, text + "\n"):
        summary = score_file(model, write("pairs", content), tmp_path / name)
        results.append((summary, (tmp_path / name).read_bytes()))
    assert results[0] == results[1]


def test_a_word_keeps_its_row_throughout_a_long_file(model, write, tmp_path):
    score_file(model, write("pairs", "dog\tbête\n" * 70_000 + "emu\tchat\n"), tmp_path / "out")
    lines = (tmp_path / "out").read_text().splitlines()
    assert (set(lines[:-1]), lines[-1]) == ({"dog\tbête\t0.632456"}, "emu\tchat\t")
