"""Starts a headless browser that reaches for no network. The benchmarks use it too."""

import os
import shutil

from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver


def start() -> WebDriver:
    options = Options()
    options.binary_location = shutil.which("chromium") or ""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1400,1100"
    flags += " enable-unsafe-swiftshader"  # speedscope needs WebGL, which then runs in software
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.arguments.append("--" + flag)
    return WebDriver(service=Service(shutil.which("chromedriver") or ""), options=options)
