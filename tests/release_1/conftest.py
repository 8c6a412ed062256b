import shutil
import uuid
from pathlib import Path

import pytest

import delvelog
from tests.postgres import PASSWORD

STORED = Path(__file__).parent / "stored"


def restored(postgres):
    """The dump in a new schema, and a role with just the rights that release 1's manual asks for."""
    schema = f"test_{uuid.uuid4().hex}"
    postgres.execute((STORED / "store.sql").read_text("utf-8").replace("release_1", schema))
    postgres.execute(f"""
        CREATE ROLE {schema} LOGIN PASSWORD '{PASSWORD}';
        GRANT USAGE ON SCHEMA {schema} TO {schema};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {schema};
        GRANT SELECT, INSERT, UPDATE ON {schema}.delvelog_events TO {schema};
    """)
    return postgres.url(schema, user=schema)


@pytest.fixture(params=["sqlite", "postgres"])
def kind(request):
    return request.param


@pytest.fixture
def store(kind, request, tmp_path):
    if kind == "sqlite":
        return shutil.copy(STORED / "store.sqlite", tmp_path)
    return restored(request.getfixturevalue("postgres"))


@pytest.fixture
def engine(store):
    with delvelog.open(store, record_refusals=True) as opened:
        yield opened
