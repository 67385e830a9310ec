"""Settings: a given value, then FACTSIEVE_* variables, then factsieve.toml in the home folder."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode

from factsieve.errors import InputError
from factsieve.types import Label, domain_of


def home_folder() -> Path:
    return Path(os.environ.get("FACTSIEVE_HOME") or platformdirs.user_data_dir("factsieve")).expanduser()


Prompt = Literal["zero-shot", "few-shot-cot", "cases", "evidence", "evidence-pattern", "supericl"]
PACE = {"llm_key", "llm_timeout", "llm_retries", "llm_concurrency", "llm_cache", "max_llm_calls"}
PACE |= {"max_replicas", "replica_cpus"}
"""The settings that change how a run goes, but not its results."""
RATINGS: Any = {"False": "fake", "True": "real"} | dict.fromkeys(
    ("Misleading", "Satire", "Outdated", "Unproven"), "neither"
)
Share = Annotated[float, Field(ge=0, le=1)]


class Routing(BaseModel):
    """RGPA's routes and ablations. A model keeps those that it was trained with."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    top_cases: int = Field(5, ge=0, le=20)
    top_evidence: int = Field(3, ge=0, le=20)
    case_threshold: Share | None = None
    evidence_threshold: Share | None = None
    case_router: Literal["quality", "confidence"] = "quality"
    evidence_router: Literal["quality", "confidence"] = "quality"
    use_expert: bool = True
    pattern_scores: bool = True
    key_evidence: bool = True
    integrated: Literal["validated", "llm", "expert"] = "validated"


class Settings(Routing):
    max_error: float = Field(0.05, gt=0, lt=0.5)
    fake_rate: float | None = Field(None, gt=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**32)
    split_by: Literal["publisher", "date"] | None = None

    database_url: SecretStr | None = None

    newsroom: str | None = None
    ratings: dict[str, Literal["fake", "real", "neither"]] = Field(RATINGS, min_length=1)
    requests_per_minute: int | None = Field(None, ge=1)
    max_upload_mb: int = Field(100, ge=1, le=900)

    min_replicas: int = Field(1, ge=0)
    max_replicas: int = Field(4, ge=1)
    fronts: int = Field(1, ge=1)
    replica_cpus: int = Field(1, ge=1)
    replica_gpus: float = Field(0, ge=0)
    scale_down_seconds: float = Field(300, ge=0)

    search_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    search_encoder_multilingual: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reranker_multilingual: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    stance_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    stance_model_multilingual: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    search_all: bool = False
    precision: Literal["auto", "int8", "full"] = "auto"
    credibility: Annotated[dict[str, Share], NoDecode] = {}

    wikipedia: bool = True
    wikipedia_url: str = "https://{language}.wikipedia.org/w/api.php"
    google_key: SecretStr | None = None
    google_url: str = "https://factchecktools.googleapis.com/v1alpha1/claims:search"
    searxng_url: str | None = None
    web_timeout: float = Field(15, gt=0)
    web_rate: float = Field(3, gt=0)
    web_cache_hours: float = Field(24, ge=0)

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
    neighbours: bool = True
    time_budget: float | None = Field(None, gt=0)

    llm: str | None = None
    llm_url: str | None = Field(None, repr=False)
    llm_key: SecretStr | None = None
    llm_timeout: float = Field(120, gt=0)
    llm_retries: int = Field(2, ge=0, le=10)
    llm_concurrency: int = Field(4, ge=1, le=256)
    llm_context: int = Field(4096, ge=512)
    llm_temperature: float = Field(0, ge=0, le=2)
    llm_reasons: bool = True
    llm_cache: bool = True
    llm_sample: int = Field(600, ge=20)
    max_llm_calls: int = Field(10_000, ge=0)
    prompt: Prompt = "evidence-pattern"

    descriptions: Literal["fixed", "llm"] | None = None
    pattern_sample: int = Field(300, ge=0)
    pattern_weight: float = Field(0.1, ge=0)
    routed_sample: int = Field(1500, ge=20)

    rounds: int = Field(48, ge=0)
    reflections: int = Field(48, ge=0)
    reflector_style: Literal["zero-shot", "few-shot", "zero-shot-cot", "few-shot-cot"] = "few-shot-cot"
    gan_batch: int = Field(8, ge=1, le=32)
    gan_validation: int = Field(64, ge=4)
    show_original: bool = True
    max_strategy_words: int = Field(120, ge=0, le=1000)
    validate_rewrites: bool = True
    strategy: Path | None = None
    harden: bool = False

    labeller: str | None = None
    labeller_url: str | None = Field(None, repr=False)
    labeller_key: SecretStr | None = None
    generator: str | None = None
    generator_url: str | None = Field(None, repr=False)
    generator_key: SecretStr | None = None
    reflector: str | None = None
    reflector_url: str | None = Field(None, repr=False)
    reflector_key: SecretStr | None = None
    judge: str | None = None
    judge_url: str | None = Field(None, repr=False)
    judge_key: SecretStr | None = None

    @field_validator("credibility", mode="before")
    @classmethod
    def _by_domain(cls, given: Any) -> Any:
        """Takes a table, or "example.org:1,blog.example:0"."""
        if isinstance(given, str):
            given = dict(part.rpartition(":")[::2] for part in given.split(",") if part.strip())
        if not isinstance(given, dict):
            return given
        domains = {domain_of(str(name)): share for name, share in given.items()}
        if "" in domains:
            raise ValueError("write it as DOMAIN:SHARE, such as example.org:0.9")
        return domains

    def rating_named(self, written: str) -> tuple[str, Label | None] | None:
        """One of the newsroom's ratings as it is spelled there, with its label."""
        for name, means in self.ratings.items():
            if name.casefold() == written.casefold():
                return name, None if means == "neither" else means
        return None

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


def settings_with(settings: Settings | None, overrides: dict[str, Any], *, use_home: bool) -> Settings:
    if settings is None:
        return Settings.load(use_home=use_home, **overrides)
    given = {key: value for key, value in overrides.items() if value is not None}
    checked = Settings.load(use_home=False, **given)
    return settings.model_copy(update={key: getattr(checked, key) for key in given})


class _Variables(BaseSettings, Settings):  # type: ignore[misc]
    """Tells pydantic-settings which variables to look for."""


def _read_environment() -> dict[str, Any]:
    return EnvSettingsSource(_Variables, env_prefix="FACTSIEVE_", env_ignore_empty=True)()


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError, NotADirectoryError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
