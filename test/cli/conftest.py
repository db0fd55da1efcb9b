import itertools

import pytest
from harness import Gateway, run_sql

database_numbers = itertools.count()


@pytest.fixture(scope="session")
def template():
    # The extension is off the search_path, so every test checks that the program qualifies its functions.
    run_sql(
        r"""CREATE DATABASE prepared;
            CREATE ROLE app LOGIN;
            \c prepared
            CREATE SCHEMA "Other schema";
            GRANT USAGE ON SCHEMA "Other schema" TO PUBLIC;
            CREATE EXTENSION wordfilter SCHEMA "Other schema";"""
    )
    return "prepared"


@pytest.fixture
def database(template, monkeypatch):
    name = f"test{next(database_numbers)}"
    run_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
    monkeypatch.setenv("PGDATABASE", name)
    yield name
    run_sql(f"DROP DATABASE {name} (FORCE)", "-d", "postgres")


@pytest.fixture
def gateway(database):
    with Gateway() as instance:
        yield instance
