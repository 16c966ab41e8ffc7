"""Finding a database by its folder or by its name in NLTK's data, and reading its XML."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import nltk.data
from lxml import etree
from nltk.corpus.reader import CorpusReader

from mtplug.io.reading import StrPath
from mtplug.support.errors import InputError


def _find_package(name: str) -> Any:
    for resource in (f"corpora/{name}", f"corpora/{name}.zip/{name}/"):
        with suppress(LookupError, ValueError):
            return nltk.data.find(resource)
    install = f"python -m nltk.downloader {name if name.isalnum() else 'NAME'}"
    raise InputError(
        "this is neither a folder nor a package in NLTK's data",
        path=name,
        remedy=f"give the database's folder, or run `{install}` and give the package's name",
    )


@contextmanager
def _named_folder(location: StrPath) -> Iterator[Any]:
    """NLTK reads only below its data path, so the folder that the user named joins it meanwhile."""
    folder = os.path.realpath(location)
    nltk.data.path.append(folder)
    try:
        yield nltk.data.FileSystemPathPointer(folder)
    finally:
        nltk.data.path.remove(folder)


@contextmanager
def database_root(location: StrPath) -> Iterator[Any]:
    """Yield NLTK's pointer to a folder, or failing that to the package of this name."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "NLTK will not read")
            if os.path.isdir(location):
                with _named_folder(location) as root:
                    yield root
            else:
                yield _find_package(os.fspath(location))
    except (PermissionError, RuntimeWarning) as error:
        raise InputError(
            f"NLTK refuses these files ({error})",
            path=location,
            remedy="install them with NLTK's downloader, or give a copy that only you can write "
            "and that holds no links",
        ) from error


def xml_documents(location: StrPath, pattern: str, root_tag: str) -> Iterator[Any]:
    """Yield the root of each XML file that matches `pattern` and has this tag."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    found = False
    with database_root(location) as root:
        reader = CorpusReader(root, pattern, encoding=None)
        for name in reader.fileids():
            with reader.open(name) as stream:
                try:
                    document = etree.fromstring(stream.read(), parser)
                except etree.XMLSyntaxError as error:
                    raise InputError(
                        f"the XML is cut off or malformed ({error.msg})",
                        path=os.path.join(location, name),
                        line=error.lineno,
                        remedy="mend the file or install the database again",
                    ) from error
            if document.tag == root_tag:
                found = True
                yield document
    if not found:
        raise InputError(
            f"no XML file here holds a <{root_tag}>",
            path=location,
            remedy="give the database's own folder",
        )
