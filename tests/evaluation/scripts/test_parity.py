"""Generated and real cases, scored by the Perl scripts themselves and by mtplug.

A few cases are recorded with the scripts' output, and so run without Moses. To record them again,
set MOSES_HOME and run this file. MTPLUG_PARITY_SCALE multiplies the number of live cases.
"""

import gzip
import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from mtplug.evaluation.scripts.multi_bleu import multi_bleu_line

SCALE = int(os.environ.get("MTPLUG_PARITY_SCALE", "1"))
RECORDED = Path(__file__).parents[2] / "fixtures" / "moses-scoring-scripts.jsonl"
MTEVAL_FLAGS = [
    (".sgm", "-d 3"),
    (".sgm", "-d 2 -c --brevity-penalty shortest"),
    (".sgm", "-d 3 --international-tokenization"),
    (".sgm", "-d 2 -b --no-smoothing"),
    (".sgm", "--metricsMATR"),
    (".xml", "-d 2"),
    (".xml", "-d 2 --international-tokenization -c"),
    (".xml", "-d 2 -n --international-tokenization -e"),
]
PLAIN = ["a", "b", "c", "d", "the", "The", "0", "0"]
AWKWARD = [
    *("É", "é", "ΟΔΟΣ", "οδος", "οδοσ", "İ", "ß", "中文", "٣.٤", "½,", "€5", "«a»", "—", "😀"),
    *("1,000.5", "2020.", ".5", "3-4", "a-b", "a.", "..", ",.,", "1.,2", "it's", "(a)", "a/b", "-"),
    *("&amp;", "&quot;", "&QUOT;", "&apos;", "&amp;lt;", "&lt;", "&", "<skipped>", "<SKIPPED>"),
    *("a<skipped>b", "0.0", "00", "_", "a\x1cb", "\x00", "\u200b", "a-\u2028b"),
]
UNSTABLE = re.compile(r"^(MT eval|command line).*\n", re.MULTILINE)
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


def multi_bleu_job(rng, script, flags):
    """A script's arguments, files and standard input."""
    references = rng.randint(1, 3)
    cases = [case(rng, references, 1) for _ in range(rng.randint(1, 5))]
    cases.append((["a b c."] * references, ["a b c."]))
    texts = zip(*([*theirs, *ours] for theirs, ours in cases), strict=True)
    *theirs, ours = ("\n".join(lines) + rng.choice(["\n", "\n", "\r\n", ""]) for lines in texts)
    files = {f"reference.{name}": text for name, text in zip("xyz", theirs, strict=False)}
    return {"script": script, "arguments": [*flags, *files], "files": files, "stdin": ours}


def markup(suffix, tag, texts, documents):
    """`texts` maps each name to its segments, and `documents` each id to its rows."""
    xml = suffix == ".xml"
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
    return f"<mteval>{body}</mteval>" if xml else body


def mteval_job(rng, script, suffix, flags, size):
    """Three documents of `size` segments, and one more that the source leaves out."""
    references, segments = rng.randint(1, 3), 4 * size
    cases = [case(rng, references, 2) for _ in range(segments)]
    documents = {f"d{start}": range(start, start + size) for start in range(0, segments, size)}
    theirs = {f"ref{n}": [one[0][n] for one in cases] for n in range(references)}
    ours = {name: [one[1][n] for one in cases] for n, name in enumerate(["sys-b", "sys-a"])}
    scored = dict(list(documents.items())[1:])
    files = {
        f"s{suffix}": markup(suffix, "srcset", {"s": ["x"] * segments}, scored),
        f"r{suffix}": markup(suffix, "refset", theirs, documents),
        f"t{suffix}": markup(suffix, "tstset", ours, documents),
    }
    arguments = [*flags.split(), *(part for name in files for part in (f"-{name[0]}", name))]
    return {"script": script, "arguments": arguments, "files": files, "stdin": ""}


def jobs(multi_bleu_cases, mteval_cases, document_size):
    rng = random.Random(1)
    for script in ("multi-bleu.perl", "multi-bleu-detok.perl"):
        for flags in [[], ["-lc"]] * multi_bleu_cases:
            yield multi_bleu_job(rng, script, flags)
    for script in ("mteval-v13a.pl", "mteval-v14.pl"):
        for suffix, flags in MTEVAL_FLAGS * mteval_cases:
            yield mteval_job(rng, script, suffix, flags, document_size)


def lay_out(job, folder):
    for name, text in job["files"].items():
        (folder / name).write_bytes(text.encode())


def written(folder):
    return {path.name: path.read_text() for path in sorted(folder.glob("*.scr"))}


def run_script(moses_home, job):
    """The job with what its script prints and writes."""
    with tempfile.TemporaryDirectory() as name:
        lay_out(job, folder := Path(name))
        stdin = job["stdin"].encode()
        printed = perl(moses_home, job["script"], *job["arguments"], stdin=stdin, cwd=folder)
        return job | {"printed": UNSTABLE.sub("", printed), "written": written(folder)}


def comparable(report):
    """Drop the time and the command, and sort the n-gram lines, which Perl prints in no order."""
    lines = UNSTABLE.sub("", report).split("\n")
    ngrams = [line for line in lines if " info for each " in line]
    return [line for line in lines if " info for each " not in line] + sorted(ngrams)


@pytest.fixture
def assert_same(cli, tmp_path, monkeypatch):
    def check(job):
        monkeypatch.chdir(tmp_path)
        lay_out(job, tmp_path)
        script = Path(job["script"]).stem
        commands = {"multi-bleu": ["multi-bleu"], "multi-bleu-detok": ["multi-bleu", "--detok"]}
        command = commands.get(script, ["mteval", "--like", script])
        printed = cli(*command, *job["arguments"], stdin=job["stdin"].encode()).stdout_bytes
        assert comparable(printed.decode()) == comparable(job["printed"])
        assert list(written(tmp_path)) == list(job["written"])
        for texts in zip(written(tmp_path).values(), job["written"].values(), strict=True):
            ours, theirs = (dict(row.rsplit("\t", 1) for row in one.splitlines()) for one in texts)
            assert list(ours) == list(theirs)
            assert [*map(float, ours.values())] == pytest.approx([*map(float, theirs.values())])

    return check


def job_name(job):
    return " ".join([job["script"], *job["arguments"]])


@pytest.mark.parametrize("job", [*map(json.loads, RECORDED.read_text().splitlines())], ids=job_name)
def test_the_recorded_output_of_the_scripts(assert_same, job):
    assert_same(job)


@pytest.mark.parametrize("script", ["multi-bleu", "multi-bleu-detok", "mteval-v13a", "mteval-v14"])
def test_the_scripts_themselves(moses_home, assert_same, tmp_path, script):
    for job in jobs(25 * SCALE, SCALE, document_size=12):
        if Path(job["script"]).stem == script:
            assert_same(run_script(moses_home, job))
            for path in tmp_path.iterdir():
                path.unlink()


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


if __name__ == "__main__":
    done = (run_script(Path(os.environ["MOSES_HOME"]), job) for job in jobs(8, 1, document_size=1))
    RECORDED.write_text("".join(json.dumps(job) + "\n" for job in done))
