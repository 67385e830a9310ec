"""Writes a model's graph, tokenizer and sample outputs to a folder.

It runs as a process of its own, so that torch and the full-precision weights leave memory when it ends.
"""

import logging
import sys
import warnings
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import save_file

from factsieve.errors import FactsieveError
from factsieve.runtime.pretrained import Pretrained
from factsieve.runtime.spec import (
    DESCRIPTION_FILE,
    GRAPH_FILE,
    NOT_EXPORTABLE,
    SAMPLES,
    SAMPLES_FILE,
    TOKENIZER_FILE,
    Task,
)


def export(name: str, task: Task, folder: Path) -> None:
    module = Pretrained(name, task).requires_grad_(False)
    tokenizer = module.tokenizer
    tokenizer.save(str(folder / TOKENIZER_FILE))
    (folder / DESCRIPTION_FILE).write_text(module.description.model_dump_json(), encoding="utf-8")
    samples = [module.pad([(sample.ids, sample.type_ids)])[:2] for sample in tokenizer.encode_batch(SAMPLES)]
    save_file({str(n): module(*sample)[0] for n, sample in enumerate(samples)}, folder / SAMPLES_FILE)

    # The word table is most of a multilingual model, and half precision costs it nothing.
    tables = [part for part in module.modules() if isinstance(part, torch.nn.Embedding)]
    words = max(tables, key=lambda table: table.num_embeddings)
    words.half().register_forward_hook(lambda _table, _ids, vectors: vectors.float())

    any_length = {1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        module,
        samples[0],
        folder / GRAPH_FILE,
        input_names=["input_ids", "type_ids"],
        dynamic_shapes=(any_length, any_length),
        external_data=True,
        verbose=False,
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    try:
        export(sys.argv[1], cast(Task, sys.argv[2]), Path(sys.argv[3]))
    except KeyboardInterrupt:
        sys.exit(130)
    except FactsieveError as error:
        print(error)
        sys.exit(1)
    except torch.onnx.OnnxExporterError:
        sys.exit(NOT_EXPORTABLE)
