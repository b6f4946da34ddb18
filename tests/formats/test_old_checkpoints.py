"""Checkpoints of released versions resume. Their sound work is kept, and the rest is done again.

half-finished/RELEASE/NAME.json is what that release saved for the claim NAME: shard 1/2 of the claims in
sound.py and sound_new.py, and the whole run of those in unsound.py. format-2/ is the current format.
"""

import json
import shutil
from pathlib import Path

import pytest

from exactpma import Kernel, claim, spaces
from exactpma.claims.migrations.soundness import doubt_about
from exactpma.claims.stages import Settings

FORMATS = Path(__file__).parent
SAMPLES = FORMATS / "half-finished"
COMMANDS = {"search": ["search", "--cases", 200], "tally": ["tally"], "maximise": ["maximise"]}
UNSOUND = {
    "kernel-equality": "`A != [[1, 0], [0, 1]]`",
    "kernel-slice": "`A[:, 0]`",
    "assumed-divisor": "assumed that no divisor is zero",
    "tested-symmetry": "a symmetry that was only tested",
    "effect-in-note": "`faults.append`",
    "abandoned-trace": "the Graph TRIANGLE",
    "growing-queue": "`math.inf`",
    "helper-named-aim": "a function named aim",
    "floats": "`math.sqrt`",
}
SOUND = [f"{path.parent.name}/{path.stem}" for path in sorted(SAMPLES.glob("*/*.json"))]
SOUND = [sample for sample in SOUND if sample.partition("/")[2] not in UNSOUND and sample != "0.1.0/search"]


def checkpoint(sample, folder):
    folder.mkdir()
    shutil.copy(SAMPLES / f"{sample}.json", folder / "piece-0.json")
    return folder


def examined(*pieces):
    work = [spans for piece in pieces for spans in json.loads(piece.read_text())["work"]]
    return sum(int(span["examined"]) for spans in work for span in spans)


def answer(done):
    report = done.json.get("claims", [done.json])[0]
    return done.status, {key: report.get(key) for key in ("verdict", "examined", "cases", "values", "value")}


# The two releases differ in their recipes, not in their kinds of space, so a few kinds stand for the older.
QUICK = ("0.2.0", "format-2", "0.1.0/matrices", "0.1.0/where", "0.1.0/walk-summable", "0.1.0/list")


@pytest.mark.parametrize(
    "sample", [pytest.param(s, marks=() if s.startswith(QUICK) else pytest.mark.slow) for s in SOUND]
)
def test_a_half_finished_run_goes_on_from_its_saved_work(cli, tmp_path, sample):
    name = sample.partition("/")[2]
    file = SAMPLES / ("sound.py" if (SAMPLES / f"0.1.0/{name}.json").exists() else "sound_new.py")
    run = [*COMMANDS.get(name, ["verify"]), f"{file}:{name}", "--json", "--jobs", 1, "--checkpoint"]
    folder = checkpoint(sample, tmp_path / "old")
    resumed, fresh = cli(*run, folder), cli(*run, tmp_path / "fresh")
    assert (answer(resumed), resumed.err) == (answer(fresh), "")
    assert resumed.status == (name == "refuted")
    assert (folder / "piece-0.json").read_bytes() == (SAMPLES / f"{sample}.json").read_bytes()
    new_work, whole = examined(*folder.glob("piece-??*.json")), examined(*(tmp_path / "fresh").iterdir())
    saved = examined(folder / "piece-0.json")
    assert saved > 0
    assert new_work < whole if name == "refuted" else new_work == whole - saved


@pytest.mark.parametrize(("name", "reason"), UNSOUND.items())
def test_an_unsound_verdict_is_not_believed(cli, tmp_path, name, reason):
    folder = checkpoint(f"0.2.0/{name}", tmp_path / "old")
    merged = cli("verify", f"{SAMPLES}/unsound.py:{name}", "--merge", folder, "--json", "--engine", "python")
    assert merged.json["claims"][0]["verdict"] == "undecided"
    assert f"work that 0.2.0 saved on {name} must be done again" in merged.err
    assert reason in merged.err


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_work_on_a_claim_that_has_since_been_edited_is_done_again(cli, tmp_path, release):
    (file := tmp_path / "sound.py").write_text(
        (SAMPLES / "sound.py").read_text().replace("k != 40", "k != 2")
    )
    folder = checkpoint(f"{release}/range", tmp_path / "old")  # it says that 2 was tried
    done = cli("verify", f"{file}:range", "--checkpoint", folder, "--jobs", 1)
    assert done.status == 1
    assert "is not known to be the same" in done.err
    assert "was saved with another claim" in cli("verify", f"{file}:graphs", "--checkpoint", folder).err


@pytest.mark.parametrize(
    ("folder", "note"), [("checkpoint-1", ""), ("checkpoint-1-symmetric", "symmetry that was only tested")]
)
def test_the_first_frozen_checkpoints(cli, folder, note):
    merged = cli("verify", FORMATS / folder / "claim.py", "--merge", FORMATS / folder, "--json")
    kept = sum(int(claim["examined"]) for claim in merged.json["claims"])
    assert kept == (0 if note else examined(FORMATS / folder / "piece-0.json"))
    assert note in merged.err


def test_a_half_finished_census_goes_on(cli, tmp_path):
    folder = shutil.copytree(FORMATS / "census-checkpoint-half-1", tmp_path / "saved")
    saved = {piece: piece.read_bytes() for piece in folder.iterdir()}
    run = ("census", "--n", 6, "--kind", "symmetric", "--entries=-1..1", "--diagonal=-1..1", "--json")
    run += ("--where", "nonsingular", "--jobs", 1)
    assert cli(*run, "--checkpoint", folder).json == cli(*run).json
    assert (len(saved), len(list(folder.iterdir()))) == (4, 7)
    assert saved == {piece: piece.read_bytes() for piece in saved}


def test_a_census_of_0_1_0_that_may_have_compared_fewer_minors_is_done_again(cli, tmp_path):
    folder = shutil.copytree(FORMATS / "census-checkpoint-low-order-1", tmp_path / "saved")
    run = (
        "census",
        "--n",
        4,
        "--kind",
        "symmetric",
        "--entries=-1,1",
        "--diagonal=0",
        "--checkpoint",
        folder,
    )
    first, second = cli(*run), cli(*run)
    assert "it may have compared fewer minors" in first.err
    assert (first.out, second.err) == (second.out, "")
    assert "distinct minor vectors: 8\n" in first.out


@pytest.mark.parametrize("added", [[], ["perturbed-diagonal"]])
def test_work_on_a_claim_of_the_catalogue_that_was_rewritten_is_done_again(cli, tmp_path, added):
    folder = shutil.copytree(FORMATS / "checkpoint-catalogue-2", tmp_path / "old")
    run = ["verify", "chow-liu-maximum-likelihood", *added, "--json", "--jobs", 1, "--checkpoint", folder]
    resumed = cli(*run, "--shard", "0/40")
    assert resumed.status == 0
    assert "another release of the catalogue" in resumed.err
    assert 0 < int(resumed.json["claims"][0]["examined"]) < 792 + 816


@pytest.mark.parametrize("run", [["perturbed-diagonal"], ["chow-liu-maximum-likelihood", "--seed", 1]])
def test_the_folder_of_another_run_of_the_catalogue_is_refused(cli, tmp_path, run):
    folder = shutil.copytree(FORMATS / "checkpoint-catalogue-2", tmp_path / "old")
    done = cli("verify", *run, "--checkpoint", folder)
    assert done.status == 2
    assert "was saved with another" in done.err


def test_old_work_on_a_subclass_of_kernel_is_in_doubt():
    class Negated(Kernel):
        def det(self):
            return -super().det()

    def positive(K):
        return K.det() > 0

    plain, negated = (claim(spaces.of([kind([[1]])]))(positive) for kind in (Kernel, Negated))
    assert doubt_about(plain, Settings(False, 0), "0.2.0") is None
    assert "the Negated" in doubt_about(negated, Settings(False, 0), "0.2.0")
