"""One interface to any language model: ask it to fill in a form."""

from factsieve.runtime.llm.client import LLM, Backend, GivenLLM, Usage, llm_for, open_llm
from factsieve.runtime.llm.form import Answer, Field, Question

__all__ = ["LLM", "Answer", "Backend", "Field", "GivenLLM", "Question", "Usage", "llm_for", "open_llm"]
