"""Results of lm-evaluation-harness, from 0.3 (`acc`) to 0.4.13 (`acc,none`)."""

from pathlib import Path
from typing import Any

from perfpred.scores.readers.harness.metrics import scores_of
from perfpred.scores.readers.harness.models import identify
from perfpred.scores.readers.harness.result import Result


def read(document: dict[str, Any], path: Path) -> list[Result]:
    """One result per task and group."""
    config, configs = document.get("config") or {}, document.get("configs") or {}
    arguments = parse_arguments(config.get("model_args")) | {
        "model_name": document.get("model_name"),
        "loaded_dtype": config.get("model_dtype"),
        "chat_template": document.get("chat_template_sha"),
        "system_prompt": document.get("system_instruction_sha")
        or document.get("system_instruction"),
        "temperature": parse_arguments(config.get("gen_kwargs")).get("temperature"),
    }
    model, settings = identify(arguments)
    # The commit is that of the base model's repository.
    is_base = "pretrained" not in settings and not arguments.get("subfolder")
    members = document.get("group_subtasks") or {}
    parents = {member: group for group in members for member in members[group]}
    results = []
    for task, values in document["results"].items():
        own = configs.get(task, {})
        choices = own.get("doc_to_choice")
        shots = document.get("n-shot", {}).get(task, config.get("num_fewshot"))
        # Early 0.4 releases list no members, but give only true tasks a configuration.
        is_group = members.get(task) or task in document.get("groups", ())
        # A task may bring a `bleu` of its own, which gives fractions.
        metrics = own.get("metric_list") or []
        built_in = any(m["metric"] == m.get("aggregation", "bleu") == "bleu" for m in metrics)
        results.append(
            Result(
                path,
                model,
                task,
                scores_of(values, document.get("higher_is_better", {}).get(task) or {}, built_in),
                subset=str(own.get("dataset_name") or ""),
                group=_outermost(task, parents),
                is_group=bool(is_group or (configs and task not in configs)),
                variant=f"{shots}-shot" if isinstance(shots, int) else "",
                examples=_examples(document, task, config.get("limit")),
                chance=1 / len(choices) if isinstance(choices, list) and choices[1:] else None,
                commit=str(config.get("model_sha") or "") if is_base else "",
                settings=settings,
            )
        )
    return results


def parse_arguments(model_args: str | dict[str, Any] | None) -> dict[str, Any]:
    """The arguments that were given as a mapping, or as `KEY=VALUE,...`."""
    if isinstance(model_args, dict):
        return model_args
    pairs = (part.partition("=") for part in (model_args or "").split(","))
    return {key.strip(): value.strip(" '\"") for key, _, value in pairs}


def _examples(document: dict[str, Any], task: str, limit: Any) -> int | None:
    count = document.get("n-samples", {}).get(task, {}).get("effective")
    if count is None and limit:
        return max(int(float(limit)), 1)  # a limit below 1 is a share, of an unknown total
    return None if count is None else int(count)


def _outermost(task: str, parents: dict[str, str]) -> str:
    chain = [task]
    while chain[-1] in parents and parents[chain[-1]] not in chain:
        chain.append(parents[chain[-1]])
    return chain[-1] if chain[1:] else ""
