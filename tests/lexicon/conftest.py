import bz2
from html import escape

import pytest

from mtplug.lexicon import Sources, build_lexicon, load_lexicon


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def build(tmp_path):
    """Build into built.tsv, and load the result."""

    def run(**sources):
        build_lexicon(Sources(**sources), tmp_path / "built.tsv")
        return load_lexicon(tmp_path / "built.tsv")

    return run


class Dumps:
    """Makes dumps from a mapping of titles to wikitext."""

    header = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
    footer = "</mediawiki>\n"

    def page(self, title, text):
        revision = f"<revision><text>{escape(text)}</text></revision>"
        return f"<page><title>{escape(title)}</title><ns>0</ns>{revision}</page>\n"

    def xml(self, pages):
        return self.header + "".join(self.page(*page) for page in pages.items()) + self.footer

    def multistream(self, pages, per_stream=2):
        dump, index, items = bz2.compress(self.header.encode()), "", list(pages.items())
        for start in range(0, len(items), per_stream):
            group = items[start : start + per_stream]
            index += "".join(f"{len(dump)}:{start}:{escape(title)}\n" for title, _ in group)
            dump += bz2.compress("".join(self.page(*page) for page in group).encode())
        return dump + bz2.compress(self.footer.encode()), index


@pytest.fixture(scope="session")
def dumps():
    return Dumps()
