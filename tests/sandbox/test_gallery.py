import os

import pytest

from tests.sandbox.exhibition import hold_exhibition

pytestmark = pytest.mark.slow


def test_every_bot_of_the_gallery_meets_its_fate(desk):
    hold_exhibition(desk)


def test_so_it_does_with_libraries_preloaded(desk):
    """With libraries too large for every run: GALLERY_LIBRARIES="torch sklearn.ensemble" pytest ..."""
    hold_exhibition(desk, libraries=os.environ.get("GALLERY_LIBRARIES", "numpy networkx").split())
