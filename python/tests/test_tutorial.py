import shutil

from test_docs import ROOT, examples_of


def test_the_python_of_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    shutil.copy(ROOT / "clients/examples/small.mtx", tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples_of("docs/tutorial.md")), {})
    assert f"```\n{capsys.readouterr().out}```" in (ROOT / "docs/tutorial.md").read_text()
