import os

import pytest

from tests.sandbox.exhibition import hold_exhibition

pytestmark = pytest.mark.slow


def test_every_bot_of_the_gallery_meets_its_fate_with_libraries_preloaded(desk):
    """tests/test_installed.py holds it with none.

    With libraries too large for every run: GALLERY_LIBRARIES="torch sklearn.ensemble" pytest ...
    """
    hold_exhibition(desk, libraries=os.environ.get("GALLERY_LIBRARIES", "numpy networkx").split())
