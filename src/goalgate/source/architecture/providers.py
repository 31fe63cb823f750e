"""The names of LLM models and providers, and the hosts of known providers."""

import re
from functools import cache

MODEL, PROVIDER, URL = "model", "provider", "provider URL"

_PROVIDERS = """openai azure_openai azure-openai anthropic openrouter ollama groq mistral mistralai cohere gemini
    deepseek bedrock vertexai vertex_ai litellm together together_ai fireworks perplexity huggingface xai"""
# Each host, with the names that its provider goes by.
_HOSTS = {
    "api.openai.com": "openai chatgpt gpt",
    "api.anthropic.com": "anthropic claude",
    "openrouter.ai/api": "openrouter",
    "generativelanguage.googleapis.com": "gemini google",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral",
    "api.cohere.ai": "cohere",
    "api.cohere.com": "cohere",
    "api.deepseek.com": "deepseek",
    "api.together.xyz": "together",
    "api.together.ai": "together",
    "api.fireworks.ai": "fireworks",
    "api.perplexity.ai": "perplexity",
    "api.x.ai": "xai grok",
    "api-inference.huggingface.co": "huggingface",
    "localhost:11434": "ollama",
    "127.0.0.1:11434": "ollama",
    "api.stripe.com": "stripe",
    "api.sendgrid.com": "sendgrid",
    "api.twilio.com": "twilio",
    "api.mailgun.net": "mailgun",
}
# Whoever signs in to a provider, or asks for its bill or its models, has chosen it already.
_OF_AN_ACCOUNT = frozenset(("auth", "oauth", "key", "keys", "credits", "billing", "usage"))
_FAMILIES = (
    r"gpt-?\d|gpt-(?:oss|image|realtime)|chatgpt-\d|o[134]-(?:mini|pro|preview)|claude-(?:v?\d|opus|sonnet|haiku|instant)"
    r"|gemini-(?:\d|pro|flash|embedding)|(?:meta-|code)?llama-?\d|mi[sx]tral-(?:\d|large|medium|small|tiny|nemo)"
    r"|codestral-|deepseek-(?:chat|coder|reasoner|[rv]\d)|text-(?:embedding|davinci)-|whisper-(?:1|large)|dall-e-\d"
    r"|command-r\b|qwen-?\d|qwen-(?:max|plus|turbo)|grok-(?:\d|beta)|gemma-?\d|phi-\d|nomic-embed"
    r"|voyage-(?:\d|large|code)|embed-(?:english|multilingual|v\d)|models/(?:embedding|text-embedding)"
)
# A model's family, after up to three prefixes, as in `openrouter/openai/gpt-4o`.
_MODEL = rf"(?:[\w-]{{1,30}}[/.:]){{0,3}}(?:{_FAMILIES})"
_FILE_SUFFIXES = (".py", ".json", ".jsonl", ".txt", ".md", ".yaml", ".yml", ".csv", ".png", ".svg", ".log", ".html")
# These mean a model only where a model is asked for.
_AMBIGUOUS_MODELS = ("o1", "o3", "mistral", "mixtral", "llama", "codellama", "phi3", "phi4", "claude", "gemini")
_LLM_TERMS = rb"(?i)llm|prompt|completion|openai|anthropic|openrouter|ollama|gemini|temperature|max_tokens"
_BEFORE_A_MODEL = ("model=", "model_name=", "model_id=", "modelid=", "model = ", "model_name = ", "model.: ")


@cache
def candidates() -> re.Pattern[bytes]:
    """Matches at the opening quote of any string that may be one of these names, in lower-cased source."""
    names = "|".join((*_PROVIDERS.split(), *_AMBIGUOUS_MODELS, "default"))
    hosts = "|".join(map(re.escape, _HOSTS))
    keywords = "|".join(f"(?<={name}.)" for name in _BEFORE_A_MODEL)
    return re.compile(rf"""["'](?:(?:{names})["']|https?://(?:{hosts})|{_MODEL}|{keywords})""".encode())


def is_model(text: str) -> bool:
    return bool(re.fullmatch(rf"{_MODEL}[\w.:@-]*", text.lower())) and not text.endswith((*_FILE_SUFFIXES, "-"))


def may_be_model(text: str) -> bool:
    return text in _AMBIGUOUS_MODELS


def is_provider(text: str) -> bool:
    return text.lower() in _PROVIDERS.split()


def providers_at(url: str) -> list[str]:
    """The names of the provider that a URL belongs to."""
    scheme, _, rest = url.lower().partition("://")
    if scheme not in ("http", "https") or " " in url or _is_of_an_account(rest):
        return []
    for host, names in _HOSTS.items():
        if rest == host or rest.startswith(host + "/"):
            return names.split()
    return []


def _is_of_an_account(address: str) -> bool:
    return address.endswith("/models") or not _OF_AN_ACCOUNT.isdisjoint(address.split("/"))


def mentions_llms(source: bytes) -> bool:
    return bool(re.search(_LLM_TERMS, source))
