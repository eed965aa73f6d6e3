"""Drives a report in headless Chromium: browser.py CHECK RESULTS_DIRECTORY.

Every check also fails if the page logs an error, or asks for anything but itself.
"""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

RESULTS = Path(sys.argv[2]).resolve()
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900"""


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def ibccsweep(command, *flags):
    return json.loads(subprocess.check_output(["ibccsweep", command, RESULTS, "--json", *flags]))


def equal(got, wanted):
    assert got == wanted, f"got {got!r}, not {wanted!r}"


def one(selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def texts(selector):
    return page.execute_script("return [...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector)


def has(selector, *parts):
    text = one(selector).get_attribute("textContent")
    for part in parts:
        assert part in text, f"{selector} lacks {part!r} in {text[:1500]!r}"


def choose(menu, text):
    Select(one(menu)).select_by_visible_text(text)


def datasets(section):
    script = """return Object.fromEntries(Chart.getChart(document.querySelector(arguments[0] + ' canvas'))
        .data.datasets.map(set => [set.label, set.data.map(dot => [dot.x, dot.y, dot.point?.number])]))"""
    return page.execute_script(script, section)


def filter_by(text):
    one("#filter").send_keys(Keys.CONTROL, "a")
    one("#filter").send_keys(text)


def heat_matches(*flags):
    shown = [float(text.strip("\u2605\u2020")) for text in texts(".heat button")]
    cells = ibccsweep("list", *flags)
    equal(len(shown), len(cells))
    for text, cell in zip(shown, cells):
        assert abs(text - list(cell.values())[2]) <= 0.001 * text, (text, cell)


def first_screen():
    best = ibccsweep("best")
    gain = 100 * best["gain"] / best["baseline_score"]["mean"]
    has("#summary", f"Recommended: point {best['point']}", "Gain over CC off", f"+{gain:.1f}%", "Beyond chance", "Simulated")
    has("#summary", "Subject to: victim_gbps > 1; threshold < 16")
    assert page.execute_script("return document.querySelector('.cards').getBoundingClientRect().bottom < innerHeight")
    has("#difference", "-cc_sw_cong_setting_threshold 0x3", f"+cc_sw_cong_setting_threshold 0x{best['axes']['threshold']:02x}")
    untitled = """return Object.values(Chart.instances).flatMap(chart => Object.values(chart.scales))
        .filter(axis => axis.type === 'linear' && !/\\(.+\\)/.test(axis.options.title.text)).length"""
    equal(page.execute_script(untitled), 0)
    equal(len(texts("canvas")), 7)
    equal(datasets("#tables")["mellanox-default (best point)"][127][:2], [127, 57])
    equal(len(datasets("#progress")["confirmation"]), 9)


def heat_map():
    choose("#heat-x", "ccti_timer")
    choose("#heat-y", "threshold")
    equal(texts(".heat thead th")[1:], ["4", "16", "64", "4096"])
    heat_matches("--heatmap", "ccti_timer,threshold")
    choose("#heat-metric", "wait_us")
    heat_matches("--heatmap", "ccti_timer,threshold", "--metric", "wait_us")
    choose("#hold-marking_rate", "2")
    heat_matches("--heatmap", "ccti_timer,threshold", "--metric", "wait_us", "--where", "marking_rate = 2")

    corner = one(".heat button")
    page.execute_script("arguments[0].focus()", corner)
    webdriver.ActionChains(page).send_keys(Keys.RIGHT, Keys.DOWN, Keys.ENTER).perform()
    equal(texts("#point dd")[:3], ["12", "2", "16"])
    equal(page.switch_to.active_element.tag_name, "h2")


def trade_off():
    choose("#trade-x", "victim_gbps")
    choose("#trade-y", "senders_gbps")
    front = [row["point"] for row in ibccsweep("best", "--pareto", "victim_gbps,senders_gbps")]
    equal([dot[2] for dot in datasets("#trade-off")["Pareto front"]], front)


def table_and_point():
    filter_by("ccti_timer >= 64 threshold=12")
    wanted = ibccsweep("list", "--where", "ccti_timer >= 64 and threshold = 12", "--sort", "victim_gbps")
    has("#trial-count", f"of {len(wanted)} trials")
    for _ in range(2):
        page.find_element(By.XPATH, "//*[@id='trials']//th/button[.='victim_gbps']").send_keys(Keys.ENTER)
    equal(texts("#trials tbody td:first-child")[0], str(wanted[0]["trial"]))
    one("#trials tbody button").click()
    has("#point", f"Point {wanted[0]['point']}", f"Trial {wanted[0]['trial']}: ok", "s1/36", "ibccsweep-flows version=1")
    flows = datasets("#point")
    equal((len(flows), len(flows["victim h1 \u2192 h4"])), (5, 50))
    for link in page.find_elements(By.CSS_SELECTOR, "#point a"):
        assert (RESULTS / link.get_dom_attribute("href")).exists()
    filter_by("treshold=1")
    has("#trial-count", "no column treshold")


def narrow_and_on_paper():
    metrics = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    page.refresh()
    assert page.execute_script("return document.documentElement.scrollWidth") <= 380
    assert base64.b64decode(page.print_page()).startswith(b"%PDF")


def everything():
    for check in (first_screen, heat_map, trade_off, table_and_point, narrow_and_on_paper):
        check()


def hostile():
    markup = "</script><img src=x onerror=alert(1)>"
    has("#name", markup)
    has("#failures", markup, "failed")
    has(".heat", "=1+1")
    one("#failures button").click()
    has("#point", markup, "<!--<script>", "<redacted>")
    assert "<i>h</i>" in page.execute_script("return Chart.getChart(document.querySelector('#timeline canvas')).data.labels")
    equal(texts("img, b, i"), [])


def large():
    has("#trial-count", "of 28,090 trials")
    assert page.execute_script("return document.querySelectorAll('*').length") < 4000
    choose("#heat-x", "marking_rate")
    choose("#heat-y", "threshold")
    heat_matches("--heatmap", "marking_rate,threshold")
    filter_by("point=7")
    has("#trial-count", "1 to 10 of 10 trials")
    one("#trials tbody button").click()
    has("#point", "Point 7", "The mean of 10 trials")


def says():
    has("body", *sys.argv[3:])


with start() as page:
    address = (RESULTS / "report.html").as_uri()
    page.get_log("performance")
    page.get(address)
    globals()[sys.argv[1]]()
    equal(page.get_log("browser"), [])
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    asked = {event["params"]["request"]["url"].split("#")[0] for event in events if event["method"] == "Network.requestWillBeSent"}
    equal({url for url in asked if not url.startswith("data:")}, {address})
