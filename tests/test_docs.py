"""The docs name everything that exists, and their examples run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from pinf_tui.cli.main import cli as root
from pinf_tui.exports import KINDS
from pinf_tui.ui.main_screen import MainScreen

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def examples(name, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL))


def commands(command=root, path="pinf-tui"):
    yield path, command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands(command.get_command(None, name), f"{path} {name}")


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=[path for path, _ in commands()])
def test_every_command_option_and_choice_is_documented(path, command):
    text = page("commands.md")
    assert f"`{path}" in text
    for option in (each for each in command.params if isinstance(each, click.Option)):
        for word in [*option.opts, *option.secondary_opts, *getattr(option.type, "choices", [])]:
            assert re.search(rf"[`| ]{word}[`\\ ]", text), word


def test_every_export_and_key_is_documented():
    assert all(f"| `{kind}` |" in page("commands.md") for kind in KINDS)
    assert all(
        f"`{binding.key}`" in page("app.md")
        for binding in MainScreen.BINDINGS
        if binding.key.isalpha() and len(binding.key) == 1
    )


def test_links_lead_somewhere():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", path.read_text("utf-8")):
            assert (path.parent / target).exists(), (path.name, target)


def test_the_first_analysis_runs(quick_cli):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for step in re.split(r"^(pinf-tui .*)$", examples("first-analysis.md", "sh"), flags=re.MULTILINE):
        if step.startswith("pinf-tui "):
            quick_cli(*step.split()[1:])
        else:
            subprocess.run(["sh", "-ec", step], check=True, env=env)
    assert Path("curves.csv").exists() and Path("lifetime.pdf").exists() and Path("report.html").exists()


def test_the_python_examples_run_in_a_jupyter_kernel_without_widgets(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", os.getcwd())
    sources = ["import sys; sys.modules['ipywidgets'] = None", examples("python.md", "python"), "result"]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    NotebookClient(notebook, kernel_name="python3").execute()
    assert "Ageing" in notebook.cells[-1].outputs[0].data["text/html"] and Path("api-curves.csv").exists()
