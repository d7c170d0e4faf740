"""Which runs are of the same model."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from perfpred.scores.readers.harness.result import Result
from perfpred.scores.rows import note

# An adapter comes with the model that it adapts, which is then one of its settings.
_NAMES = ("peft", "delta", "lora_local_path", "pretrained", "model", "path", "engine", "model_name")
_STEP = re.compile(r"(?i)(.+?)/((?:checkpoint|ckpt|(?:global_)?step|iter)[-_]?\d+|\d{3,})(?:/hf)?")
# Only these settings are read, as they end up in a model's name and others may hold secrets.
_OF_MODEL = re.compile(
    r"peft|delta|pretrained|base_model|tokenizer|system_prompt|steer_path|gguf_file|\w*dtype"
    r"|precision|\w*(quant|gptq)\w*|(load_in|bnb|lora|adapter)_\w+"
)
# These are often chosen task by task, so they only part runs of the same task.
_OF_PROMPT = re.compile(
    r"\w*chat_template\w*|add_bos_token|enable_thinking|reasoning_effort|temperature"
)
_DEFAULTS = ("", "none", "null", "false", "0", "0.0", "auto", "main", "{}")
_SYNONYMS = {"true": "True", "false": "False", "float": "float32"}
_SYNONYMS |= {"half": "float16", "fp16": "float16", "bf16": "bfloat16", "fp32": "float32"}


def identify(arguments: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
    """The name of the model that a run's arguments load, and its settings other than defaults."""
    given = {
        key: _SYNONYMS.get(text := str(value), text.removeprefix("torch."))
        for key, value in arguments.items()
        # Models that can think do so unless they are told not to.
        if str(value).lower() not in _DEFAULTS
        or f"{key}={value}".lower() in ("enable_thinking=false", "revision=0")
    }
    name = next((given.pop(key) for key in _NAMES if key in given), "").rstrip("/")
    settings = {
        key: value
        for key, value in given.items()
        if (_OF_MODEL.fullmatch(key) or _OF_PROMPT.fullmatch(key)) and value != name
    }
    for key in settings.keys() & {"system_prompt", "chat_template"}:
        settings[key] = hashlib.sha256(settings[key].encode(errors="replace")).hexdigest()[:6]
    name = f"{name}/{given['subfolder']}" if "subfolder" in given else name
    if "revision" in given:
        return f"{name}@{given['revision']}", settings
    return (f"{step[1]}@{step[2]}" if (step := _STEP.fullmatch(name)) else name), settings


def name_models(results: list[Result], notes: list[str]) -> list[Result]:
    """The results with one name for each model. Decisions are added to `notes`."""
    for step in (_name_unnamed, _merge_names, _part_commits, _part_settings):
        results = step(results, notes)
    return results


def grouped(results: Iterable[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    """The results in lists that agree in `key`."""
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())


def _name_unnamed(results: list[Result], notes: list[str]) -> list[Result]:
    """Call a model that has no name after its file, with enough folders to tell files apart."""
    paths = {result.path: result.path.absolute() for result in results if not result.model}
    common = os.path.commonpath([path.parent for path in paths.values()] or [Path()])
    names = {
        key: path.relative_to(common).with_suffix("").as_posix() for key, path in paths.items()
    }
    note(notes, "Models named after their files", names.values())
    return [r if r.model else replace(r, model=names[r.path]) for r in results]


def _merge_names(results: list[Result], notes: list[str]) -> list[Result]:
    """Give the names of one commit of a model the latest of them."""
    renamed: dict[str, str] = {}
    known = (result for result in results if result.commit)
    for same in grouped(known, lambda r: (r.commit, r.model.partition("@")[2])):
        latest = max(same, key=lambda result: (result.started, result.model)).model
        renamed |= {result.model: latest for result in same if result.model != latest}
    notes += [f"{old} is {new} under another name." for old, new in sorted(renamed.items())]
    return [replace(r, model=renamed[r.model]) if r.model in renamed else r for r in results]


def _part_commits(results: list[Result], notes: list[str]) -> list[Result]:
    """Make checkpoints of the commits of one name, if they ran the same task."""
    known = (result for result in results if result.commit and "@" not in result.model)
    runs = grouped(known, lambda result: (result.model, result.task))
    varied = {same[0].model for same in runs if len({result.commit for result in same}) > 1}
    note(notes, "Run at several commits, which are kept apart as checkpoints", varied)
    return [
        replace(r, model=f"{r.model}@{r.commit[:7]}") if r.commit and r.model in varied else r
        for r in results
    ]


def _part_settings(results: list[Result], notes: list[str]) -> list[Result]:
    """Make several models of one name, each with the settings in which its runs differ."""
    names = {}
    for runs in grouped((r for r in results if not r.per_example), lambda result: result.model):
        # A run that leaves the precision open shows which one is the model's default.
        usual = {
            ("dtype", r.settings.get("loaded_dtype")) for r in runs if "dtype" not in r.settings
        }
        chosen = {
            id(r): {s for s in r.settings.items() - usual if s[0] != "loaded_dtype"} for r in runs
        }
        varied = set()
        for same in [runs, *grouped(runs, lambda result: (result.task, result.variant))]:
            sets = [chosen[id(result)] for result in same]
            keys = {key for key, _ in set.union(*sets) - set.intersection(*sets)}
            varied |= set(filter(_OF_MODEL.fullmatch, keys)) if same is runs else keys
        name, at, checkpoint = runs[0].model.partition("@")
        for result in runs if varied else ():
            if own := sorted(f"{k}={v}" for k, v in chosen[id(result)] if k in varied):
                names[id(result)] = f"{name} ({', '.join(own)}){at}{checkpoint}"
    note(notes, "Run with other settings, and kept apart as models", names.values())
    return [replace(r, model=names[id(r)]) if id(r) in names else r for r in results]
