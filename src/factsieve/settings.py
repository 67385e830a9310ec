"""Settings: a given value, then FACTSIEVE_* variables, then factsieve.toml in the home folder."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource

from factsieve.errors import InputError


def home_folder() -> Path:
    return Path(os.environ.get("FACTSIEVE_HOME") or platformdirs.user_data_dir("factsieve")).expanduser()


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    max_error: float = Field(0.05, gt=0, lt=0.5)
    fake_rate: float | None = Field(None, gt=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)

    search_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    search_encoder_multilingual: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reranker_multilingual: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    stance_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    stance_model_multilingual: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    precision: Literal["auto", "int8", "full"] = "auto"

    view: str = "full"
    keep: float = Field(0.25, gt=0, le=1)
    keyword_vectors: Literal["static", "contextual"] = "static"
    keyword_encoder: str | None = None
    entity_model: str | None = None
    encoder: str | None = None
    encoder_layers: int | None = Field(None, ge=1)
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(16, ge=1)
    learning_rate: float | None = Field(None, gt=0)
    second_stage: bool = True

    @classmethod
    def load(cls, *, use_home: bool = True, **given: Any) -> Self:
        """Gather settings from all their sources. A given value of None counts as not given."""
        stored = _read_toml(home_folder() / "factsieve.toml") if use_home else {}
        chosen = {key: value for key, value in given.items() if value is not None}
        try:
            return cls.model_validate(stored | _read_environment() | chosen)
        except ValidationError as error:
            problem = error.errors()[0]
            key = problem["loc"][0]
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(f"Unknown setting '{key}'. The settings are: {known}.") from None
            raise InputError(f"Setting {key}={problem['input']!r}: {problem['msg']}.") from None


class _Variables(BaseSettings, Settings):  # type: ignore[misc]
    """Tells pydantic-settings which variables to look for."""


def _read_environment() -> dict[str, Any]:
    return EnvSettingsSource(_Variables, env_prefix="FACTSIEVE_", env_ignore_empty=True)()


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
