import pytest

LEXICON = """\
lemma\ttransitive\tseparable\tidiomatic
call off\tyes\tyes\tyes
carry in\tyes\tyes\tno
give up\tyes\tyes\tyes
put up\tyes\tyes\tno
put up with\tyes\tno\tyes
break down\tno\tno\tyes
look after\t\t\t
"""


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "small.tsv"
    path.write_text(LEXICON)
    return path
