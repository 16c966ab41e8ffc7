"""Real outputs with published scores."""

import gzip

import pytest
import sacrebleu

from mtplug.evaluation import Runs, score
from mtplug.io.reading import read_lines


def test_mteval_prints_the_recorded_wmt15_report(data_dir, cli):
    folder = data_dir / "scoring/wmt15-en-ru"
    source, reference, output = (
        folder / f"newstest2015-100sents-enru-{part}.sgm.gz"
        for part in ("src.en", "ref.ru", "google.ru")
    )
    printed = cli("mteval", "-s", source, "-r", reference, "-t", output).stdout.splitlines()
    assert printed[2:-1] == list(read_lines(folder / "mteval-13a.output.gz"))[1:-1]
    system = score([output], [reference], like="mteval-v13a").systems[0]
    assert (system.name, round(system.nist, 4), round(system.bleu, 2)) == ("Google", 5.0564, 23.18)


def test_multi_bleu_prints_the_recorded_wmt15_line(data_dir, cli):
    folder = data_dir / "scoring/wmt15-en-ru"
    output = gzip.decompress((folder / "google.ru.gz").read_bytes())
    assert cli("multi-bleu", folder / "ref.ru.gz", stdin=output).stdout == (
        "BLEU = 23.17, 53.8/29.6/17.6/10.3 (BP=1.000, ratio=1.074, hyp_len=1989, ref_len=1852)\n"
    )


@pytest.mark.parametrize("references", ["all", "A", "stud"])
def test_wmt22_official_scores(data_dir, references):
    folder = data_dir / "scoring/wmt22-en-hr"
    rows = (line.split("\t") for line in read_lines(folder / "official-scores.tsv.gz"))
    official = {(row[1], row[4]): row[5] for row in rows}
    xml, chosen = folder / "wmttest2022.en-hr.all.xml.gz", [references] * (references != "all")
    systems = score([xml], [xml], reference_ids=chosen, chrf=True, samples=0).systems
    assert len(systems) == 9
    for system in systems:
        bleu, chrf = (float(official[system.name, f"{m}-{references}"]) for m in ("bleu", "chrf"))
        assert system.bleu == pytest.approx(bleu, abs=1e-9)
        # The official figures are of sacreBLEU 2.0, whose chrF differs for very short references.
        assert system.metrics["chrf"].value == pytest.approx(chrf, abs=0.005)


def test_ter_and_chrf_plus_are_sacrebleus_on_wmt22(data_dir):
    output, *references = (
        list(read_lines(data_dir / f"scoring/wmt22-en-hr/generaltest2022.en-hr.{name}.hr.gz"))[::8]
        for name in ("hyp.Online-G", "ref.A", "ref.stud")
    )
    found = score([output], references, metrics=["ter", "chrf++"]).systems[0].metrics
    for name, peer in (("ter", sacrebleu.TER()), ("chrf++", sacrebleu.CHRF(word_order=2))):
        assert found[name].value == pytest.approx(peer.corpus_score(output, references).score)


def test_multeval_example(data_dir):
    folder = data_dir / "scoring/multeval"
    systems = {
        name: Runs(*sorted(folder.glob(f"hyps.*.{name}.opt*")))
        for name in ("baseline", "sys1", "sys2")
    }
    report = score(systems, list(folder.glob("refs.*")), tokenize="none")
    baseline, better, same = (system.metrics["bleu"] for system in report.systems)
    assert [
        [round(value, 1) for value in (one.value, one.sample_deviation, one.run_deviation)]
        for one in (baseline, better)
    ] == [[18.5, 0.3, 0.1], [18.8, 0.3, 0.3]]
    # MultEval's p = 0.00 takes the runs for independent, though sys1's worst is a baseline's.
    assert better.comparison.p > 0.1
    assert same.comparison.p == 1
    assert round(report.systems[1].metrics["length_ratio"].value, 3) == 1.077
