"""Takes docs/console.png from a real run: `.venv/bin/python scripts/screenshot.py`. It needs Chromium, and no API key.

It serves a copy of the order-handling example, places an order in the console, and approves it there.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep

from playwright.sync_api import Page, sync_playwright

ROOT = Path(__file__).parent.parent
PICTURE = ROOT / "docs/console.png"
MOOT = Path(sys.executable).with_name("moot")
PATIENCE_SECONDS = 120
OFFLINE = [
    "--disable-background-networking",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until_listening(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = monotonic() + PATIENCE_SECONDS
    while server.poll() is None and monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        sleep(0.2)
    sys.exit("`moot up` did not start. Its log is above.")


@contextmanager
def served_example(folder: Path) -> Iterator[str]:
    """Runs `moot up` with a store of its own, and gives the console's address."""
    team = shutil.copytree(ROOT / "examples/order-handling", folder / "team")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MOOT_")}
    environment["MOOT_HOME"] = str(folder / "home")
    port = free_port()
    command = [str(MOOT), "up", "--team", "moot.yaml", "--port", str(port)]
    with subprocess.Popen(command, cwd=team, env=environment) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def place_order(page: Page, console: str, order: str) -> None:
    page.goto(console)
    page.locator("textarea").fill(order)
    page.keyboard.press("Control+Enter")


def photograph(page: Page, console: str) -> None:
    # A first order starts the agents' processes, which would otherwise take up the whole timeline.
    place_order(page, console, "1 lamp")
    page.locator("#answer").get_by_text("Shipped").wait_for()

    place_order(page, console, "3 lamps and 1 desk")
    page.get_by_role("button", name="Approve").click()
    page.locator("#answer").get_by_text("Shipped").wait_for()
    page.reload()  # Until then the answered card keeps its place.
    page.locator(".call summary", has_text="checker").click()
    page.locator(".call[open] .verbatim").first.wait_for()
    page.mouse.move(0, 0)
    page.screenshot(path=PICTURE, full_page=True)


def main() -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        sys.exit("Chromium is not installed. Run .ci/install.d/system-tools.")
    with tempfile.TemporaryDirectory() as folder, served_example(Path(folder)) as console, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 600}, device_scale_factor=1.5)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        photograph(page, console)
    print(f"Wrote {PICTURE}.")


if __name__ == "__main__":
    main()
