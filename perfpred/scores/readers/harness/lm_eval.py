"""Results of lm-evaluation-harness, from 0.3 (`acc`) to 0.4.13 (`acc,none`)."""

from pathlib import Path
from typing import Any

from perfpred.scores.readers.harness.metrics import read_scores_of
from perfpred.scores.readers.harness.result import Result, model_name, timestamp

# In the harness's own order: an adapter comes with the `pretrained` model that it adapts.
_NAMING_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_OTHER_WEIGHTS = ("peft", "delta", "subfolder", "gguf_file")
_SETUP_ARGUMENTS = ("load_in_4bit", "load_in_8bit", "quantization", "gguf_file", "enable_thinking")


def read(document: dict[str, Any], path: Path) -> list[Result]:
    """One result per task and group."""
    config = document.get("config") or {}
    arguments = _arguments(config.get("model_args"))
    model = _model(document, arguments)
    own_weights = not any(arguments.get(key) for key in _OTHER_WEIGHTS)
    setup, started = _setup(document, arguments), timestamp(path)
    configs = document.get("configs") or {}
    members = document.get("group_subtasks") or {}
    parents = {member: group for group in members for member in members[group]}
    results = []
    for task, values in document["results"].items():
        choices = configs.get(task, {}).get("doc_to_choice")
        shots = document.get("n-shot", {}).get(task, config.get("num_fewshot"))
        # Early 0.4 releases list no members, but give only true tasks a configuration.
        is_group = members.get(task) or task in document.get("groups", ())
        results.append(
            Result(
                path,
                model,
                task,
                read_scores_of(values, document.get("higher_is_better", {}).get(task) or {}),
                group=_outermost(task, parents),
                is_group=bool(is_group or (configs and task not in configs)),
                shots=shots if isinstance(shots, int) else None,
                examples=_examples(document, task),
                chance=1 / len(choices) if isinstance(choices, list) and choices[1:] else None,
                weights=str(config.get("model_sha") or "") if own_weights else "",
                setup=setup,
                started=started,
            )
        )
    return results


def _arguments(model_args: str | dict[str, Any] | None) -> dict[str, Any]:
    if isinstance(model_args, dict):
        return model_args
    pairs = (part.partition("=") for part in (model_args or "").split(","))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _model(document: dict[str, Any], arguments: dict[str, Any]) -> str:
    named = [arguments[key] for key in _NAMING_ARGUMENTS if arguments.get(key)]
    name = named[0] if named else document.get("model_name") or ""
    if arguments.get("subfolder"):
        name = f"{name}/{arguments['subfolder']}"
    return model_name(str(name), arguments.get("revision"))


def _setup(document: dict[str, Any], arguments: dict[str, Any]) -> str:
    parts = [f"{key}={arguments[key]}" for key in _SETUP_ARGUMENTS if key in arguments]
    if document.get("chat_template_sha"):
        parts.append("chat template")
    if instruction := document.get("system_instruction_sha"):
        parts.append(f"system prompt {instruction[:6]}")
    return ", ".join(parts)


def _examples(document: dict[str, Any], task: str) -> int | None:
    count = document.get("n-samples", {}).get(task, {}).get("effective")
    limit = (document.get("config") or {}).get("limit")
    if count is None and limit:
        return max(int(float(limit)), 1)  # a limit below 1 is a share, of an unknown total
    return None if count is None else int(count)


def _outermost(task: str, parents: dict[str, str]) -> str:
    chain = [task]
    while chain[-1] in parents and parents[chain[-1]] not in chain:
        chain.append(parents[chain[-1]])
    return chain[-1] if chain[1:] else ""
