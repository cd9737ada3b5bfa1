"""The organiser's guide works as written."""

import subprocess
import sys

from tests.desk import FIRST_LEGAL
from tests.docs import blocks, page, type_in


def test_the_organiser_s_guide_works_as_written(desk):
    desk.write("inbox/ada.py", f"GAMES = ['steal-the-pile']\n{FIRST_LEGAL}")
    zip_it = [sys.executable, "-m", "zipfile", "-c", "inbox/final-v2.zip", desk.write("final.py")]
    subprocess.run(zip_it, check=True)
    printed = [out for _, block in blocks(page("organising"), "sh") for out in type_in(desk, block)]
    assert "games of spring follow the rules" in "".join(printed)
    assert ",bo," in (desk.folder / "spring.csv").read_text()
