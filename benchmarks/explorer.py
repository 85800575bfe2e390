"""How soon the explorer's heat map follows a click or a slider, in a real browser.

    python benchmarks/explorer.py [--repeats 30]

The time runs from the input event until the frame that shows all 2,000 searches of `main`, at the
published medians, has been painted. The peer is the same searches with no page and no server.
Wall time needs an idle machine; the CPU time of the server and the browser together does not.
Needs Playwright, and chromium on PATH.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import time
from typing import Any, NamedTuple

import psutil
from playwright.sync_api import Page, sync_playwright

from plyfit.models import Positions, get_model

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
GAME = [13, 22, 14, 12, 23, 5, 21, 15, 4, 31]
STOPWATCH = """() => {
    const details = document.querySelector("#explore .details");
    window.elapsed = new Promise((resolve) => {
        let started;
        for (const type of ["pointerdown", "keydown"])
            addEventListener(type, (event) => (started ??= event.timeStamp), {once: true});
        new MutationObserver((_, observer) => {
            if (!details.textContent.includes("From 2,000")) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
        }).observe(details, {childList: true});
    });
}"""


class Timing(NamedTuple):
    """Milliseconds."""

    wall: float
    cpu: float
    searches_alone: float


def cpu_so_far() -> float:
    """Of the server and the browser, without Playwright's own driver."""
    processes = psutil.Process().children(recursive=True)
    return 1000 * sum(sum(each.cpu_times()[:2]) for each in processes if "node" not in each.exe())


def time_input(page: Page, square: int | None, key: str) -> Timing:
    before = cpu_so_far()
    page.evaluate(STOPWATCH)
    with page.expect_request("**/api/predict") as request:
        if square is None:
            page.get_by_role("slider", name="w_three").press(key)
        else:
            page.locator(f"#explore [data-square='{square}']").first.click()
    elapsed = page.evaluate("() => elapsed")
    return Timing(elapsed, cpu_so_far() - before, time_searches(request.value.post_data_json))


def time_searches(question: Any) -> float:
    model = get_model("main")
    policy = model.policy(model.start | question["model"]["values"])
    position = Positions.from_bitboards(int(question["black"]), int(question["white"]))
    started = time.process_time()
    policy.simulate(position, 2000, seed=0)
    return 1000 * (time.process_time() - started)


def measure(page: Page, url: str, repeats: int) -> dict[str, list[Timing]]:
    times: dict[str, list[Timing]] = {"click": [], "slider": []}
    for repeat in range(repeats):
        if repeat % len(GAME) == 0:
            page.goto(url)
            page.get_by_text("From 2,000").wait_for()
        times["click"].append(time_input(page, GAME[repeat % len(GAME)], ""))
        times["slider"].append(time_input(page, None, ["ArrowRight", "ArrowLeft"][repeat % 2]))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    repeats = parser.parse_args().repeats
    command = [sys.executable, "-m", "plyfit", "explore", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            with sync_playwright() as driver:
                browser = driver.chromium.launch(
                    executable_path=shutil.which("chromium"), args=OFFLINE
                )
                times = measure(browser.new_page(), server.stdout.readline().strip(), repeats)
                browser.close()
        finally:
            server.terminate()
    print("input   wall ms  slowest  CPU ms  searches alone  CPU ratio   (medians)")
    for name, timings in times.items():
        wall, cpu, alone = map(statistics.median, zip(*timings, strict=True))
        slowest = max(timings).wall
        print(f"{name:7} {wall:7.0f} {slowest:8.0f} {cpu:7.0f} {alone:15.0f} {cpu / alone:10.1f}")


if __name__ == "__main__":
    main()
