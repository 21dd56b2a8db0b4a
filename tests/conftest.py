import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets that cannot be shipped."""
    folder = os.environ.get("SKMVCA_DATA")
    if not folder:
        pytest.skip("SKMVCA_DATA is not set")
    return Path(folder)
