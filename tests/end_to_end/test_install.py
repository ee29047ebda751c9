import json
import subprocess

from runner import BUILD, ROOT, Started


def test_the_installed_program_runs_the_installed_cavity(tmp_path):
    prefix = tmp_path / "pré fix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    data = prefix / "share" / "lbm-solve"
    for folder in ("configs", "jobs", "docs"):
        shipped = {file.name for file in (ROOT / folder).iterdir()} - {"output"}
        assert {file.name for file in (data / folder).iterdir()} == shipped
    assert json.loads((data / "tuning.json").read_text())
    assert (prefix / "bin" / "lbm-bench").is_file()

    words = [prefix / "bin" / "lbm-solve", data / "configs/cavity.yaml", "--set", "run.steps=100"]
    run = Started(words, tmp_path, tmp_path / "output" / "cavity").finish()
    assert (run.summary["status"], run.summary["steps"]) == ("finished", 100)
    assert run.files("images/*.png")
