"""A real model, too small to judge well, in this process and behind a real server."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import transformers

from factsieve import Checker, FactsieveError, Settings
from factsieve.runtime.llm import Field, Question, open_llm
from factsieve.runtime.llm.decoder import Decoder
from tests.llms import SMALL_LLM

FIELDS = (Field("country", ("France", "Japan", "Brazil")), Field("river", words=3))
QUESTIONS = [Question("Name the city's country and river.", f"The city is {c}.", FIELDS) for c in ("Tokyo", "Paris")]


def test_texts_read_together_get_the_logits_that_they_get_alone():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=50, num_hidden_layers=2, **sizes))
    decoder = Decoder(model)

    def alone(tokens):
        return model(torch.tensor([tokens])).logits[0, -1].detach()

    for prompts in ([[1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 7], [9]], [[1, 2, 3], [1, 2, 3] + [5] * 600]):
        for prompt, logits in zip(prompts, decoder.start(prompts), strict=True):
            torch.testing.assert_close(logits, alone(prompt))
        additions = {1: [8, 6], 0: [5]}
        for text, logits in decoder.extend(additions).items():
            torch.testing.assert_close(logits, alone(prompts[text] + additions[text]))


def test_forms_are_filled_at_8_bits_as_at_full_precision():
    ours, full = (open_llm(Settings(llm=SMALL_LLM, precision=each)).ask(QUESTIONS) for each in ("int8", "full"))
    assert [answer.values["country"] for answer in ours] == ["Japan", "France"]
    assert all(answer.values["river"] and answer.cost.tokens > 30 for answer in ours)
    for one, other in zip(ours, full, strict=True):
        assert one.chances["country"] == pytest.approx(other.chances["country"], abs=0.2)


def test_an_encoder_decoder_fills_forms_and_refuses_a_script_that_it_cannot_read():
    sources = "Source: The city lies on a wide river, and has many old bridges over it.\n" * 4
    masked, foreign = (
        QUESTIONS[0]._replace(material=each) for each in ("The city is Tokyo 😷😷😷😷", f"{sources}城市是东京。")
    )
    *answers, unread = open_llm(Settings(llm="google/flan-t5-small")).ask([*QUESTIONS, masked, foreign])
    assert [answer.values["country"] for answer in answers] == ["Japan", "France", "Japan"]
    assert all(answer.values["river"] and answer.chances["country"]["Brazil"] < 0.3 for answer in answers)
    assert "vocabulary" in unread.error


def test_a_model_that_cannot_be_had_is_one_line(tmp_path):
    with pytest.raises(FactsieveError, match=r"^Cannot load the model [^\n]*$"):
        Checker(llm=str(tmp_path)).check("The ferry has stopped running.")


@pytest.fixture
def real_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_LLM, "--dtype=float32"]
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen([*command, "--host=127.0.0.1", f"--port={port}"], stdout=log, stderr=log)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.5)
        assert server.poll() is None, (tmp_path / "log").read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def test_a_real_server_gives_a_filled_form(real_server):
    question = Question("Name the city's country.", 'The city is Paris. Reply like {"country": "Japan"}.', FIELDS[:1])
    (answer,) = open_llm(Settings(llm=SMALL_LLM, llm_url=real_server)).ask([question])
    assert (answer.error, answer.values.keys()) == (None, {"country"})
    assert answer.cost.tokens > 30
