import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mtplug import InputError
from mtplug.entailment import read_vectors
from mtplug.entailment.learning.vectors import frequencies_from_order

MATRICES = arrays(
    np.float32,
    st.tuples(st.integers(1, 5), st.integers(2, 6)),
    elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
)


def binary(words, matrix, end=b"\n"):
    rows = (
        w.encode() + b" " + r.astype("<f4").tobytes() + end
        for w, r in zip(words, matrix, strict=True)
    )
    return b"%d %d\n" % matrix.shape + b"".join(rows)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("1 2\na\u00a0b 0.1 0.2\n", ["a\u00a0b"]),
        ("1 2\ncat 0.1 0.2 \n", ["cat"]),
        ("the 0.1 0.2\ncat 0.3 0.4\n", ["the", "cat"]),
        ("\ufeff2 2\r\n\r\nété 1e-1 +.2\r\n12 0.3 4E-1", ["été", "12"]),
        ("\u00a0\t0.1\t0.2\n. . . 0.3 0.4\n", ["\u00a0", ". . ."]),
        ("\x01 0.1 0.2\n\x1fb 0.3 0.4\n", ["\x01", "\x1fb"]),
        ("route 66\t0.1\t0.2\nvitamin B 12\t0.3\t0.4\n", ["route 66", "vitamin B 12"]),
        ("cat 0.1\t0.2\n", ["cat"]),
        ("1 2\ncat 0.1 0.2\n<unk> 0.3 0.4\n", ["cat", "<unk>"]),
        pytest.param(f"cat 0.1{'0' * 304} 0.2\n", ["cat"], id="digits"),
        (b"x" * 97 + b"\xc3 0.1 0.2\n", ["x" * 97 + "\ufffd"]),
        (gzip.compress(b"cat 0.1 0.2\n"), ["cat"]),
        (binary(["é", "b"], np.array([[0.1, 0.2], [0.3, 0.4]])), ["é", "b"]),
        (binary(["a", "b"], np.array([[0.1, 0.2], [0.3, 0.4]]), b""), ["a", "b"]),
    ],
)
def test_formats(write, content, words):
    vectors = read_vectors(write("vectors", content))
    assert vectors.words == words
    assert vectors.matrix == pytest.approx(np.array([[0.1, 0.2], [0.3, 0.4]])[: len(words)])


@given(MATRICES, st.sampled_from(["binary", "word2vec", "glove"]))
def test_any_matrix_comes_back_exactly(tmp_path_factory, matrix, style):
    words = [f"w{row}" for row in range(len(matrix))]
    text = "".join(f"{w} {' '.join(map(str, r))}\n" for w, r in zip(words, matrix, strict=True))
    header = "{} {}\n".format(*matrix.shape) * (style == "word2vec")
    path = tmp_path_factory.getbasetemp() / "vectors"
    path.write_bytes(binary(words, matrix) if style == "binary" else (header + text).encode())
    assert np.array_equal(read_vectors(path).matrix, matrix)


def test_a_binary_file_of_several_blocks_and_its_first_words(write):
    matrix = np.random.default_rng(0).normal(size=(3000, 300)).astype("f")
    path = write("v.bin", binary([f"w{n}" for n in range(3000)], matrix))
    assert np.array_equal(read_vectors(path).matrix, matrix)
    assert np.array_equal(read_vectors(path, max_words=1000).matrix, matrix[:1000])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a 1 2\nb 1\n", r"v:2: the vectors are ragged: 'b' has 1 values, not 2"),
        ("a 1 2\n\nb 1 2 3\n", r"v:3: the vectors are ragged"),
        ("2 3\né 1 2\nè 1 2\n", r"v:2: the vectors are ragged"),
        ("a 1 2\nb nan 2\n", r"v:2: .* not finite"),
        ("a -inf 2\n", r"v:1: .* not finite"),
        ("a 1e99 2\n", r"v:1: .* not finite"),
        ("a 1 2\nb 1 2x\n", r"v:2: '2x' is not a number"),
        ("2 2\ra 1 2\rb 3 4\r", "carriage return"),
        ("a 0,1 0,2\n", "decimal commas"),
        ("3 2\na 1 2\n", "promises 3 vectors, but it holds 1"),
        (binary(["a", "b"], np.ones((2, 4)))[:-5], "it is cut off"),
        (binary(["a"], np.ones((1, 4))).replace(b"1 4", b"1 3"), "not 3 wide"),
        ("a 1 2\nb 1 2 c 3 4\n", r"v:2: 'c' is not a number"),
        ("café 1 2\n".encode("latin-1"), "not valid UTF-8"),
        ("0 2\n", "holds no vectors"),
        pytest.param("1 20000\n" + "a 1\n" * 250_000, "v:2: .* ragged", id="wide"),
        pytest.param(f"a 1\nb {'1' * 200_000}x\n", "v:2: .* not a number", id="long"),
        (binary(["a"], np.array([[1, np.inf]])), "'a' holds a value that is not finite"),
        ("", "does not start with a word vector"),
        ("1 99999999\n", "limit"),
    ],
)
def test_bad_files_name_the_cause(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_vectors(write("v", content))


def test_order_counts_as_frequency_only_where_the_first_words_are_short():
    ranked = [f"{rank:b}"[::-1] for rank in range(2000)]
    assert (np.diff(frequencies_from_order(ranked)) < 0).all()
    assert frequencies_from_order(sorted(ranked)) is None
    assert frequencies_from_order(ranked[:50]) is None
