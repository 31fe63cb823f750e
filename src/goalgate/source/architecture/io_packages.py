"""The libraries that talk to the outside world, which of their names are clients, and which of their calls do I/O."""

from collections.abc import Collection

from goalgate.core.names import words

_BY_KIND = {
    "database": """sqlalchemy sqlmodel sqlite3 aiosqlite psycopg psycopg2 psycopg_pool asyncpg aiopg pymysql aiomysql
        MySQLdb mysql.connector pyodbc oracledb cx_Oracle pymongo motor mongoengine beanie odmantic redis aioredis
        valkey elasticsearch opensearchpy cassandra neo4j peewee tortoise pony databases alembic duckdb django.db
        flask_sqlalchemy advanced_alchemy pynamodb clickhouse_driver clickhouse_connect pymemcache supabase chromadb
        qdrant_client pinecone weaviate pymilvus pymssql asyncmy prisma piccolo lancedb influxdb_client
        snowflake couchdb""",
    "HTTP": """requests httpx aiohttp urllib3 urllib.request http.client http.server pycurl websockets grpc smtplib
        aiosmtplib telebot telegram discord github gitlab jira yagmail ftplib imaplib paramiko selenium
        playwright httpcore niquests curl_cffi gql""",
    "git": "git pygit2 dulwich",
    "web": """fastapi starlette flask quart sanic falcon bottle tornado litestar pyramid werkzeug uvicorn aiogram ninja
        django.http django.views django.shortcuts django.urls django.core.mail django.core.cache rest_framework""",
    "queue": """celery kombu pika aio_pika kafka aiokafka confluent_kafka nats rq dramatiq arq faststream taskiq zmq
        huey paho pulsar""",
    "cloud": """boto3 botocore aioboto3 aiobotocore google.cloud googleapiclient azure firebase_admin minio kubernetes
        docker stripe twilio sendgrid resend slack_sdk dropbox s3fs gcsfs mypy_boto3_s3 mypy_boto3_dynamodb
        mypy_boto3_sqs""",
    "LLM": """openai anthropic litellm cohere mistralai groq ollama together replicate google.generativeai google.genai
        google.adk vertexai langchain langchain_openai langchain_anthropic langchain_community langchain_google_genai
        langchain_ollama langchain_groq langchain_aws langchain_mistralai langchain_cohere langchain_huggingface
        llama_index instructor marvin pydantic_ai huggingface_hub voyageai
        langchain_deepseek langchain_xai langchain_together crewai autogen agno dspy smolagents
        sentence_transformers llama_cpp vllm""",
}
IO_PACKAGES = {package: kind for kind, packages in _BY_KIND.items() for package in packages.split()}
_CLIENT_NOUNS = """client session sessionmaker engine connection connect pool cursor database collection redis valkey
    channel producer consumer broker celery smtp ftp elasticsearch openai anthropic groq mistral bot resource
    minio pinecone dropbox driver cluster repo poolmanager smtpssl generativemodel aiembeddings
    sentencetransformer crossencoder hfapi llama"""
_CHAT_VALUES = ("template", "message", "history", "value", "result", "generation", "chunk")
_CLIENT_WORDS = frozenset(_CLIENT_NOUNS.split())
# The first word of a library's function that sends a request, and builds no mere value.
_REQUESTING = """get post put patch delete head options request stream urlopen urlretrieve send publish create acreate
    retrieve modify completion acompletion embedding aembedding embeddings embed chat generate run"""
_REQUESTING_KINDS = ("HTTP", "cloud", "LLM", "queue", "I/O")
_REQUESTING_ELSEWHERE = ("django.core.mail.send_", "django.core.mail.mail_", "django.core.cache.cache.")

FILE = "file"
_STANDARD_CALLS_BY_KIND = {
    "subprocess": """subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen
        subprocess.getoutput subprocess.getstatusoutput os.system os.popen asyncio.create_subprocess_exec
        asyncio.create_subprocess_shell webbrowser.open""",
    "socket": """socket.socket socket.create_connection socket.create_server socket.gethostbyname socket.getaddrinfo
        asyncio.open_connection""",
    FILE: """builtins.open io.open codecs.open gzip.open aiofiles.open shelve.open dbm.open os.remove os.unlink
        os.rename os.replace os.mkdir os.makedirs os.rmdir os.listdir os.scandir os.walk glob.glob shutil.copy
        shutil.copy2 shutil.copyfile shutil.copytree shutil.move shutil.rmtree tempfile.mkstemp tempfile.mkdtemp
        tempfile.NamedTemporaryFile tarfile.open numpy.load numpy.save numpy.loadtxt
        numpy.savetxt joblib.load joblib.dump torch.load torch.save pandas.read_sql pandas.read_pickle""",
}
_STANDARD_CALLS = {call: kind for kind, calls in _STANDARD_CALLS_BY_KIND.items() for call in calls.split()}


def io_package(name: str, extra: Collection[str]) -> str | None:
    """The I/O library that a dotted name belongs to, if any."""
    while name and name not in IO_PACKAGES and name not in extra:
        name = name.rpartition(".")[0]
    return str(name) or None


def io_kind(name: str, extra: Collection[str]) -> str | None:
    package = io_package(name, extra)
    return IO_PACKAGES.get(package, "I/O") if package else None


def is_io_client(name: str, extra: Collection[str]) -> bool:
    """Whether a name is an I/O library's client, or makes one, rather than a value such as a URL or an error."""
    if not io_kind(name, extra):
        return False
    parts = words(name.removesuffix(".from_url").removesuffix(".from_pretrained").rpartition(".")[2])
    if not parts:
        return False
    # LangChain's clients are named like `ChatOpenAI`, and so are values such as `ChatPromptTemplate`.
    if name.startswith("langchain") and parts[0] == "chat" and parts[-1] not in _CHAT_VALUES:
        return True
    # Some nouns are split into two words, as `OpenAI` and `PoolManager` are.
    return parts[-1] in _CLIENT_WORDS or "".join(parts[-2:]) in _CLIENT_WORDS


def kind_of_call(name: str, extra: Collection[str]) -> str | None:
    """The kind of I/O that calling this does, or that it makes a client for."""
    kind = io_kind(name, extra)
    if kind is None:
        return _STANDARD_CALLS.get(name)
    if is_io_client(name, extra) or name.startswith(_REQUESTING_ELSEWHERE):
        return kind
    # `httpx.Request` is a value, and `langchain.agents.create_agent` only puts parts together.
    function = name.rpartition(".")[2]
    is_request = function in _REQUESTING.split() or function.startswith(("send_", "text_completion"))
    return kind if is_request and kind in _REQUESTING_KINDS else None
