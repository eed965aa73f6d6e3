"""Drives a report in headless Chromium: browser.py CHECK RESULTS_DIRECTORY.

Every check also fails if the page logs an error, asks for anything but itself, or uses a statistician's words.
"""

import base64
import json
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from random_filters import RandomFilters
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

RESULTS = Path(sys.argv[2]).resolve()
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900"""


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    # The page notes each keystroke in its history, and these tests type faster than Chromium allows that.
    options.add_argument("--disable-ipc-flooding-protection")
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


def lacks(selector, *parts):
    text = one(selector).get_attribute("textContent")
    for part in parts:
        assert part not in text, f"{selector} has {part!r}"


def js(script, *arguments):
    return page.execute_script(script, *arguments)


def soon(selector, part):
    WebDriverWait(page, 30).until(lambda _: part in one(selector).get_attribute("textContent"), f"{selector} lacks {part!r}")


def press(*keys):
    webdriver.ActionChains(page).send_keys(*keys).perform()


def load(fragment):
    """As a new visit; `page.get` alone would only move within the open page."""
    page.get("about:blank")
    page.get(f"{address}#{fragment}")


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
    has("#summary", f"Recommended: point {best['point']}", "Gain over CC off", f"+{gain:.1f}%", "A real gain", "Simulated")
    has("#summary", f"Try point {best['point']} on your fabric.", "To write its config")
    assert one(".heat .top button").get_attribute("title").startswith(f"point {best['point']}:")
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
    equal([dot[2] for dot in datasets("#trade-off")["best trade-offs"]], front)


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
    output = (RESULTS / f"trials/{wanted[0]['trial']:06}/w.out").read_text()
    rates = [float(rate) for rate in re.search(r"group=victim .*series_gbps=(\S+)", output)[1].split(",")]
    assert all(abs(dot[1] - rate) <= max(rates) / 200 for dot, rate in zip(flows["victim h1 \u2192 h4"], rates))
    for link in page.find_elements(By.CSS_SELECTOR, "#point a"):
        assert (RESULTS / link.get_dom_attribute("href")).exists()
    filter_by("treshold=1")
    has("#trial-count", "not understood", "no column treshold")


def history():
    opening = one("#point h2").text
    load("trials")
    filter_by("point=3")
    opener = one("#trials tbody td:nth-child(2) button")
    opener.send_keys(Keys.ENTER)
    equal(page.current_url, f"{address}#point-3")
    page.get(f"{address}#point-4")
    soon("#point h2", "Point 4")
    page.find_element(By.LINK_TEXT, "One point").click()
    has("#point h2", "Point 4")
    page.back()
    soon("#point h2", "Point 3")
    page.back()
    soon("#point h2", opening)
    equal(page.switch_to.active_element, opener)
    page.forward()
    soon("#point h2", "Point 3")


def addresses():
    for fragment in ("point-cc-off", "cc-off", "baseline-cc%2Doff"):
        load(fragment)
        has("#point h2", "Baseline cc-off")
        assert abs(js("return document.querySelector('#point').getBoundingClientRect().top")) < 5
    last = max(ibccsweep("list"), key=lambda trial: trial["trial"])
    load(f"trial-{last['trial']}")
    has("#point", f"Trial {last['trial']}: ok")
    Select(one("#point-trial")).select_by_index(0)
    first = Select(one("#point-trial")).first_selected_option.text.split()[0]
    equal(page.current_url, f"{address}#trial-{first}")
    page.back()
    soon("#point", f"Trial {last['trial']}: ok")
    for fragment, why in {"point-99": "no point 99", "trial-0": "no trial 0", "current": "current was not run", '%"]': "nothing at"}.items():
        load(fragment)
        assert why in one("#address-problem").text
    page.get(f"{address}#point-1")
    soon("#point h2", "Point 1")
    assert not one("#address-problem").is_displayed()


def controls_survive_leaving():
    def view():
        controls = js("return [...document.querySelectorAll('select, input')].map(control => control.value)")
        return controls, texts(".heat th, .heat td, #trial-count"), datasets("#trade-off")

    load("")
    untouched = view()
    for menu, text in {"#heat-metric": "wait_us", "#heat-x": "threshold", "#heat-y": "marking_rate", "#hold-ccti_timer": "64", "#trade-x": "wait_us"}.items():
        choose(menu, text)
    filter_by("threshold=5")
    chosen = view()
    assert chosen != untouched
    page.get("about:blank")
    page.back()
    equal(view(), chosen)
    page.refresh()
    equal(view(), chosen)


def back_restores_the_view():
    def view():
        return texts(".heat th, .heat td, #trial-count, #trials td, [aria-sort]"), one("[aria-sort]").get_attribute("aria-sort"), datasets("#trade-off")

    def sort_by(column):
        page.find_element(By.XPATH, f"//*[@id='trials']//th/button[.='{column}']").click()

    def shows(wanted):
        WebDriverWait(page, 30).until(lambda _: view() == wanted, "an earlier view did not come back")

    load("")
    choose("#heat-x", "threshold")
    choose("#heat-y", "marking_rate")
    sort_by("trial")
    one("#trials .controls button:last-child").click()
    has("#trial-count", "26 to ")
    first = view()
    one(".heat button").click()
    for menu, text in {"#heat-metric": "wait_us", "#heat-x": "marking_rate", "#hold-ccti_timer": "64", "#trade-x": "wait_us"}.items():
        choose(menu, text)
    filter_by("threshold=5")
    sort_by("victim_gbps")
    second = view()
    page.back()
    shows(first)
    page.refresh()
    shows(first)
    page.get(f"{address}#trials")
    sort_by("trial")
    page.back()
    shows(first)
    assert first != second


def the_menu_keeps_the_point_in_the_address():
    for fragment, wanted in {"": f"point-{ibccsweep('best')['point']}", "point-4": "point-4", "trial-3": "trial-3", "cc-off": "point-cc-off"}.items():
        load(fragment)
        heading = texts("#point h2")
        for section in ("Heat map", "One point", "One point"):
            page.find_element(By.LINK_TEXT, section).click()
        equal(page.current_url, f"{address}#{wanted}")
        assert abs(js("return document.querySelector('#point').getBoundingClientRect().top")) < 5
        load(wanted)
        equal(texts("#point h2"), heading)


def keyboard():
    page.set_window_size(700, 900)
    load("")
    for table in ("#trials", "#summary"):
        labels = "return [...document.querySelectorAll(arguments[0] + ' tr > :first-child')].map(cell => cell.getBoundingClientRect().left)"
        before = js(labels, table)
        assert js("const box = document.querySelector(arguments[0] + ' .scroll'); box.scrollLeft = 9999; return box.scrollLeft", table) > 0
        equal(js(labels, table), before)
    one("#trials .controls button:last-child").send_keys(Keys.ENTER)
    press(Keys.ENTER)
    has("#trial-count", "26 to ")
    equal(page.switch_to.active_element.text, "Next")
    # Backwards through the headings, which then scroll in from under the row labels.
    js("document.querySelector('#trials th:last-child button').focus()")
    for _ in texts("#trials th")[1:]:
        webdriver.ActionChains(page).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        assert js("""const focused = document.activeElement, box = focused.getBoundingClientRect();
            return document.elementFromPoint(box.left + 2, box.top + 5) === focused && getComputedStyle(focused).outlineStyle === 'solid'""")
    press(Keys.ENTER)
    equal(page.switch_to.active_element.text, "trial")
    page.set_window_size(1280, 900)


def navigation():
    for check in (history, addresses, controls_survive_leaving, keyboard):
        check()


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
    scores = [float(text) for text in texts(f"#trials td:nth-child({texts('#trials th button').index('score') + 1})")]
    equal(scores, sorted(scores, reverse=True))
    assert page.execute_script("return document.querySelectorAll('*').length") < 4000
    choose("#heat-x", "marking_rate")
    choose("#heat-y", "threshold")
    heat_matches("--heatmap", "marking_rate,threshold")
    filter_by("point=7")
    has("#trial-count", "1 to 10 of 10 trials")
    one("#trials tbody button").click()
    has("#point", "Point 7", "The mean of 10 trials")


def every_trial():
    trials = ibccsweep("list")
    unsettled = sum(trial["hotspot_settled"] == 0 for trial in trials)
    assert unsettled > 0
    counts = js("""const counts = [0, 0, 0];
        for (const row of allRows) {
          const trace = traceOf(row);
          counts[0] += trace?.flows.length === 5 && trace.flows[0].rates.length === 50;
          counts[1] += trace?.ports.length > 0;
          counts[2] += trialWarnings(row).some(node => node.textContent.startsWith('Unsettled'));
        }
        return counts""")
    equal(counts, [len(trials), len(trials), unsettled])
    filter_by("unsettled")
    has("#trial-count", f"of {unsettled:,} trials")
    worst = min((trial for trial in trials if trial["hotspot_settled"] == 0), key=lambda trial: trial["score"])
    load(f"trial-{worst['trial']}")
    has("#point", "Unsettled", "lengthen fabric.simulate", "The ports that waited longest")
    equal(len(datasets("#point")), 5)
    assert one(".heat .top button").get_attribute("title").startswith(f"point {ibccsweep('best')['point']}:")
    overlapping_dots()
    filter_by("contributors_fairness>0.9")
    has("#trial-count", f"of {len(ibccsweep('list', '--where', 'contributors_fairness>0.9')):,} trials")


def clicks_on_the_front():
    """The front lies on a crowd of other points. Its own dots may overlap, and then the nearest opens."""
    choose("#trade-x", "score")
    choose("#trade-y", "contributors_gbps")
    chart = "const chart = Chart.getChart(document.querySelector('#trade-off canvas'));"
    front = js(chart + """return chart.data.datasets.flatMap((set, k) => !/^best|^baseline/.test(set.label) ? [] :
        chart.getDatasetMeta(k).data.map((dot, i) => [dot.x, dot.y, set.data[i].point.name]))""")
    assert len(front) > 5
    for x, y in [(round(x) + right, round(y) + down) for x, y, _ in front for right, down in ((0, 0), (-1, 2))]:
        left, top = js(chart + "chart.canvas.scrollIntoView(); const box = chart.canvas.getBoundingClientRect(); return [box.left, box.top]")
        js("document.querySelector('#point h2').textContent = ''")
        for kind in ("mousePressed", "mouseReleased"):
            page.execute_cdp_cmd("Input.dispatchMouseEvent", {"x": left + x, "y": top + y, "button": "left", "clickCount": 1, "type": kind})
        opened = WebDriverWait(page, 30, 0.05).until(lambda _: texts("#point h2")[0]).split(",")[0].lower()
        distances = {name: math.hypot(dot_x - x, dot_y - y) for dot_x, dot_y, name in front}
        assert distances.get(opened, math.inf) < min(distances.values()) + 1, f"{opened} opened at {x}, {y}"


def overlapping_dots():
    """Clicks at places where several dots lie under the pointer."""
    for section in ("#trade-off", "#progress"):
        load("")
        chart = f"const chart = Chart.getChart(document.querySelector('{section} canvas'));"
        places = js(chart + """const dots = chart.getSortedVisibleDatasetMetas().flatMap(meta => meta.data);
            return dots.map(dot => [Math.round(dot.x) + 1, Math.round(dot.y)])
              .filter(([x, y], i) => i % 7 === 0 && chart.isPointInArea({x: x + 3, y}) && dots.filter(dot => dot.inRange(x, y)).length > 1)""")
        assert len(places) >= 4
        for x, y in places[:: len(places) // 4]:
            left, top = js(chart + "chart.canvas.scrollIntoView(); const box = chart.canvas.getBoundingClientRect(); return [box.left, box.top]")
            pointer = {"x": left + x, "y": top + y, "button": "left", "clickCount": 1}
            js(chart + "chart.tooltip.setActiveElements([], {}); chart.tooltip.body = null")
            page.execute_cdp_cmd("Input.dispatchMouseEvent", {**pointer, "type": "mouseMoved", "button": "none"})
            lines = WebDriverWait(page, 30).until(lambda _: js(chart + "return chart.tooltip.body?.flatMap(item => item.lines)"))
            equal(len(lines), 1)
            js("document.querySelector('#point h2').textContent = ''")
            for kind in ("mousePressed", "mouseReleased"):
                page.execute_cdp_cmd("Input.dispatchMouseEvent", {**pointer, "type": kind})
            opened = WebDriverWait(page, 30).until(lambda _: texts("#point h2")[0])
            equal(opened.split(",")[0].lower(), lines[0].split(":")[0])


def colours():
    """Of the points (var_a, var_b), (3, 2) has failed, and (3, 1) was left out."""
    def cells():
        return dict(js("return [...document.querySelectorAll('.heat td')].map(cell => [cell.textContent, cell.style.backgroundColor])"))

    yellow, purple = "rgb(253, 231, 37)", "rgb(68, 1, 84)"
    for metric in ("score", "w_cost", "w_latency"):
        choose("#heat-metric", metric)
        equal(cells()["\u260511"], yellow)
        equal(cells()["22"], purple)
        has("#heat-legend", "best 11", "22 worst", "marks failed trials", "was not tried")
    choose("#heat-way", "higher")
    equal(cells()["\u260522"], yellow)
    choose("#heat-metric", "w_flat")
    equal(len(set(cells().values()) - {""}), 1)
    has("#heat-legend", "one colour")
    lacks(".heat", "\u2605")
    equal(texts(".heat .empty"), ["\u00b7"])
    one(".heat .failed button").click()
    has("#point", ": failed", "status 3")


def filters():
    found = {
        "": 4, "4": 1, "trial 3": 1, "point 0": 1, "point=cc-off": 0, "var_text=Two Words": 2, "var_text='two words'": 0,
        '"two words"': 2, "a=b": 2, "var_text=a=b": 2, "w_x=1.235": 0, "1.235": 2, "w_x = 1.23456": 2, "THRESHOLD=0xc": 2,
        "threshold=12, var_text=a=b": 1, "trial=1 or trial=2": 2, "ccti_min=0": 4, "reason=exited": 2, "status<>ok": 2,
        "exited with status 7": 2, "verified=0": 4, "not exited": 2, "not (status=OK or trial 0) words": 1,
    }
    for text, count in found.items():
        filter_by(text or Keys.DELETE)
        equal((text, len(texts("#trials tbody tr"))), (text, count))
    filter_by("threshold=5 feasable")
    has("#trial-count", "searched every column for the text \u201cfeasable\u201d")
    for text in (
        "threshold>", "(threshold=5", "threshold=5)", "threshold in (5", "threshold in 5", "status in (ok, failed)", "treshold in (5)",
        "status=ok&&threshold>8", "threshold=5 || threshold=12", "threshold=5 or", "threshold > 1,000", "threshold=five", "point=three",
        "round(w_x) = 1", "case when threshold=5 then 1 end", "status='OK' collate nocase", "threshold & 4", "threshold=5 -- five",
        "threshold << 1", "var_text + 1", "status glob 'o*'", "min(threshold) = 5", "(threshold, 1) = (5, 1)",
    ):
        filter_by(text)
        equal((text, texts("#trial-count")[0].split(":")[0], texts("#trials tbody tr")), (text, "The filter was not understood", []))


def filters_like_list():
    """Reads every page of the table for each of many random expressions."""
    trials = ibccsweep("list")
    values = {name: [trial[name] for trial in trials] for name in trials[0]}
    values |= {"ccti_increase": [1, 2, None], "cct": ["mellanox-default"], "role": ["regular"]}
    expressions = RandomFilters(values, seed=1)
    counts = set()
    for _ in range(int(sys.argv[3])):
        text = expressions.condition()
        status, shown = js("""const filter = document.getElementById('filter'), next = document.querySelector('#trials .controls button:last-child');
            filter.value = arguments[0];
            filter.dispatchEvent(new Event('input'));
            const onPage = () => [...document.querySelectorAll('#trials tbody td:first-child')].map(cell => Number(cell.textContent));
            const shown = onPage();
            while (next.ariaDisabled !== 'true') { next.click(); shown.push(...onPage()); }
            return [document.getElementById('trial-count').textContent, shown]""", text)
        assert "The filter" not in status, (text, status)
        equal((text, sorted(shown)), (text, [trial["trial"] for trial in ibccsweep("list", "--where", text)]))
        counts.add(len(shown))
    assert len(counts) > len(trials) / 2, "the expressions choose too few different numbers of trials"


def side_files():
    """Each point and baseline shows the files that its trial had."""
    for trial in ibccsweep("list"):
        load(f"trial-{trial['trial']}")
        files = list((RESULTS / f"trials/{trial['trial']:06}/files").glob("*"))
        assert files
        equal(sorted(texts("#point .side-file")), sorted(file.read_text() for file in files))
        equal(sorted(RESULTS / link.get_dom_attribute("href") for link in page.find_elements(By.CSS_SELECTOR, "#point h3 a")), sorted(files))
        if trial["point"] is not None:
            has("#difference", "+congestion_control_policy_file trials/", "+qos_policy_file trials/")
            changes = texts(".side-difference")[0].splitlines()
            equal([line for line in changes if "rpg_gd" in line], ["-rpg_gd: 9", "+rpg_gd: 10"] if trial["rpg_gd"] == 10 else [])
    equal(texts("#point b"), [])


def winner_in_first_map():
    best = ibccsweep("best")
    assert max(row["mean"] for row in best["ranking"]) > best["score"]["mean"], "no lucky point outshines the winner"
    one(".heat .top button").click()
    has("#point h2", f"Point {best['point']}, the best")


def keeps():
    has(".verdict", f"Keep {sys.argv[3]}")
    lacks("#summary", "To write its config", "Recommended")


def like_hardware():
    has("#events", "restoring the fabric", "restored and verified 9 ports")
    assert not one("#restore-problem").is_displayed()
    has("#failures", "not-applied", "exited with status 1")
    has(".heat", "\u2715 failed")
    choose("#heat-metric", "fabric_xmit_wait")
    has("#heat-way", "lower (assumed)")
    for trial in ibccsweep("list", "--trials"):
        load(f"trial-{trial['trial']}")
        has("#point", f"Trial {trial['trial']}: {trial['status']}", trial["reason"] or "waited (device ticks)")
        if trial["status"] == "not-applied":
            has("#point", "run again later", "threshold: wanted 9, found 0")
    filter_by("point=cc-off")
    has("#trial-count", "of 1 trial")
    filter_by("verified=false")
    has("#trials tbody", "not-applied")


def tuned():
    answer = json.loads((RESULTS / "tune.json").read_text())
    equal(answer["recommendation"], sys.argv[3])
    equal(texts("#verdict"), [answer["verdict"].replace("`", "")])
    equal([name.removesuffix(" (recommended)") for name in texts("#options tbody th")], [each["name"] for each in answer["options"]])
    equal(texts("#changes tbody th"), [each["name"] for each in answer["changes"]])
    for table in ("options", "scenarios", "changes"):
        names = texts(f"#{table} tbody th")
        equal(len(set(names)), len(names))
    has("body", "Nothing was measured", *answer["assumptions"], *answer["files"])
    equal(texts("b, script"), [])
    equal("ibccsweep rollback site.yaml" in texts("code"), answer["recommendation"] != "keep")
    assert len(re.findall(rb"/Type\s*/Page\b", base64.b64decode(page.print_page()))) <= 2
    narrow_and_on_paper()


def episodes():
    def shown():
        return [each.get_attribute("id") for each in page.find_elements(By.CSS_SELECTOR, ".episode") if each.is_displayed()]

    equal(shown(), ["episode2"])
    one("#timeline a[href='#episode1'] rect").click()
    equal(shown(), ["episode1"])
    has("#episode1 svg", "s1 port")
    one(".episodes a[href='#episode2']").send_keys(Keys.ENTER)
    equal(shown(), ["episode2"])
    has("#jobs", *sys.argv[3:])
    equal(texts("b, script"), [])
    narrow_and_on_paper()


def says():
    has("body", *sys.argv[3:])


with start() as page:
    address = (RESULTS / "report.html").as_uri()
    page.get_log("performance")
    page.get(address)
    globals()[sys.argv[1]]()
    lacks("main, body:has(#verdict)", "cannot be told", "untested", "Beyond chance", "variance", "Pareto")
    equal(page.get_log("browser"), [])
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    asked = {event["params"]["request"]["url"].split("#")[0] for event in events if event["method"] == "Network.requestWillBeSent"}
    equal({url for url in asked if not url.startswith(("data:", "about:"))}, {address})
