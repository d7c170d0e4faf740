"""Read `params.yaml`, and refuse what is mistyped."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)
from ruamel.yaml import YAML, YAMLError

from perfpred.errors import InputError, unknown
from perfpred.predictors import PREDICTORS
from perfpred.predictors.tuned import Search
from perfpred.protocols import parse_protocol
from perfpred.scores.options import Options

PARAMS = Path("params.yaml")


def _names(value: object) -> object:
    """A list, also from names typed with commas between them."""
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _predictor(name: object) -> str:
    if (plain := str(name).lower()) not in PREDICTORS:
        raise unknown("predictor", plain, PREDICTORS)
    return plain


def _protocol(name: object) -> str:
    parse_protocol(str(name))
    return str(name)


def _reading(read: dict[str, Any]) -> dict[str, Any]:
    known = [option.name for option in fields(Options)]
    for name in read.keys() - known:
        raise unknown("reading option", name, known)
    return read


Reading = Annotated[dict[str, Any], AfterValidator(_reading)]
Predictor = Annotated[str, BeforeValidator(_predictor)]
Protocol = Annotated[str, BeforeValidator(_protocol)]
Coverage = Annotated[float, Field(gt=0, lt=1)]
Listed = BeforeValidator(_names)
# `[sw:2, te:1]` is a list of two texts in YAML.
Joined = BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list) else v)
PerLanguage = Annotated[float | str | dict[str, float] | None, Joined]
# DVC puts a task's name into paths, and takes a dot in it for a level of `params.yaml`.
TaskName = Annotated[str, Field(pattern=r"^\w[\w-]{0,99}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Task(Section):
    scores: str
    model: str | None = None
    protocols: Annotated[list[Protocol] | None, Listed] = None
    read: Reading = {}


class Train(Section):
    predictor: Predictor = "auto"
    register_as: str | None = None
    out: str | None = None


class Evaluate(Section):
    predictors: Annotated[list[Predictor], Listed] = Field(default=["auto", "paper"], min_length=1)
    protocols: Annotated[list[Protocol] | None, Listed] = None
    test: str | None = None
    coverage: Coverage = 0.9


class Rank(Section):
    scores: str = "sib200/llms"
    read: Reading = {}
    ties: Literal["average", "ordinal"] = "average"
    weigh: Literal["tasks", "languages"] = "tasks"
    checkpoints: Literal["apart", "together"] = "apart"
    at: str | None = None
    groups: dict[str, str] | None = None
    normalise: bool = False
    choices: dict[str, int] | None = None
    fill: bool = False
    confidence: float = 0.95


class Predict(Section):
    trained: str | None = None
    targets: Annotated[list[str], Listed] = []
    mix: str | dict[str, float] | None = None
    queries: str | None = None
    threshold: float | None = None
    coverage: Coverage = 0.9
    out: str | None = None


class Advise(Section):
    """What `plan` and `next` share. Those but `trained` and `out` are keywords of the library."""

    trained: str | None = None
    out: str | None = None
    budget: float | None = None
    costs: PerLanguage = None
    weights: PerLanguage = None
    model: str | None = None
    task: str | None = None
    mix: Annotated[str | dict[str, float] | None, Joined] = None
    pivots: Annotated[list[str] | None, Listed] = None
    caps: PerLanguage = None


class Plan(Advise):
    targets: Annotated[list[str], Listed] = []
    floors: PerLanguage = None
    objective: Literal["mean", "worst"] = "mean"
    extrapolate: bool = False
    probability: float = 0.9
    coverage: Coverage = 0.9


class Next(Advise):
    targets: Annotated[list[str] | None, Listed] = None
    k: int | None = Field(default=None, ge=1)
    tasks: Annotated[list[str] | None, Listed] = None
    task_costs: str | dict[str, float] | None = None
    candidates: Annotated[list[str] | None, Listed] = None
    new_model: bool | None = None
    runs: int | None = Field(default=None, ge=1)
    objective: Literal["mean", "worst"] | None = None


class Report(Section):
    predictor: Predictor = "auto"
    targets: Annotated[list[str] | None, Listed] = None
    mix: str | dict[str, float] | None = None
    threshold: float | None = None
    budget: float | None = None
    coverage: Coverage = 0.9
    out: str | None = None


class Machines(Section):
    scheduler: str | None = None
    studies: str = Field(default="cache", repr=False)


class Params(Section):
    """The whole file."""

    seed: int = Field(0, ge=0)
    tasks: dict[TaskName, Task]
    default: Annotated[list[str], Listed] = Field(min_length=1)
    tune: Search = Search.of(None)
    train: Train = Train()
    evaluate: Evaluate = Evaluate()
    rank: Rank = Rank()
    predict: Predict = Predict()
    plan: Plan = Plan()
    next: Next = Next()
    report: Report = Report()
    machines: Machines = Machines()

    @field_validator("tune")
    @classmethod
    def _no_address(cls, search: Search) -> Search:
        if search.storage:
            raise ValueError("Move `storage` to machines.studies, which DVC does not record.")
        return search

    def keywords(self, predictor: str) -> dict[str, Any]:
        """The settings that a predictor takes from this file."""
        return dict(self.tune, storage=self.machines.studies) if predictor == "tuned" else {}


def read_params(
    path: Path = PARAMS, *, stage: str = "", changes: Mapping[str, str] | None = None
) -> Params:
    """The checked settings, after `changes` to the seed and to the section of `stage`.

    Errors quote no line, since an address may hold a password.
    """
    document = _load(path)
    for name, value in (changes or {}).items():
        section = document if name == "seed" else document.setdefault(stage, {})
        if isinstance(section, dict):
            section[name] = value or None
    try:
        return Params.model_validate(_without_blanks(document))
    except ValidationError as error:
        source = f"{path} or -P" if changes else path
        faults = "\n".join(f"{source}: {_explain(fault)}" for fault in error.errors())
        raise InputError(faults) from None


def _load(path: Path) -> dict[str, Any]:
    try:
        # YAML 1.2, as DVC reads it: `no` is Norwegian, and `1e-5` a number.
        document = YAML(typ="safe", pure=True).load(path)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = str(getattr(error, "problem", "save it as UTF-8")).partition(" with value")[0]
        raise InputError(f"{path}{where} is not valid YAML: {problem}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be settings.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold settings, as in `seed: 0`. See docs/platform.md.")
    return _without_blanks(document)


def _without_blanks(section: dict[str, Any]) -> dict[str, Any]:
    """A setting that is left blank keeps its default."""
    return {
        str(name): _without_blanks(value) if isinstance(value, dict) else value
        for name, value in section.items()
        if value is not None
    }


def _nearest(place: tuple[str, ...]) -> str:
    """A hint for an unknown setting, from the names of its section."""
    section: Any = Params
    if len(place) > 1:
        section = Task if place[0] == "tasks" else Params.model_fields[place[0]].annotation
    near = get_close_matches(str(place[-1]), getattr(section, "model_fields", []), 1)
    return f"Did you mean {near[0]}?" if near else "See docs/platform.md."


def _explain(fault: Any) -> str:
    where = ".".join(str(part) for part in fault["loc"] if part != "[key]")
    plain = {
        "extra_forbidden": f"No such setting. {_nearest(fault['loc'])}",
        "missing": "This setting is missing.",
        "model_type": "Give settings below it, as in `name: value`.",
        "string_pattern_mismatch": "Name a task with letters, digits, '_' and '-' only.",
    }
    return f"{where}: {plain.get(fault['type'], fault['msg'].removeprefix('Value error, '))}"
