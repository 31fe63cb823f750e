from support.marked import assert_marks


def test_io_packages_and_adapters_stay_out_of_the_domain(repo):
    repo.write({"goalgate.yaml": "io_packages: [acme.bus]"})
    listing = """
        # shop/domain/order.py
        import attrs, decimal, requests_like, urllib.parse, importlib
        from http import HTTPStatus
        from pydantic import BaseModel
        from acme import money
        from . import redis
        import httpx  # error
        from django.db import models  # error
        from google import genai  # error
        from urllib import request  # error
        from acme.bus.topics import Topic  # error
        from shop.shared import Session  # error
        from shop.infrastructure import Smtp, adapters
        class Invoice(BaseModel):
            mailer: "Smtp | None"  # error
            row: adapters.Row
            def send(
                self,
                mailers: list[Smtp],  # error
            ):
                import boto3  # error
                importlib.import_module("sqlite3")  # error
        def reader() -> adapters.CsvReader: ...  # error
        # shop/domain/redis.py
        # shop/shared.py
        from sqlalchemy.orm import Session
        # shop/application/checkout.py
        import httpx
    """
    assert_marks(repo, "domain-is-pure", listing)


def test_the_domain_opens_no_file_and_starts_no_program(repo):
    listing = """
        # shop/domain/order.py
        import subprocess
        from pathlib import Path
        def prices():
            return open("prices.json")  # error
        def sizes(folder):
            return (Path(folder) / "sizes").read_text()  # error
        def stamp():
            return subprocess.run(["date"])  # error
        def suffix(name):
            return Path(name).suffix
    """
    assert_marks(repo, "domain-is-pure", listing)


def test_the_domain_has_no_hidden_input_and_no_helper_that_does_io(repo):
    listing = """
        # shop/util.py
        import http.client
        def fetch(host): return http.client.HTTPSConnection(host).getresponse()
        def slug(text): return text.lower()
        def get_logger(): return open("log", "a")
        # shop/domain/order.py
        import os, typing
        from datetime import date
        from shop.util import fetch  # error
        from shop.util import get_logger, slug
        class Clock(typing.Protocol):
            def today(self) -> date: ...
        def limit():
            return os.environ.get("LIMIT")  # error
        def age(born):
            return date.today() - born  # error
        def tide(account):
            get_logger(), account.open()
            return slug(fetch("sea"))
    """
    assert_marks(repo, "domain-is-pure", listing)


def test_a_table_that_is_written_to_a_path_is_io(repo):
    listing = """
        # shop/domain/report.py
        def export(frame, folder):
            frame.to_csv(f"{folder}/report.csv")  # error
        def as_text(frame, buffer):
            frame.to_csv(buffer)
            return frame.to_csv()
    """
    assert_marks(repo, "domain-is-pure", listing)
