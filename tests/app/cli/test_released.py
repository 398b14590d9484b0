"""All that the first release's docs showed still works. Never take anything from these lists."""

import inspect
import json
import pkgutil
import zipfile

import pytest
import typer
from openpyxl import load_workbook

from app.cli import command
from unic.learners import learner_class

VERBS = {
    "serve": "--host --port --no-browser --password --collection",
    "add": "--stage --cultivar --trial --swap --method --set --dry-run --no-train --collection",
    "train": "--rebuild --collection",
    "configure": "--method --set --yes -y --collection",
    "compare": "--yes -y --collection",
    "identify": "--one-plant --among --json --out --collection",
    "verify": "--stage --cultivar --trial --swap --json --out --collection",
    "report": "--version --json --out --collection",
    "rename": "--stage --collection",
    "trash": "--undo --empty --yes -y --collection",
    "export": "--version --thumbnails --backbone --collection",
    "push": "--public --version --thumbnails --backbone --yes -y --collection",
    "merge": "--dry-run --collection",
    "versions": "--activate --pin --unpin --restore-task --collection",
    **dict.fromkeys(["status", "check"], "--json --collection"),
    **dict.fromkeys(["combine", "remove", "restore"], "--yes -y --collection"),
    **dict.fromkeys(["relabel", "export-photos", "import", "pull"], "--collection"),
    **dict.fromkeys(["cancel", "backup", "doctor"], "--collection"),
    **dict.fromkeys(["sample", "collections", "backbone"], ""),
}
CALLS = {
    "unic:create": "method progress",
    "unic:load": "source backbone progress",
    "unic:Photo": "path cultivar stage plant trial",
    "unic:Task": "photos",
    "unic:Task.from_folder": "folder stage",
    "unic:Step": "activity done total loss",
    "unic:Candidate": "cultivar probability",
    "unic:Answer": "verdict candidates shortlist leaves notes reason",
    "unic.learners.base:Learner.learn": "self task progress checkpoints",
    "unic.learners.base:Learner.identify": "self paths among one_plant progress",
    "unic.learners.base:Learner.calibrate": "self photos progress",
    "unic.learners.base:Learner.save": "self folder",
    "unic.learners.base:Learner.restore": "self state",
    "unic.learners.instant:Instant.merge": "self other",
    "unic.scoring:Prediction": "scores",
    "unic.evaluation:Case": "photos without",
    "unic.evaluation:held_out": "learner photos",
    "unic.verification:verify": "learner plants",
    "unic.datacheck:suspects": "learner photos progress",
}
NAMES = """unic:Cancelled unic:UnicError unic.learners:LEARNERS unic.learners.tuning:TuningLearner
    unic.training:train unic.checkpoint:FORMAT unic.encoder:PREPROCESSING
    storage.database:REVISION"""
SHARED = "backbone quality image_size find_leaves shrinkage"
TUNED = (
    f"{SHARED} head epochs batch_size holdout mixed_precision compile seed routing learning_rate"
)
SETTINGS = {
    "instant": SHARED,
    "unic": f"""{TUNED} prompted_blocks prompts prompt_length deep_keys share_prompts adaptation
        vc_weight hc_weight match_weight momentum head_learning_rate""",
    "facet": f"""{TUNED} width rank contexts conditioning context_noise consistency ensemble
        alignment_epochs""",
}
KEYS = {
    "identify": """file checksum model verdict cultivar probability candidates shortlist leaves
        leaf_answers leaves_disagree notes plant""",
    "verify": """plant trial claimed outcome looks_like probability reason independent files
        checksums model""",
    "status": "collection method model out_of_date photos test_photos cultivars stages jobs tasks",
    "task": "kind title cultivars stages photos id name state",
    "check": "suspects near_duplicates warning",
    "report": """collection model before_learning accuracy right total interval top5 complete notes
        by_split by_stage by_cultivar confusions mistakes over_time got_worse""",
    "unic.json": """unic_format method settings backbone preprocessing cultivars lessons
        calibration checksums""",
    "calibration": "scale unknown_below identified_from mismatch_below photos cultivars",
}
COLUMNS = {
    "identify": "File, Verdict, Cultivar, Probability, Short list, Leaves, Notes, Model, Checksum",
    "verify": "Plant, Trial, Claimed, Outcome, Looks like, Probability of the claim, Reason, "
    "Independent, File, Model, Checksum",
}


@pytest.mark.parametrize("verb", VERBS)
def test_verbs_and_flags(verb):
    parameters = typer.main.get_command(command).commands[verb].params
    assert set(VERBS[verb].split()) <= {flag for one in parameters for flag in one.opts}


def test_import_paths_arguments_and_settings():
    for name, arguments in CALLS.items():
        present = list(inspect.signature(pkgutil.resolve_name(name)).parameters)
        assert [one for one in present if one in arguments.split()] == arguments.split(), name
    assert all(map(pkgutil.resolve_name, NAMES.split()))
    for method, names in SETTINGS.items():
        assert set(names.split()) <= vars(learner_class(method).configure({})).keys()


def test_json_keys_and_columns(unic, taught, leaves, tmp_path):
    photos = leaves([0], [20])
    unic("export", tmp_path / "model.zip")
    found = {
        "identify": unic(
            "identify", photos, "--one-plant", "--json", "--out", tmp_path / "identify.xlsx"
        )[0],
        "verify": unic("verify", photos, "--json", "--out", tmp_path / "verify.xlsx")[0],
        **{verb: unic(verb, "--json") for verb in ("status", "check", "report")},
        "unic.json": json.loads(zipfile.ZipFile(tmp_path / "model.zip").read("unic.json")),
    }
    found |= {"task": found["status"]["tasks"][0], "calibration": found["unic.json"]["calibration"]}
    for name, keys in KEYS.items():
        assert set(keys.split()) <= found[name].keys(), name
    assert (found["task"]["kind"], found["task"]["title"]) == ("VC", "New cultivars")
    for verb, columns in COLUMNS.items():
        header = next(load_workbook(tmp_path / f"{verb}.xlsx").active.values)
        assert set(columns.split(", ")) <= set(header)
