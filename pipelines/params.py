"""Read `params.yaml`, and refuse what is mistyped."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from perfpred.errors import InputError

PARAMS = Path("params.yaml")


def as_names(value: object) -> object:
    """A list, also from names typed with commas between them."""
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(as_names), Field(min_length=1)]
# DVC puts a task's name into paths and into shell commands.
TaskName = Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Task(Section):
    scores: str
    model: str | None = None
    protocols: Names | None = None
    read: dict[str, Any] = {}


class Train(Section):
    predictor: str = "auto"
    register_as: str | None = None


class Evaluate(Section):
    predictors: Names = ["auto", "paper"]
    coverage: float = Field(0.9, gt=0, lt=1)


class Machines(Section):
    dask: str | None = None
    studies: str | None = Field(None, repr=False)


class Params(Section):
    seed: int = Field(0, ge=0)
    tasks: dict[TaskName, Task]
    default: Names
    tune: dict[str, Any] = {}
    train: Train = Train()
    evaluate: Evaluate = Evaluate()
    machines: Machines = Machines()


def read_params(path: Path = PARAMS) -> Params:
    """The checked settings. Errors quote no value, since an address may hold a password."""
    try:
        # YAML 1.2, as DVC reads it: `no` is Norwegian, and `1e-5` a number.
        return Params.model_validate(YAML(typ="safe", pure=True).load(path))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = str(getattr(error, "problem", "not UTF-8 text")).partition(" with value")[0]
        raise InputError(f"{path}{where}: {problem}.") from None
    except ValidationError as error:
        faults = "; ".join(map(_explain, error.errors()))
        raise InputError(f"{path}: {faults}. See docs/platform.md.") from None


def _explain(fault: Any) -> str:
    where = ".".join(str(part) for part in fault["loc"] if part != "[key]") or "the file"
    plain = {
        "extra_forbidden": "is not a setting",
        "missing": "is missing",
        "model_type": "must hold settings, as in `name: value`",
        "string_pattern_mismatch": "must be named with letters, digits, '.', '_' and '-' only",
    }
    return f"{where} {plain.get(fault['type'], 'is wrong: ' + fault['msg'].lower())}"
