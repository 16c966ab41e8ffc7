"""The docs say what the product does: their commands run, and their links lead somewhere."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest

from mtplug.cli import app

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *(ROOT / "lexicons").rglob("*.md")]
SHOWN = {
    "annotate": "TranslationModel0= 0.1 0.05 0.3 0.05 0 0 0 0",
    "entailment": "dog eats ||| chien mange",
    "lexicon": "zhuzh up",
    "score": "BLEU = ",
    "translate": "Ils annulent la fête à Lyon.",
}


def blocks(page, language):
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text()))


def commands(command=app, name="mtplug"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for part in command.list_commands(context):
            yield from commands(command.get_command(context, part), f"{name} {part}")


@pytest.mark.parametrize("walk", sorted(set(SHOWN) - {"translate"}))
def test_walk(walk, tmp_path):
    follow(walk, blocks(DOCS / f"walks/{walk}.md", "sh"), tmp_path)


@pytest.mark.parametrize("program", ["moses", "moses2"])
def test_the_walk_with_moses(program, moses_home, tmp_path):
    pytest.importorskip("eflomal")
    script = blocks(DOCS / "walks/translate.md", "sh")
    follow(
        "translate",
        script.replace("runs = 1", f'runs = 1\ndecoder.program = "{program}"'),
        tmp_path,
    )


def test_every_walk_is_followed():
    assert {page.stem for page in (DOCS / "walks").iterdir()} == set(SHOWN)


def follow(walk, commands, tmp_path):
    script = 'mtplug() { "$PYTHON" -m mtplug "$@"; }\n' + commands
    done = subprocess.run(
        ["bash", "-euc", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert SHOWN[walk] in done.stdout


@pytest.mark.parametrize(("page", "made"), [("plugins", "table-mine"), ("api", "model-pv")])
def test_python_examples(page, made, cli, tmp_path, monkeypatch):
    cli("demo", "-o", tmp_path / "demo")
    (tmp_path / "demo/model").rename(tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    exec(blocks(DOCS / f"{page}.md", "python"), {})
    assert Path(made).exists()


def test_the_api_page_is_current():
    written = runpy.run_path(str(DOCS / "make_api.py"))["page"]()
    assert (DOCS / "api.md").read_text() == written, "run: python docs/make_api.py"


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_help_has_an_example():
    assert [name for name, command in commands() if "Example" not in command.help] == []


def test_help_imports_nothing_heavy():
    code = "import sys, mtplug.cli as c; c.app(['-h'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "mtplug.cli.annotate" in loaded
    assert not {"numpy", "numba", "nltk", "sacrebleu", "rich", "xopen"}.intersection(loaded)


def test_shell_completion():
    request = {
        "_MTPLUG_COMPLETE": "bash_complete",
        "COMP_WORDS": "mtplug lexicon bu",
        "COMP_CWORD": "2",
    }
    answer = subprocess.check_output([sys.executable, "-m", "mtplug"], env=os.environ | request)
    assert answer.split() == [b"plain,build"]
