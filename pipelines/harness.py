"""Make the bundled `sib200/llms` results with the real lm-evaluation-harness.

    python -m pipelines.harness WORK_FOLDER

`lm_eval` must be on the PATH; it can live in an environment of its own. The work folder keeps the
task, which quotes SIB-200, and the harness's whole output. The bundled copies hold neither that
text nor anything about the machine.
"""

import json
import subprocess
import sys
from pathlib import Path

from perfpred.collect import sib200
from perfpred.downloads import bundled_folder
from perfpred.files import safe_name, write_json, write_text

MODELS = [
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-135M",
]
LANGUAGES = [f"{code}_Latn" for code in ("eng", "deu", "fra", "spa", "nld", "ind", "tur", "swh")]
TOPICS = ["science", "travel", "politics", "sports", "health", "entertainment", "geography"]
SENTENCES = 60
SEED = 0


def write_task(folder: Path) -> None:
    """Write a zero-shot topic task per language, on the same sentences, and their group."""
    for language in LANGUAGES:
        sentences = sib200.read_split(language, "test").sample(SENTENCES, random_state=SEED)
        sentences["label"] = [TOPICS.index(label.split("/")[0]) for label in sentences["label"]]
        write_text(folder / f"{language}.jsonl", sentences.to_json(orient="records", lines=True))
        task = {
            "task": f"sib200_{language}",
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"{language}.jsonl"}},
            "test_split": "test",
            "output_type": "multiple_choice",
            "doc_to_text": "{{text}}\nThe topic of this sentence is",
            "doc_to_choice": TOPICS,
            "doc_to_target": "label",
            "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
        }
        write_json(folder / f"{language}.yaml", task)  # JSON is YAML
    group = {
        "group": "sib200",
        "task": [f"sib200_{language}" for language in LANGUAGES],
        "aggregate_metric_list": [{"metric": "acc"}],
    }
    write_json(folder / "group.yaml", group)


def evaluate(model: str, folder: Path) -> Path:
    """Run the harness on one model; return its results file."""
    command = ["lm_eval", "--model", "hf", "--model_args", f"pretrained={model},dtype=float32"]
    command += ["--include_path", ".", "--tasks", "sib200", "--device", "cpu", "--batch_size", "8"]
    subprocess.run([*command, "--log_samples", "--output_path", "output"], cwd=folder, check=True)
    return max((folder / "output" / model.replace("/", "__")).glob("results_*.json"))


def bundle(model: str, results: Path) -> None:
    """Copy a results file into the bundled folder, without what describes the machine."""
    document = json.loads(results.read_text(encoding="utf-8"))
    del document["pretty_env_info"]
    for config in document["configs"].values():
        config["metadata"].pop("config_source", None)
    write_json(bundled_folder() / "harness" / safe_name(model) / "results.json", document)


def main(folder: Path) -> None:
    """Evaluate every model in `folder`, and bundle the results."""
    write_task(folder)
    for model in MODELS:
        bundle(model, evaluate(model, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
