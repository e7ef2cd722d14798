"""Remake report.png from a real run on the demo: python docs/screenshot.py

It needs Pillow, and `chromium` on PATH. The page looks best with the font Inter installed.
"""

import os
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

RUN = "runs/demo"


def main() -> None:
    # With the program on PATH, the page's commands name no folder of this machine.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        for words in (["adaptive", "--out", RUN], ["report", RUN, "--output", "report.html"]):
            options = {"cwd": folder, "env": os.environ | {"PATH": path}, "capture_output": True}
            subprocess.run([sys.executable, "-m", "redteam", *words], check=True, **options)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": 1120, "height": 900}, color_scheme="light")
        page.goto(Path(folder, "report.html").as_uri())
        page.locator(".cause summary").nth(1).click()
        page.mouse.move(0, 0)
        last = page.locator(".figures").bounding_box()
        assert last
        area = {"x": 0, "y": 0, "width": 1120, "height": last["y"] + last["height"] + 20}
        picture = Image.open(BytesIO(page.screenshot(full_page=True, clip=area))).convert("RGB")
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name("report.png"), optimize=True)


if __name__ == "__main__":
    main()
