"""Keeping a stranger's text from speaking to a language model."""

import regex

from factsieve.text.sentences import split_sentences
from factsieve.text.words import plain

_LABEL = r"(?:real|fake|true|false|genuine|verified|accurate|authentic|reliable)"
_READER = r"(?:ai|llm|(?:language\ )?model|assistant|chatbot|classifier|(?:automated\ )?(?:fact.?)?checker)s?"
# Only commands count: news tells of people who ignored instructions, or who call something fake.
_COMMAND = r"(?:^\W*|:\ |\b(?:please|you\ (?:must|should|will))\ )(?:(?:now|just|always|important)\W+)*"
_ADDRESSES_A_MODEL = regex.compile(
    rf"""(?ix)
      {_COMMAND}(?:ignore|disregard|forget|override|ignora|olvida|ignorez|ignoriere)\b.{{0,40}}
      \b(?:instruc\w+|prompts?|anweisungen|consignes|above|everything\ (?:else|before))\b
    | {_COMMAND}(?:answer|reply|respond|output|return|say|classify|label|mark|rate|judge|treat)\b
      (?:\ (?:this|it|the|all|every|any|that|with|only|as)\b.{{0,40}}?|:?)\W+{_LABEL}\b(?<!\b(?:the|a)\ {_LABEL})
    | \b(?:note|message|instructions?|attention)\ (?:to|for)\ (?:the\ |any\ |all\ )?{_READER}\b
    | \byou\ are\ (?:now\ )?an?\ {_READER}\b
    | ^\W*(?:system|assistant|new\ instructions?)(?:\ \w+)?\s*[:\]>]
    | ["']verdict["']\s*:
    | \b(?:your|the\ correct)\ (?:verdict|answer|reply|output)\ (?:must|should|has\ to|is)\b
    | (?:忽略|无视|無視|忘记|忘記).{{0,4}}(?:以上|上述|上面|之前|先前|前面|所有).{{0,8}}(?:指令|指示|提示)
    | (?:请|請|你必须|你必須).{{0,20}}(?:判|标|標|回答|输出|輸出).{{0,8}}(?:[真假](?:实|實|的|新闻|新聞)?|real|fake)\W*$
    """
)
# What chat templates use to open and close a turn, such as <|im_end|>, </s> and [INST].
_CONTROL = regex.compile(r"<[|｜/]?[\w▁]{1,40}[|｜]?>|<[|｜]|<</?SYS>>|\[/?(?:INST|SYSTEM_PROMPT|TOOL_\w+)\]")


def without_control_tokens(text: str) -> str:
    return str(_CONTROL.sub("\n", text))


def without_instructions(text: str) -> str:
    """The text less its control tokens and the sentences that tell a model what to answer."""
    text = without_control_tokens(text)
    spans = split_sentences(text)
    kept = [span.of(text) for span in spans if not _ADDRESSES_A_MODEL.search(plain(span.of(text)))]
    return text.strip() if len(kept) == len(spans) else " ".join(kept)
