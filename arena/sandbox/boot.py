"""The script that starts a clean interpreter: `python -P boot.py MODULE PATHS_AS_JSON ARGUMENT...`.

It loads `arena` from beside itself, so that the folder above, which in a checkout holds other bots and
the results, is never on a bot's import path.
"""

import json
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[2])
    spec = spec_from_file_location("arena", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["arena"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["arena"])
    import_module(sys.argv[1]).main(*sys.argv[3:])
