"""The page in headless Chromium, on a gallery whose titles hold markup. Screenshots go to out/screenshots."""

import base64
import io
from pathlib import Path

import pytest
from brushwork.bench import stack
from brushwork.cli.main import main
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import metric, program, psnr, saved, scene, wait_for

MARKUP = "<img src=x onerror=alert(1)> & <script>alert(2)</script> harbour"
SHOTS = Path(__file__).parents[2] / "out/screenshots"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    for seed in range(3):
        scene((400, 300), seed=50 + seed).save(folder / f"{seed}.png")
    (folder / "list.csv").write_text(
        f"file,title,artist\n0.png,{MARKUP},<button>Anon\n1.png,Meadow,Anon\n2.png,Storm,Anon\n"
    )
    assert main(["index", "build", str(folder / "list.csv"), "-o", str(folder / "built")]) == 0
    with stack.brushwork("serve", "--gallery", folder / "built") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, server, request):
    home = f"http://127.0.0.1:{server.http}/"
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda sent: sent.url.startswith((home, f"blob:{home}")) or faults.append(sent.url))
    page.goto(home)
    yield page
    page.screenshot(path=SHOTS / f"{request.node.name}.png", full_page=True)
    page.close()
    assert not faults


def upload(page, field, data, name="photo.jpg"):
    page.set_input_files(field, {"name": name, "mimeType": "application/octet-stream", "buffer": data})


def start(page, photo):
    upload(page, "#photo", photo)
    page.fill("#text", "harbour")
    expect(page.locator("#credit")).to_contain_text("After")


def download(page, button="#download"):
    with page.expect_download(timeout=60_000) as started:
        page.click(button)
    return Image.open(started.value.path())


def test_a_large_photo_is_painted_as_you_type_and_downloads_at_full_size(page):
    start(page, saved(scene((2000, 1500)), "JPEG"))
    expect(page.locator("#credit")).to_have_text(f"After {MARKUP}, <button>Anon")
    expect(page.locator("#matches strong").first).to_have_text(MARKUP)
    assert page.locator("main script, main [onerror], #credit *").count() == 0
    assert page.evaluate("document.getElementById('before').naturalWidth") == 1211
    page.locator("#divider").fill("40")
    assert download(page).size == (2000, 1500)
    assert download(page, "#sheet").width > 1280


def test_each_control_changes_the_picture(page):
    photo = scene((320, 240))
    start(page, saved(photo))
    last = download(page)
    for change in (
        lambda: page.click("#shuffle"),
        lambda: page.locator("#stroke").fill("2"),
        lambda: page.locator(".mix").nth(1).click(),
        lambda: page.locator("#share").fill("0.9"),
        lambda: upload(page, "#own-file", saved(scene(seed=7)), "mine.png"),
        lambda: page.check("#keep"),
        lambda: upload(page, "#mask-file", saved(Image.linear_gradient("L"))),
        lambda: page.locator("#strength").fill("0"),
    ):
        change()
        assert psnr(last, last := download(page)) < 50
    assert psnr(last, Image.open(io.BytesIO(saved(photo, "JPEG", quality=90)))) > 45


def test_refine_shows_progress_and_can_be_cancelled(page, server):
    start(page, saved(scene((1000, 800))))
    page.click("#refine")
    expect(page.locator("#progress[value]")).to_be_visible()
    page.click("#cancel")
    expect(page.locator("#working")).to_be_hidden()
    wait_for(lambda: metric(server.http, 'brushwork_rpc_errors_total{code="CANCELLED",method="Paint"}'), 20)
    expect(page.locator("#error")).to_be_empty()
    page.locator("#stroke").fill("3")
    page.click("#refine")
    expect(page.locator("#credit")).to_contain_text("Refined after")


def test_a_bad_file_is_explained_and_heic_works(page):
    upload(page, "#photo", b"not a picture")
    expect(page.locator("#error")).to_contain_text("The photo is not an image")
    start(page, saved(scene((320, 240)), "HEIF"))
    expect(page.locator("#error")).to_be_empty()
    assert download(page).size == (320, 240)


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_phone_and_a_keyboard_are_enough(page, gesture):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate(
        """([gesture, data]) => {
            const files = new DataTransfer();
            files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "a.png"));
            document.dispatchEvent(gesture == "drop" ? new DragEvent("drop", { dataTransfer: files })
                                                     : new ClipboardEvent("paste", { clipboardData: files }));
        }""",
        [gesture, base64.b64encode(saved(scene())).decode()],
    )
    expect(page.locator("#compare")).to_be_visible()
    for _ in range(3):  # the divider, another photo, the description
        page.keyboard.press("Tab")
    page.keyboard.type("meadow")
    expect(page.locator("#credit")).to_contain_text("Meadow")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # the title, the first match and its blend, the second match
        page.keyboard.press(key)
    expect(page.locator(".pick").nth(1)).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
