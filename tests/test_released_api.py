"""Programs written for release 0.1.0 find each name that it documented, with its parameters."""

import inspect
from functools import reduce
from pathlib import Path

import pytest

import mtplug

ROWS = (Path(__file__).parent / "fixtures/0.1.0/api.tsv").read_text().splitlines()


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.partition("\t")[0])
def test_a_released_name_takes_its_released_parameters(row):
    name, parameters, methods = row.split("\t")
    item = reduce(getattr, name.split(".")[1:], mtplug)
    assert [method for method in methods.split() if not hasattr(item, method)] == []
    if parameters:
        now = list(inspect.signature(item).parameters)
        positional, _, keywords = (
            part.replace("*", "").split() for part in f"{parameters} ".partition("* ")
        )
        assert now[: len(positional)] == positional
        assert set(keywords) <= set(now)
