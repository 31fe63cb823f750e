from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "no-hard-coded-providers"
LLM = """
    # shop/domain/llm.py
    class ClientFactory:
        def create_client(self, model_name, provider=None): ...
        def connect(self, alias): ...
    # shop/settings.py
    MODEL, URL = "gpt-4o", "https://api.openai.com/v1"
    provider = "openai"
    # shop/infrastructure/__init__.py
"""


def test_literals_that_choose_are_errors(repo):
    listing = """
        # shop/application/summary.py
        import os, openai
        from dataclasses import dataclass
        from shop.domain.llm import ClientFactory
        MODEL = "claude-3-5-sonnet-20241022"  # error
        class Summary:
            def __init__(self, factory: ClientFactory, model="gpt-4o"):  # warning
                self.factory = factory
                self.provider = "anthropic"  # error
                self.url = "https://openrouter.ai/api/v1"  # error
            def run(self, llm, path, body):
                self.factory.create_client(
                    "default",  # error
                    "openai",  # error
                )
                llm.complete("meta-llama/llama-3-70b", "hello")  # error
                llm.complete(model="default")  # error
                llm.complete(model="o1")  # error
                llm.create("ollama")  # error
                llm.post(f"https://api.anthropic.com/v1/{path}")  # error
                llm.post(json={"model": "gemini-2.0-flash", "n": 1})  # error
                body["model"] = "gpt-4" if path else None  # error
                openai.OpenAI().chat.completions.create(model="our-own")  # error
                llm.use(self._settings("llm.model", "gpt-4o"))  # warning
                llm.use(body.get("model", "gpt-4o"))  # warning
                llm.use(AgentConfig("openai", "gpt-4o"))  # error
                if not body: raise ValueError(provider="openai")
                llm.post(json=body)
                return os.getenv("MODEL", "gpt-4o")  # warning
        @dataclass
        class Request:
            model: str = "gpt-4o-mini"  # warning
        # shop/infrastructure/llm.py
        class Gateway:
            DEFAULT_PROVIDER = "openai"  # warning
            PAYMENTS = "https://api.stripe.com"  # warning
            def report(self): return {"provider": "OpenAI"}
            def __init__(self, url="https://openrouter.ai/api/v1"): ...  # warning
            def pick(self, provider="openai"): ...  # warning
            def ask(self, model="gpt-4o"): ...  # warning
        class OpenAIClient:
            def ping(self): self.ask(model="gpt-3.5-turbo")  # error
            def other(self): self.use(base_url="https://api.groq.com/openai/v1")  # error
    """
    assert "from shop/settings.py" in messages_and_remedies(assert_marks(repo, CHECK, listing, LLM))


def test_literals_that_only_describe_or_compare_pass(repo):
    listing = '''
        # shop/infrastructure/routing.py
        """gpt-4o"""
        import enum, logging, typing
        from pydantic import BaseModel, Field
        from pydantic_settings import BaseSettings
        from shop.domain.llm import ClientFactory
        LIMITS = {"gpt-4o": 128_000, "claude-3-opus": 200_000}
        TIERS = [dict(model="gpt-4o"), dict(model="gpt-4o-mini")]
        VISION = {"gpt-4o"}
        GPT_4 = "gpt-4"
        Name = typing.Literal["openai", "gpt-4o"]
        logging.getLogger("openai")
        class Models(str, enum.Enum):
            BEST = "gpt-4o"
        class Options(BaseSettings):
            model: str = "gpt-4o"
        class Body(BaseModel):
            model: str = Field(description="gpt-4o", examples=["gpt-4o"], json_schema_extra={"example": "gpt-4"})
        def route(name, settings, registry, factory: ClientFactory, parser):
            parser.add_argument("--model", help="such as gpt-4o", choices=["gpt-4o", "o1"])
            if name.startswith("gpt-4") or name in ("o1", "claude-3-opus"):
                provider = "openai"
            if settings.provider == "anthropic":
                return factory.create_client(name, "anthropic")
            match settings.provider:
                case "groq":
                    return registry.create("groq")
            asyncio.create_subprocess_exec("ollama", "list")
            registry.register("openai", object)
            factory.connect("default"), registry["default"], registry.get("default"), registry.save(using="default")
            return registry.get("gpt-4o"), LIMITS["gpt-4o"], open("gpt-4.json"), registry.order(id="o1")
        # shop/infrastructure/remote.py
        URL = "https://openrouter.ai/api/v1"
        class OpenRouterClient:
            provider = "openrouter"
            def __init__(self, base_url="https://openrouter.ai/api/v1"): ...
        # shop/domain/car.py
        class Car:
            def __init__(self, model): ...
        SAMPLES = Car(model="default"), Car(model="Mistral")
        # tests/test_it.py
        ask(model="gpt-4o")
        # shop/knobs.py
        MODEL = "gpt-4o"
    '''
    repo.write({"goalgate.yaml": "checks: {no-hard-coded-providers: {configuration: [knobs.py]}}"})
    assert_marks(repo, CHECK, listing, LLM)


def test_templates_and_demonstrations_choose_no_model(repo):
    listing = """
    # shop/infrastructure/tuning.py
    def prepare(tokenizer):
        tokenizer.configure(chat_template="llama-3")
        tokenizer.load(model="llama-3")  # error
    # shop/examples/tuning.py
    MODEL = "llama-3"  # warning
    # shop/application/examples/choosing.py
    MODEL = "llama-3"  # error
    # demo_tuning.py
    MODEL = "llama-3"
    """
    assert_marks(repo, CHECK, listing)


def test_a_variable_decides_only_where_it_is_used_and_nothing_else_sets_it(repo):
    listing = """
        # shop/infrastructure/writer.py
        import os, logging, tiktoken
        FIXED = "gpt-4o"  # error
        FALLBACK = "gpt-4o"  # warning
        LOGGED = "gpt-4o"
        RELAY = "https://api.groq.com/openai/v1"  # error
        class Writer:
            EMBEDDING_MODEL = "house-embed-2"  # error
            def __init__(self, model=None):
                self.fast, self.retries = "gpt-4o", 3  # error
                self.slow = "gpt-4o"  # warning
                if model:
                    self.slow = model
            def write(self, llm, http):
                logging.info("using %s", LOGGED), tiktoken.encoding_for_model("gpt-4o")
                llm.ask(model=FIXED), llm.ask(model=os.getenv("MODEL", FALLBACK))
                llm.ask(model=self.fast), llm.ask(model=self.slow)
                llm.embeddings.create(model=self.EMBEDDING_MODEL)
                http.post(f"{RELAY}/chat")
                llm.settings.model = "gpt-4o"  # error
                http.response.model = "gpt-4o"
    """
    assert_marks(repo, CHECK, listing, LLM)
    assert repo.json("check").places(CHECK, "warning") == []


def test_catalogues_labels_and_an_adapters_own_name_decide_nothing(repo):
    listing = """
        # shop/infrastructure/chained.py
        from dataclasses import dataclass
        from langchain_anthropic import ChatAnthropic
        @dataclass
        class Answer:
            model: str
        class Chat:
            def __init__(self, model): ...
            def ask(self): ...
        def offer(register, metrics, model):
            register(Chat("gpt-4.1")), register(Chat("gpt-4.1-mini")), register(Chat(model="gpt-5"))
            metrics.record_call(model="gpt-4o"), Answer(model="gpt-4o"), metrics.use(provider="anthropic")
            if model == "best":
                return ChatAnthropic(model="claude-3-opus")
            return {"provider": "anthropic", "model": "claude-3-opus", "usage": 3}, {"model": "Golf", "doors": 3}
        def request_for(texts):
            return {"model": "jina-embeddings-v2", "input": texts}  # error
    """
    assert_marks(repo, CHECK, listing, LLM)


def test_default_by_position_is_found_through_attributes(repo):
    listing = """
        # shop/domain/ports.py
        from abc import ABC, abstractmethod
        class LLMPort(ABC):
            @abstractmethod
            def complete(self, prompt, model): ...
            @abstractmethod
            def open(self, model): ...
        class StorePort(ABC):
            @abstractmethod
            def open(self, alias): ...
        # shop/application/summary.py
        import boto3
        from shop.domain.ports import LLMPort
        class Summary:
            def __init__(self, factory, llm, port, shell, writer: LLMPort):
                self._factory, self.llm, self.port, self.shell, self.writer = factory, llm, port, shell, writer
                self.aws_factory = boto3.Session()
            def run(self):
                self._factory.create_client("default")  # error
                self.llm.complete("hello", "default")  # error
                self.writer.complete("hello", "default")  # error
                self.llm.complete("default")
                self._factory.connect("default")
                self.port.open("default")
                self.shell.complete("ls", "default")
                self.aws_factory.create_client("default")
    """
    assert_marks(repo, CHECK, listing, LLM)


def test_an_adapter_may_not_go_round_the_url_that_it_is_given_but_may_sign_in(repo):
    listing = """
        # shop/infrastructure/local.py
        import requests
        class OllamaWriter:
            def __init__(self, base_url): self.base_url = base_url
            def write(self):
                return requests.post("http://localhost:11434/api/generate")  # error
        class OllamaReader:
            def read(self):
                return requests.post("http://localhost:11434/api/generate")
        # shop/signing_in.py
        import requests
        def exchange(code):
            return requests.post("https://openrouter.ai/api/v1/auth/keys", json=code)
    """
    assert_marks(repo, CHECK, listing)


def test_labels_examples_and_side_scripts_decide_nothing_and_wiring_among_settings_does(repo):
    listing = """
        # shop/api/schemas.py
        from llama_index.core.llms import LLMMetadata
        import pulumi_aws
        SCHEMA = {"examples": [{"model": "our-embedder", "input": "hello"}]}
        def metadata(): return LLMMetadata(model_name="Ours")
        def deploy(): return pulumi_aws.Setting(name="BASE", value="https://api.openai.com/v1")
        def count(client, text): return client.models.count_tokens(model="gemini-2.0-flash", contents=[text])  # error
        # shop/config/assembly.py
        from shop.domain.ports import Mailer
        from shop.infrastructure.adapters import SmtpMailer
        def build(make_llm): return make_llm(provider="openai")  # error
    """
    assert_marks(repo, CHECK, listing)


def test_with_no_layers_only_a_function_that_calls_a_model_decides(repo):
    files = {
        "tool/llm.py": "import litellm\ndef ask(model): litellm.completion(model=model)\ndef size_of(model): ...",
        "tool/chat.py": "from tool.llm import ask, size_of\nsize_of('gpt-4o')\nask('gpt-4o')",
    }
    assert repo.write(files).json("check").places() == [("tool/chat.py", 3)]
