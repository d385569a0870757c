import os
from pathlib import Path

import pytest
from realclient.drivers import DRIVERS
from realclient.workstation import Workstation

PROGRAMS = os.environ.get("REAL_CLIENTS_BIN")


@pytest.fixture
def workstation(tmp_path):
    if not PROGRAMS:
        pytest.skip("needs the real clients: .ci/setup.d/clients.sh installs them and sets REAL_CLIENTS_BIN")
    return Workstation(tmp_path / "workstation", Path(PROGRAMS))


@pytest.fixture(params=DRIVERS)
def client_name(request):
    return request.param
