"""What is known about a network without loading its weights."""

from typing import Literal

from pydantic import BaseModel

Task = Literal["embedding", "classification", "tagging", "states"]
PER_TOKEN: tuple[Task, ...] = ("tagging", "states")
Precision = Literal["auto", "int8", "full"]

MAX_TOKENS = 512


class Description(BaseModel):
    labels: list[str]
    max_tokens: int


NOT_EXPORTABLE = 3
"""The exporter's exit code for an architecture that ONNX cannot express, such as XLNet."""

GRAPH_FILE = "graph.onnx"
TOKENIZER_FILE = "tokenizer.json"
DESCRIPTION_FILE = "description.json"
SAMPLES_FILE = "samples.safetensors"

# Model-written pairs, on which a quantised network must agree with its original.
SAMPLES = [
    ("The night train to the coast stopped running in 2019.", "There is still a night train to the coast."),
    ("Prices rose by 4% last year, the statistics office said, led by food and rent.", "Prices went up."),
    ("SHOCKING!!! Doctors hate this one trick", "The museum has a new roof."),
    ("市政府宣布新地铁线路将于明年通车。", "La nueva línea de metro abrirá el año que viene."),
]
