"""The playground's waits in Chromium, with the runtime cached. Run `make runtime` first.

python -m benchmarks.playground [RUNTIME]

The browser's CPU time is given too, as it changes less than the wall time on a busy machine.
"""

import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from arena import run_tournament
from tests.browser import chromium, require_runtime, static_server

REPEATS = 3


def cpu_seconds() -> float:
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:2]) * ("chrom" in child.name())
    return total


def main(runtime: Path) -> None:
    times: dict[str, list[tuple[float, float]]] = {}

    @contextmanager
    def timed(what):
        wall, cpu = time.perf_counter(), cpu_seconds()
        yield
        times.setdefault(what, []).append((time.perf_counter() - wall, cpu_seconds() - cpu))

    with tempfile.TemporaryDirectory() as temp:
        site = Path(temp, "site")
        places = {"db": Path(temp, "arena.db"), "site": site, "runtime": runtime}
        run_tournament(["random", "greedy"], deals=1, **places)
        added = [site / "play.html", *site.glob("assets/play*"), *site.glob("assets/editor.*")]
        print(f"The playground's own files: {sum(path.stat().st_size for path in added) / 1e6:.2f} MB")
        with static_server(site) as base, chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(120_000)
            for visit in range(1 + REPEATS):
                page.goto(f"{base}/play.html")
                with timed("The first move" if visit else "The first move, with nothing cached"):
                    page.get_by_role("button", name="Deal").click()
                    page.wait_for_selector("[data-choice]")
                for game in ("steal-the-pile", "pili-pili") if visit else ():
                    page.select_option("#run-game", game)
                    with timed(f"100 games of {game} for 4, the starter against greedy"):
                        page.click("#run")
                        page.wait_for_selector("#result .share")
    for what, found in times.items():
        wall, cpu = map(median, zip(*found, strict=True))
        print(f"{what}: {wall:.1f} s, and {cpu:.1f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else require_runtime())
