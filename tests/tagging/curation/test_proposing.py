import pytest

from mtplug.lexicon import Entry, Lexicon
from mtplug.tagging import Tagger, propose_entries

TECHNICAL = """You can ssh into the server.
SSH into the gateway first.
The ssh key is in your home folder.
Then rebase onto the main branch.
She rebased onto the release.
Clients must authenticate against the directory.
The proxy authenticates against it too.
We need to check the report on the server.
We need to read the report on the server.
"""


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text").write_text(TECHNICAL)
    return tmp_path / "text"


def test_prepositional_and_unknown_verbs_are_found_but_no_noun_or_infinitive(text):
    found = {proposal.lemma: proposal for proposal in propose_entries(text, raw=True)}
    assert found.keys() == {"ssh into", "rebase onto", "authenticate against"}
    assert found["rebase onto"].examples == [
        (4, "Then rebase onto the main branch ."),
        (5, "She rebased onto the release ."),
    ]


def test_what_is_listed_or_removed_is_not_proposed(text):
    tagger = Tagger(Lexicon([Entry("ssh into")], removed=[Entry("rebase onto")]))
    assert [p.lemma for p in propose_entries(text, tagger=tagger, raw=True)] == [
        "authenticate against"
    ]


@pytest.mark.parametrize("content", [b"", b"\n\n", b"up", b"\xff go \0 up \x0c\r\n\xef go up"])
def test_odd_text_is_survived(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    assert propose_entries(tmp_path / "text") == []


def test_a_verb_that_is_mostly_a_noun(tmp_path):
    lines = ["the ssh key is here ."] * 200 + ["you need to ssh into it .", "then ssh into mine ."]
    (tmp_path / "text").write_text("\n".join(lines))
    assert [proposal.lemma for proposal in propose_entries(tmp_path / "text")] == ["ssh into"]
