"""Installs Unic outside the checkout, and runs its main job and its app there.

check_install.py               a wheel built here, borrowing this environment's dependencies
check_install.py REQUIREMENT   a wheel or a git URL, with all of its dependencies
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from unic.benchmark.field.scenes import SCENES
from unic.samples import draw_leaf, write_leaves

ROOT = Path(__file__).resolve().parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(folder, requirement):
    venv.create(folder / "env", with_pip=True)
    pip = folder / "env/bin/pip"
    if requirement:
        run(pip, "install", requirement)
        return
    # From a copy of the tracked files, so that no stale build folder can hide a missing one.
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "source" / name)
    run(pip, "wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    run(pip, "install", "--no-deps", *folder.glob("*.whl"))
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


def on_a_plant(folder):
    """A real photo where there are some, or else a generated one that needs the segmenter too."""
    if real := os.environ.get("UNIC_TEST_LEAVES"):
        return min(Path(real, "canopy").rglob("*.jpg"))
    scene = SCENES["On a green cutting mat with a grid"]([draw_leaf(0)], np.random.default_rng(0))
    scene.photo.save(folder / "mat.jpg")
    return folder / "mat.jpg"


def use(folder):
    (desk := folder / "desk" / "models").mkdir(parents=True)
    for own in (desk / "__init__.py", desk.parent / "app.py"):
        own.write_text("raise SystemExit('The user’s own module was imported.')", encoding="utf-8")
    leaf = write_leaves(desk.parent / "leaves", range(2), range(2))[0]
    unic = folder / "env/bin/unic"
    there = {"cwd": desk.parent, "env": os.environ | {"UNIC_HOME": str(folder / "home")}}
    run(unic, "add", "leaves", **there)
    picked, growing = json.loads(run(unic, "identify", leaf, on_a_plant(folder), "--json", **there))
    assert picked["cultivar"] == "Generated A"
    assert growing["outlines"], growing

    app = subprocess.Popen([unic, "serve", "--no-browser"], stdout=subprocess.PIPE, **there)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(app.stdout.readline().split()[-1].decode())
            page.get_by_label("Choose photos").set_input_files(leaf)
            expect(page.locator("#answer")).to_contain_text("Generated A", timeout=120_000)

            page.get_by_role("tab", name="Verify").click()
            page.get_by_role("button", name="Connect a phone").click()
            page.get_by_label("Network").select_option("127.0.0.1")
            page.goto(page.locator("#link", has_text="127.0.0.1").inner_text())
            page.get_by_role("button", name="Identify a plant").click()
            page.locator("#plant-camera").set_input_files(leaf)
            expect(page.locator("#plant .finding")).to_contain_text("Generated A", timeout=120_000)
    finally:
        app.terminate()
        app.wait()


with tempfile.TemporaryDirectory() as temporary:
    install(Path(temporary), sys.argv[1] if sys.argv[1:] else None)
    use(Path(temporary))
print("The installed Unic teaches, identifies, and serves the desk and the phone.")
