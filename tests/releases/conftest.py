import shutil
import uuid

import pytest

import delvelog
from tests.postgres import PASSWORD
from tests.releases.known import RELEASES


def restored(release, postgres):
    """The dump in a new schema, and a role with just the rights that its release's manual asks for."""
    schema = f"test_{uuid.uuid4().hex}"
    postgres.execute((release.stored / "store.sql").read_text("utf-8").replace(str(release), schema))
    postgres.execute(f"""
        CREATE ROLE {schema} LOGIN PASSWORD '{PASSWORD}';
        GRANT USAGE ON SCHEMA {schema} TO {schema};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {schema};
        GRANT SELECT, INSERT, UPDATE ON {schema}.delvelog_events TO {schema};
    """)
    return postgres.url(schema, user=schema)


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def kind(request):
    return request.param


@pytest.fixture
def store(release, kind, request, tmp_path):
    if kind == "sqlite":
        return shutil.copy(release.stored / "store.sqlite", tmp_path)
    return restored(release, request.getfixturevalue("postgres"))


@pytest.fixture
def engine(store):
    with delvelog.open(store, record_refusals=True) as opened:
        yield opened
