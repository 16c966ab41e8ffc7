"""Generated and real cases, scored by the Perl scripts themselves and by mtplug.

MTPLUG_PARITY_SCALE multiplies the number of cases.
"""

import gzip
import os
import random
import re
import subprocess
from xml.sax.saxutils import escape

import pytest

from mtplug.evaluation.scripts.multi_bleu import multi_bleu_line

SCALE = int(os.environ.get("MTPLUG_PARITY_SCALE", "1"))
PLAIN = ["a", "b", "c", "d", "the", "The", "0", "0"]
AWKWARD = [
    *("É", "é", "ΟΔΟΣ", "οδος", "οδοσ", "İ", "ß", "中文", "٣.٤", "½,", "€5", "«a»", "—", "😀"),
    *("1,000.5", "2020.", ".5", "3-4", "a-b", "a.", "..", ",.,", "1.,2", "it's", "(a)", "a/b", "-"),
    *("&amp;", "&quot;", "&QUOT;", "&apos;", "&amp;lt;", "&lt;", "&", "<skipped>", "<SKIPPED>"),
    *("a<skipped>b", "0.0", "00", "_", "a\x1cb", "\x00", "\u200b", "a-\u2028b"),
]
BLANKS = [" "] * 30 + ["", "  ", "\t", "\r", "\u00a0", "\u2028", "\x85", "\u3000", "\x0b"]


def sentence(rng, words):
    text = "".join(word + rng.choice(BLANKS) for word in words)
    return rng.choice(["", "", "", " ", "\t"]) + text[: rng.choice([-1, None])]


def case(rng, references, outputs):
    """Versions of one sentence. A reference is never empty, for that stops mteval."""
    pool = PLAIN + rng.sample(AWKWARD, 6)
    base = rng.choices(pool, k=rng.randint(0, 14))

    def version():
        kept = [word for word in base if rng.random() < 0.9]
        return [word if rng.random() < 0.85 else rng.choice(pool) for word in kept]

    def reference():
        words = version()
        words.insert(rng.randint(0, len(words)), "and")
        return sentence(rng, words)

    return [reference() for _ in range(references)], [
        sentence(rng, version()) for _ in range(outputs)
    ]


def perl(moses_home, script, *arguments, stdin=b"", cwd=None):
    path = moses_home / "scripts" / "generic" / script
    done = subprocess.run(
        ["perl", path, *arguments], input=stdin, capture_output=True, cwd=cwd, check=False
    )
    if b"Can't locate" in done.stderr:
        pytest.skip("mteval needs Perl's XML::Twig and Sort::Naturally")
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("script", ["multi-bleu", "multi-bleu-detok"])
def test_multi_bleu_prints_the_scripts_line(moses_home, tmp_path, script, lowercase):
    rng = random.Random(f"{script}{lowercase}")
    for _ in range(25 * SCALE):
        references = rng.randint(1, 3)
        cases = [case(rng, references, 1) for _ in range(rng.randint(1, 5))]
        cases.append((["a b c."] * references, ["a b c."]))
        texts = zip(*([*theirs, *ours] for theirs, ours in cases), strict=True)
        *paths, output = [tmp_path / f"text.{name}" for name in "wxyz"[: references + 1]]
        for path, lines in zip([*paths, output], texts, strict=True):
            path.write_bytes(("\n".join(lines) + rng.choice(["\n", "\n", "\r\n", ""])).encode())
        flags = ["-lc"] * lowercase
        expected = perl(moses_home, f"{script}.perl", *flags, *paths, stdin=output.read_bytes())
        ours = multi_bleu_line(output, paths, lowercase=lowercase, detok="detok" in script)
        assert ours + "\n" == expected


def write_markup(path, tag, texts, documents):
    """`texts` maps each name to its segments, and `documents` each id to its rows."""
    xml = path.suffix == ".xml"
    parts = []
    for name, lines in texts.items():
        whose = f' {"refid" if xml and tag == "refset" else "sysid"}="{name}"'
        parts.append(f'<{tag} setid="set" srclang="en" trglang="fr"{whose * xml}>')
        for document, rows in documents.items():
            parts.append(f'<doc docid="{document}"{whose * (not xml)}><p>')
            for number, row in enumerate(rows, 1):
                line = lines[row].replace("\u3000", "-\n")
                text = escape(re.sub("[\x00\x0b\x1c]", "", line)) if xml else line
                parts.append(f'<seg id="{number}">{text}</seg>')
            parts.append("</p></doc>")
        parts.append(f"</{tag}>")
    body = "\n".join(parts)
    path.write_bytes((f"<mteval>{body}</mteval>" if xml else body).encode())
    return path


def write_test_set(folder, suffix, rng, segments):
    references = rng.randint(1, 3)
    cases = [case(rng, references, 2) for _ in range(segments)]
    documents = {f"d{start}": range(start, start + 12) for start in range(0, segments, 12)}
    theirs = {f"ref{n}": [one[0][n] for one in cases] for n in range(references)}
    ours = {name: [one[1][n] for one in cases] for n, name in enumerate(["sys-b", "sys-a"])}
    scored = dict(list(documents.items())[1:])
    return [
        *("-s", write_markup(folder / f"s{suffix}", "srcset", {"s": ["x"] * segments}, scored)),
        *("-r", write_markup(folder / f"r{suffix}", "refset", theirs, documents)),
        *("-t", write_markup(folder / f"t{suffix}", "tstset", ours, documents)),
    ]


def comparable(report):
    """Drop the time and the command, and sort the n-gram lines, which Perl prints in no order."""
    lines = [line for line in report.split("\n") if not re.match("MT eval|command line", line)]
    ngrams = [line for line in lines if " info for each " in line]
    return [line for line in lines if " info for each " not in line] + sorted(ngrams)


@pytest.mark.parametrize("script", ["mteval-v13a", "mteval-v14"])
@pytest.mark.parametrize(
    ("suffix", "flags"),
    [
        (".sgm", "-d 3"),
        (".sgm", "-d 2 -c --brevity-penalty shortest"),
        (".sgm", "-d 3 --international-tokenization"),
        (".sgm", "-d 2 -b --no-smoothing"),
        (".xml", "-d 2"),
        (".xml", "-d 2 --international-tokenization -c"),
        (".xml", "-d 2 -n --international-tokenization -e"),
    ],
)
def test_mteval_prints_the_scripts_report(moses_home, cli, tmp_path, script, suffix, flags):
    rng = random.Random(script + suffix + flags)
    for _ in range(SCALE):
        arguments = [*flags.split(), *write_test_set(tmp_path, suffix, rng, 48)]
        expected = perl(moses_home, f"{script}.pl", *arguments)
        ours = cli("mteval", "--like", script, *arguments).stdout_bytes.decode()
        assert comparable(ours) == comparable(expected)


def test_metrics_matr_files_hold_the_scripts_scores(moses_home, cli, tmp_path, monkeypatch):
    arguments = ["--metricsMATR", *write_test_set(tmp_path, ".sgm", random.Random(1), 36)]
    (tmp_path / "perl").mkdir()
    perl(moses_home, "mteval-v13a.pl", *arguments, cwd=tmp_path / "perl")
    monkeypatch.chdir(tmp_path)
    cli("mteval", *arguments)
    files = list((tmp_path / "perl").iterdir())
    assert len(files) == 6
    for file in files:
        expected, ours = (
            dict(line.rsplit("\t", 1) for line in path.read_text().splitlines())
            for path in (file, tmp_path / file.name)
        )
        assert list(ours) == list(expected)
        assert list(map(float, ours.values())) == pytest.approx(list(map(float, expected.values())))


def unpacked(data_dir, folder, *patterns):
    for pattern in patterns:
        [packed] = (data_dir / "scoring").glob(f"*/{pattern}.gz")
        (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
        yield folder / packed.stem


@pytest.mark.parametrize("script", ["multi-bleu", "multi-bleu-detok"])
@pytest.mark.parametrize(
    "patterns", [("*en-ru.google.ru", "*en-ru.ref.ru"), ("*Online-B.hr", "*.A.hr", "*.stud.hr")]
)
def test_multi_bleu_on_real_text(moses_home, data_dir, tmp_path, script, patterns):
    output, *references = unpacked(data_dir, tmp_path, *patterns)
    expected = perl(moses_home, f"{script}.perl", "-lc", *references, stdin=output.read_bytes())
    ours = multi_bleu_line(output, references, lowercase=True, detok="detok" in script)
    assert ours + "\n" == expected


@pytest.mark.parametrize(
    ("script", "flag"), [("mteval-v13a", "-c"), ("mteval-v14", "--international-tokenization")]
)
def test_mteval_on_real_text(moses_home, data_dir, cli, tmp_path, script, flag):
    source, reference, output = unpacked(
        data_dir, tmp_path, "*.en.sgm", "*ref.ru.sgm", "*google*.sgm"
    )
    arguments = [flag, "-d", "2", "-s", source, "-r", reference, "-t", output]
    ours = cli("mteval", "--like", script, *arguments).stdout
    assert comparable(ours) == comparable(perl(moses_home, f"{script}.pl", *arguments))
