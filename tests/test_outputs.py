"""No output destroys a user's file, and every command can be run again."""

import gzip
import json
import os
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import perfpred
from perfpred import InputError, outputs
from perfpred.collect.saving import save_scores
from perfpred.features import load_profile

SCORES = "pivot,en,de,fr,sw\nen,90,80,81,60\nde,82,88,79,58\nfr,83,80,89,59\n"
STORED = Path(__file__).parent
COMMANDS = {
    "check": ("check in/scores.csv --out", "out.csv"),
    "evaluate": ("evaluate in/scores.csv --predictor mean --protocol e1:2 --out", "out.csv"),
    "predict": ("predict saved --targets yo --threshold 50 --out", "out.csv"),
    "plan": ("plan saved --targets sw --out", "out.json"),
    "next": ("next saved -k 1 --out", "out.json"),
    "rank": ("rank models.csv --out", "out.csv"),
    "report": ("report in --predictor mean --out", "out.html"),
}
each_command = pytest.mark.parametrize(("command", "out"), COMMANDS.values(), ids=COMMANDS)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    path = tmp_path_factory.mktemp("outputs") / "scores.csv"
    path.write_text(SCORES)
    return perfpred.train(path, predictor="mean")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, trained):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path / "cache"))
    Path("in").mkdir()
    Path("in/scores.csv").write_text(SCORES)
    Path("models.csv").write_text("model,en,de,sw\na,90,80,70\nb,80,70,60\n")
    trained.save("saved")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture
def refused(cli):
    """Run a command that must change no file; return its message."""

    def run(line):
        before = everything()
        result = cli(*line.split())
        assert result.exit_code == 2
        assert everything() == before
        return result.stderr

    return run


@each_command
def test_scores_are_never_replaced(command, out, refused):
    Path(out).write_text("target,score\nen,0.9\nsw,0.6\n")
    assert "may hold scores" in refused(f"{command} {out}")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@each_command
def test_scores_are_not_replaced_through_a_link(command, out, link, refused):
    link("in/scores.csv", out)
    assert "Choose another output" in refused(f"{command} {out}")


@each_command
def test_an_unwritable_output_fails_before_anything_is_read(command, out, refused):
    Path("in/scores.csv").write_text("not scores")
    Path("models.csv").write_text("not scores")
    shutil.rmtree("saved")
    assert "Cannot write" in refused(f"{command} models.csv/{out}")


@each_command
def test_a_command_runs_again_without_its_receipt_and_keeps_the_mode(command, out, cli):
    Path(out).write_text("Notes of 3 May\n")
    Path(out).chmod(0o600)
    for _ in range(2):
        assert cli(*command.split(), out).exit_code == 0
        assert mode(out) == 0o600 and "May" not in Path(out).read_text()[:20]
        shutil.rmtree("cache")


@pytest.mark.parametrize("by", ["overall", "language", "group", "pair", "cell"])
@pytest.mark.parametrize("out", ["a.md", "a.csv", "a.tex"])
def test_each_table_of_a_ranking_is_known_without_a_receipt(by, out):
    perfpred.rank(pd.read_csv("models.csv").assign(task="t")).write(out, by)
    shutil.rmtree("cache")
    outputs.RANKING.check(out)


@pytest.mark.parametrize("header", ["task,language,model,score,rank", "model,en,average_rank"])
def test_a_leaderboard_of_the_users_is_no_ranking_of_perfpreds(header, refused):
    Path("a.csv").write_text(f"{header}\na,0.5,1\n")
    assert "may hold scores" in refused("rank models.csv --out a.csv")


@pytest.mark.parametrize("out", ["a.md", "a.tex"])
def test_a_page_that_starts_with_a_ranking_is_the_users(out, refused):
    perfpred.rank("models.csv").write(out)
    Path(out).write_text(Path(out).read_text() + "\nOur conclusions.\n")
    assert "may hold scores" in refused(f"rank models.csv --out {out}")


def test_plots_replace_only_plots(cli, refused):
    for _ in range(2):
        assert cli("rank", "models.csv", "--plots", "plots").exit_code == 0
        shutil.rmtree("cache")
    Path("plots/heat-map.png").write_text("mine")
    assert "is not a plot" in refused("rank models.csv --out a.md --plots plots")


def test_a_file_inside_an_input_folder_is_an_input(refused):
    Path("in/notes.html").write_text("mine")
    for out in ("in/scores.csv", "in/notes.html"):
        assert "is an input" in refused(f"report in --out {out}")
    assert "is an input" in refused("plan saved --targets sw --out saved/predictor.json")
    with pytest.raises(InputError, match="is an input"):
        perfpred.write_report("in", "in/scores.csv")


def test_the_api_spares_scores_that_it_was_not_told_of():
    with pytest.raises(InputError, match="may hold scores"):
        perfpred.write_report(perfpred.read_scores("in"), "in/scores.csv")
    with pytest.raises(InputError, match="may hold scores"):
        perfpred.rank("models.csv").write("models.csv")


def test_a_result_can_be_kept_in_the_folder_that_it_came_from(cli):
    for _ in range(2):
        assert cli("predict", "saved", "--targets", "sw", "--out", "saved/p.csv").exit_code == 0


def test_queries_are_an_input(refused):
    Path("q.csv").write_text("pivot,target\nen,yo\n")
    assert "is an input" in refused("predict saved --queries q.csv --out q.csv")


def test_the_long_form_follows_its_source_until_the_user_edits_it(cli, refused):
    for text in (SCORES, SCORES.replace("90", "91")):
        Path("in/scores.csv").write_text(text)
        assert cli("check", "in", "--out", "clean.csv").exit_code == 0
    clean = Path("clean.csv").read_text()
    assert "91" in clean
    assert "may hold scores" in refused("predict saved --targets sw --out clean.csv")
    Path("clean.csv").write_text(clean + "en,yo,40\n")
    assert "may hold scores" in refused("check in --out clean.csv")


def test_scores_measured_beside_predictions_are_spared(cli, refused):
    cli("predict", "saved", "--targets", "yo", "--out", "p.csv")
    pd.read_csv("p.csv").assign(actual=41).set_index("actual").to_csv("p.csv")
    assert "may hold scores" in refused("predict saved --targets yo --out p.csv")
    shutil.rmtree("cache")
    assert "may hold scores" in refused("predict saved --targets yo --out p.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_collected_scores_replace_only_those_with_a_record(name):
    frame = pd.DataFrame({"model": ["m"], "task": "t", "target": "sw", "score": 0.5})
    frame.attrs["record"] = {"perfpred": "0.1.0", "encoder": {}}
    save_scores(frame, name)
    shutil.rmtree("cache")
    save_scores(frame.assign(score=0.6), name)
    shutil.rmtree("cache")
    Path("a.json").unlink()
    with pytest.raises(InputError, match="may hold scores"):
        save_scores(frame, name)


def test_a_link_stays_a_link(cli):
    Path("real.csv").write_text("")
    Path("out.csv").symlink_to("real.csv")
    cli("check", "in", "--out", "out.csv")
    assert Path("out.csv").is_symlink() and Path("real.csv").read_text().startswith("pivot")


def test_odd_paths_are_refused(refused, monkeypatch):
    Path("loop.csv").symlink_to("loop.csv")
    assert "Cannot write" in refused("check in --out loop.csv")
    assert "Cannot write" in refused(f"check in --out {'a' * 300}.csv")
    assert "Cannot write" in refused("train in --out models.csv/saved")
    assert "not a plain file" in refused("check models.csv --out in")
    monkeypatch.setattr(os.path, "ismount", lambda _: True)
    assert "mount point" in refused("train in --out saved")
    monkeypatch.setattr(os, "access", lambda *_: False)  # A file's mode would not stop root.
    assert "read-only" in refused("check in --out models.csv")


@given(
    score=st.integers(0, 100) | st.floats(-1, 100),
    line=st.sampled_from(
        ["en,{}", "en;{}%\r\n", "| en | **{}** |", '{{"en": {}}}', "en & {} \\\\"]
    ),
    encode=st.sampled_from(
        [str.encode, lambda s: s.encode("utf-16"), lambda s: gzip.compress(s.encode())]
    ),
)
def test_a_score_is_seen_in_any_form(tmp_path_factory, score, line, encode):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(encode(line.format(score)))
    with pytest.raises(InputError, match="may hold scores"):
        outputs.ADVICE.check(path)


def test_retraining_keeps_the_users_files_at_any_depth(trained):
    mine = [Path("saved", name) for name in ("notes", "profile/sizes.csv", "boosters/a/b")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    Path("saved/data").symlink_to("../in")
    Path("saved").chmod(0o700)
    Path("saved/predictor.json").chmod(0o600)
    trained.save("saved")
    assert all(path.read_text() == "mine" for path in mine)
    assert Path("saved/data").readlink() == Path("../in")
    assert (mode("saved"), mode("saved/predictor.json")) == (0o700, 0o600)
    assert len(perfpred.load("saved").table) == len(trained.table)


def test_a_log_that_is_open_in_the_folder_stays_whole(trained):
    with Path("saved/log.txt").open("w") as log:
        trained.save("saved")
        log.write("Saved.")
    assert Path("saved/log.txt").read_text() == "Saved."


@pytest.mark.parametrize("manifest", ['{"format": 1}', "[]", "not JSON", None])
@pytest.mark.parametrize("command", ["train in", "profile --sizes models.csv"])
def test_a_folder_with_an_unrelated_manifest_is_refused(command, manifest, refused):
    for name in ["state.json"] + ["predictor.json", "profile.json"] * bool(manifest):
        Path("in", name).write_text(manifest or "mine")
    assert "did not write it" in refused(f"{command} --out in")


def test_a_users_file_is_not_replaced_by_one_of_its_name(refused):
    manifest = json.loads(Path("saved/predictor.json").read_text())
    Path("saved/predictor.json").write_text(json.dumps(manifest | {"sha256": {}}))
    assert "needs its name" in refused("train in --predictor mean --out saved")


def test_folders_of_format_1_are_replaced_whole(trained):
    shutil.copytree(STORED / "predictors/format-1/paper", "old")
    trained.save("old")
    assert not list(Path("old").rglob("*.ubj"))
    assert perfpred.load("old").table.hash == trained.table.hash
    shutil.copytree(STORED / "features/profile-format-1", "profile")
    load_profile("mt5").save("profile")
    assert load_profile("profile").name == "mt5"
