import json
from urllib.request import Request, urlopen

from shop.domain.ports import LLMClient


class HttpLLMClient(LLMClient):
    def __init__(self, url: str) -> None:
        self._url = url

    def complete(self, prompt: str, model: str) -> str:
        body = json.dumps({"model": model, "prompt": prompt}).encode()
        with urlopen(Request(self._url, body, {"Content-Type": "application/json"}), timeout=30) as response:
            return str(json.load(response)["text"])
