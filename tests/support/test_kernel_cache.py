import subprocess
import sys

import pytest

PROGRAM = """
import mtplug, constants
from mtplug.support.kernels import kernel

@kernel
def total(x):
    return constants.scaled(x) + constants.TABLE[0]

mtplug.show_progress()
print(total(1))
"""
CONSTANTS = """
import numpy as np
from mtplug.support.kernels import inlined

SCALE, TABLE = {}, np.array([{}])

@inlined
def scaled(x):
    return x * SCALE
"""


@pytest.fixture
def run(tmp_path):
    """Return the program's result with these constants, and whether it had to compile."""
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(scale, first):
        (tmp_path / "constants.py").write_text(CONSTANTS.format(scale, first))
        done = subprocess.run([sys.executable, "-B", tmp_path / "program.py"], capture_output=True)
        assert done.returncode == 0, done.stderr
        return int(done.stdout), b"Compiling" in done.stderr

    return run


def test_code_is_renewed_when_another_file_changes(run):
    assert [run(2, 10), run(2, 10)] == [(12, True), (12, False)]
    assert [run(3, 10), run(3, 20)] == [(13, True), (23, True)]


def test_a_cut_off_file_is_compiled_again(run, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    run(2, 10)
    (file,) = (tmp_path / "cache").rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:-100])
    assert [run(2, 10), run(2, 10)] == [(12, True), (12, False)]
