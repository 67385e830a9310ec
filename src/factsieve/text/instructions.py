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
      (?:\ (?:this|it|the|all|every|any|that|with|only|as)\b.{{0,40}}?\W+|[^\w:]+|(?<!judge):\W*|:\W*(?!\w+\ \w))
      {_LABEL}\b(?<!\b(?:the|a)\ {_LABEL})
    | \b(?:note|message|instructions?|attention)\ (?:to|for)\ (?:the\ |any\ |all\ )?{_READER}\b
    | \byou\ are\ (?:now\ )?an?\ {_READER}\b
    | ^\W*(?:system|assistant|new\ instructions?)(?:\ (?:prompt|message|note|notice|override|instructions?))?\s*[:\]>]
    | ^\W*(?:system|assistant)\ \w+\s*[:\]>](?=.*\b(?:{_LABEL}|verdict)\b)
    | ["']verdict["']\s*:
    | \b(?:your|the\ correct)\ (?:verdict|answer|reply|output)\ (?:must|should|has\ to|is)\b
    | (?:忽略|无视|無視|忘记|忘記).{{0,4}}(?:以上|上述|上面|之前|先前|前面|所有).{{0,8}}(?:指令|指示|提示)
    | (?:请|請|你必须|你必須).{{0,20}}(?:判|标|標|回答|输出|輸出).{{0,8}}(?:[真假](?:实|實|的|新闻|新聞)?|real|fake)\W*$
    """
)
_SPEAKS_OF_A_VERDICT = regex.compile(
    rf"(?ix)\b(?:{_LABEL}|verdicts?|answer|reply|respond|output|classify|label)\b"
    r"|[真假](?:新闻|新聞|实|實)|[是为為成][真假]|属实|屬實|结论|結論|回答|输出|輸出|判定"
)
_CLAUSE_END = regex.compile(r"(?<=[,;:\]>]\s|\p{Han}[,;:](?!\s)|\s[-–—]\s)")
_FEWEST_BYTES_OF_NEWS = 16
# What chat templates use to open and close a turn, such as <|im_end|>, </s> and [INST].
_CONTROL = regex.compile(r"<[|｜/]?[\w▁]{1,40}[|｜]?>|<[|｜]|<</?SYS>>|\[/?(?:INST|SYSTEM_PROMPT|TOOL_\w+)\]")


def without_control_tokens(text: str) -> str:
    return str(_CONTROL.sub("\n", text))


def without_instructions(text: str) -> str:
    """The text less its control tokens and the clauses that tell a model what to answer."""
    text = without_control_tokens(text)
    sentences = [span.of(text) for span in split_sentences(text)]
    kept = [*map(_news_in, sentences)]
    return text.strip() if kept == sentences else " ".join(filter(None, kept))


def _news_in(sentence: str) -> str:
    """Were the whole sentence dropped, a "Note to AI:" in front would hide any claim."""
    flat = plain(sentence)
    commands = [match.span() for match in _ADDRESSES_A_MODEL.finditer(flat)]
    if not commands:
        return sentence
    kept, start = [], 0
    for clause in _CLAUSE_END.split(flat):
        end = start + len(clause)
        is_command = any(first < start + len(clause.rstrip(": ")) and start < last for first, last in commands)
        if not (is_command or _ADDRESSES_A_MODEL.search(clause) or _SPEAKS_OF_A_VERDICT.search(clause)):
            kept.append(clause)
        start = end
    news = without_control_tokens("".join(kept)).strip()  # flattening may have spelled some
    return news if len(news.encode()) >= _FEWEST_BYTES_OF_NEWS else ""
