"""The page in Chromium and Firefox, with real clicks, taps and keys. Screenshots go to out/screenshots."""

import asyncio
import base64
import io
import os
import random
import threading
from importlib.resources import files
from pathlib import Path

import pytest
from brushwork import assemble
from brushwork.api import errors
from brushwork.api.messages import Options
from brushwork.runtime.settings import Settings
from made_clips import animation, greys, movie
from page import browsers
from page.site import FILM, MARKUP, ODD, Gallery, Site
from page.visitor import SCREENS, Visitor
from PIL import Image
from support import STARRY, WAVE, psnr, saved, scene, wait_for

SHAPES = {"wide": (320, 180), "tall": (180, 240), "square": (200, 200)}
PHOTO = saved(scene(), "JPEG")
HOKUSAI = "Katsushika Hokusai"
in_both = pytest.mark.parametrize("you", ["chromium phone", "firefox laptop"], indirect=True)


@pytest.fixture(scope="module")
def services():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield loop, Gallery(assemble.retriever(Settings())), assemble.cache(Settings())
    loop.call_soon_threadsafe(loop.stop)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with browsers.chromium(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def you(request, services, tmp_path):
    name, screen = getattr(request, "param", "chromium phone").split()
    browser, site = request.getfixturevalue(name), Site(*services)
    visitor = Visitor(browser, site, tmp_path)
    visitor.use(screen)
    visitor.arrive()
    yield visitor
    faults = visitor.run("() => window.faults")
    loaded = visitor.run("() => performance.getEntriesByType('resource').map(({ name }) => name)")
    browser.go("about:blank")
    site.stop()
    assert not faults
    assert all(address.removeprefix("blob:").startswith(site.home) for address in loaded)


def is_tile(request):
    return request.options.size == 360


def ids(request):
    return [source.painting.id if source.painting else "image" for source in request.sources]


def assert_all_agree(you):
    """The picture, its credit, the controls and the download."""
    asked = you.asked()
    options, titles = asked.options, [source.painting.title for source in asked.sources]
    assert sorted(you.each("#credit a")) == sorted(titles or [options.medium.replace("-", " ").capitalize()])
    assert (options.medium or "").replace("-", " ") in you.text("#credit").lower()
    assert ("refined" in you.text("#credit").lower()) == options.refine
    assert you.each("#medium, #tint", "value") == [options.medium or "", options.tint or ""]
    assert you.each("#parts [aria-pressed=true]", "value") == [options.only or ""]
    colour = "Photo’s" if not titles else "Auto" if options.color is None else f"{options.color:.0%}"
    assert you.each("#sliders .value") == [colour, f"{options.stroke or 1:g}×", f"{options.strength:.0%}"]
    shares = sorted(float(text[:-1]) / 100 for text in you.each("#shares .value")) or [1] * len(titles)
    assert shares == pytest.approx(sorted(source.weight for source in asked.sources), abs=0.0051)
    assert you.each("#before", "naturalWidth") == [Image.open(io.BytesIO(asked.photo)).width]
    assert you.painter.asked_for(you.download()) == asked
    assert not you.text("#message")


def test_the_real_painter_fills_the_first_screen_and_prints_what_it_shows(you):
    you.site.paint_for_real()
    you.arrive(you.browser.reload)
    you.wait_for_tiles()
    assert len(set(you.each("#choices li:nth-child(-n+3) img", "src"))) == 3
    assert you.each("#credit a", "href") == ["https://en.wikipedia.org/wiki/The_Starry_Night"]
    you.give(saved(scene((800, 600)).resize((4000, 3000)), "JPEG"))
    you.write("van Gogh, bold strokes, only the background")
    you.press("#tab-area")
    you.press("[value=erase]")
    before = you.picture()
    you.drag("#canvas", (0.1, 0.1), (0.5, 0.2), (0.9, 0.1))
    assert psnr(you.picture(), before) < 40
    screen, large = you.download(), you.download("print")
    assert (screen.size, large.size) == ((1600, 1200), (3600, 2700))
    assert large.filename == "photo-vincent-van-gogh-print.jpg"
    small = [each.convert("RGB").resize((100, 75), Image.Resampling.BOX) for each in (you.picture(), screen, large)]
    assert min(psnr(small[0], small[1]), psnr(small[0], small[2])) > 34


@pytest.mark.skipif(not os.environ.get("RENEW_PAGE_PICTURE"), reason="renews docs/page.jpg")
def test_the_manuals_picture(you):
    you.site.paint_for_real()
    you.arrive(you.browser.reload)
    page, left = Image.new("RGB", (1366 + 24 + 390, 768), "white"), 0
    for width in (1366, 390):
        you.browser.resize(width, 768)
        you.settle()
        you.wait_for_tiles()
        page.paste(Image.open(io.BytesIO(you.browser.screenshot())), (left, 0))
        left += width + 24
    page.resize((1380, 595), Image.Resampling.LANCZOS).save(
        file := Path(__file__).parents[2] / "docs/page.jpg", optimize=True
    )
    assert file.stat().st_size < 200_000


@in_both
def test_every_control_does_what_it_says(you):
    def asks(**options):
        wait_for(lambda: you.asked().options == Options(**options), 20)

    assert ids(you.asked()) == [STARRY]
    you.press("#samples button:nth-child(3)")
    assert Image.open(io.BytesIO(you.asked().photo)).size == (512, 512)
    you.give(PHOTO, "Côte d’Azur.jpg")
    you.settle()
    you.pick("media", "Pop art")
    asks(medium="pop-art")
    you.pick("works", "The Starry Night")
    asks()
    you.pick("artists", HOKUSAI, ".blend")
    assert {source.weight for source in you.asked().sources} == {0.5}
    you.press("#chips li:nth-child(2) button")
    you.press("#share-1", 0.99)
    assert [(s.painting.id, s.weight) for s in you.asked().sources] == [(WAVE, 0.95), (STARRY, 0.05)]
    assert "95%" in you.text("#credit") and f"{HOKUSAI} 95%" in you.chips()
    you.press("#tab-adjust")
    you.press("#shares .reset")
    ends = {"color": 0, "stroke": 0.5, "strength": 0} | dict.fromkeys(("brightness", "contrast", "warmth"), -1)
    for name, value in (ends | {"saturation": -1}).items():
        you.press(f"#{name}", 0.02)
        you.settle()
        assert you.painter.requests[-1].options == Options(size=1600, **{name: value})
        you.press(f"#{name} ~ .reset")
    asks()
    you.select("#medium", "ink")
    you.select("#tint", "sepia")
    you.press("#with_colors button")
    asks(medium="ink", tint="sepia", with_colors="red")
    for control in "#without_colors button", "#medium ~ .reset", "#tint ~ .reset", "#shuffle", "#refine":
        you.press(control)
    asks(without_colors="red", seed=1, refine=True)
    assert_all_agree(you)
    you.press("[aria-label='Remove No red']")
    you.press("#tab-area")
    you.press("[value=subject]")
    asks(seed=1, only="subject")
    you.press("#undo")
    asks(seed=1)
    you.press("#redo")
    you.press("#brush-size", 0.98)
    you.press("[value=add]")
    you.drag("#canvas", (0.3, 0.6), (0.5, 0.6), (0.7, 0.6))
    assert you.download("print").convert("L").getpixel((1800, 1600)) == pytest.approx(200, abs=3)
    you.press("[value=background]")
    you.give(saved(Image.linear_gradient("L")), "mask.png", "#choose-mask")
    assert you.asked().mask and "Brushed" not in you.chips()
    you.press("#parts button")
    you.press("#tab-artists")
    you.give(saved(scene(seed=7)), "mine.png", "#own-style")
    assert ids(you.asked()) == ["image"] and you.text("#credit") == "After mine.png"
    you.write("Monet and Klimt", enter=False)
    you.press("#describe button")
    you.settle()
    you.pick("matches", "Woman with a Parasol")
    assert you.download().filename == "côte-d-azur-woman-with-a-parasol.jpg"
    you.press("#compare")
    you.press("#comparison", 0.25)
    assert int(you.each("#divider", "value")[0]) == pytest.approx(25, abs=1)
    you.press("#download")
    you.press("#link")
    you.press("#copy-link")
    you.sees("#copy-link", "Copied")
    you.key("Escape")
    you.press("#tab-history")
    you.press("#steps li:last-child button")
    assert Image.open(io.BytesIO(you.asked().photo)).size == (600, 400)
    controls = {*you.each(":is(button, input, select)[id]:not([type=file])", "id")}
    below = {"cancel", "clear", "dismiss", "divider", "share", "paint-clip", "make-film", "save-film", "close-film"}
    assert controls - {*you.run("() => pressed")} == below


@in_both
def test_every_control_is_in_reach_at_every_size_and_shape(you):
    out_of_reach = """() => {
        const whole = ({ left, top, right, bottom }) =>
            Math.min(left, top, innerWidth - right, innerHeight - bottom) >= -1;
        const faults = ["frame", "download", "panels", "tabs", "credits", "messages"]
            .filter((id) => !whole(document.getElementById(id).getBoundingClientRect()));
        const controls = "button, input:not(#divider), select";
        for (const control of document.querySelectorAll(`:is(${controls}):not(.tiles li:nth-child(n+3) *)`)) {
            if (!control.checkVisibility()) continue;
            control.scrollIntoView({ block: "nearest", inline: "nearest" });
            const { x, y, width, height } = control.getBoundingClientRect();
            const reached = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
            if (!reached || Math.min(width, height) < 24) faults.push(control.outerHTML);
        }
        for (const scrolled of document.querySelectorAll("#chips, #panels > *")) scrolled.scrollTo(0, 0);
        const { scrollWidth, scrollHeight } = document.documentElement;
        return scrollWidth > innerWidth || scrollHeight > innerHeight ? [...faults, "the page scrolls"] : faults;
    }"""
    each_tab = f"""async () => {{
        const faults = [];
        for (const name of ["adjust", "area", "history", "matches"]) {{
            await document.getElementById(`tab-${{name}}`).click();
            faults.push(...({out_of_reach})());
        }}
        return faults;
    }}"""
    you.write("Monet and Klimt in pastel, no blue")
    for shape, size in (SHAPES | {"strip": (600, 8), "sliver": (8, 600)}).items():
        you.give(saved(scene(size)))
        you.until(f"document.getElementById('before').naturalWidth == {size[0]}")
        you.settle()
        for screen in SCREENS if shape in SHAPES else ["phone"]:
            you.use(screen)
            assert you.run(each_tab) == [], (shape, screen)
            (width,), (height,) = you.each("#frame", "offsetWidth"), you.each("#frame", "offsetHeight")
            assert width * size[1] == pytest.approx(height * size[0], abs=max(size))
            if shape in SHAPES and screen == "phone":
                assert width >= 260, shape
            if shape == "tall" or screen == "phone":
                you.photograph(f"{shape}-{screen}")
        assert max(you.download().size) == 1600


@pytest.mark.parametrize(("you", "seed"), [("chromium phone", 1), ("firefox laptop", 2)], indirect=["you"])
def test_all_agrees_after_random_actions_against_a_slow_server(you, seed):
    chance, delays = random.Random(seed), random.Random(seed)
    turn, due = 0, {}  # slowness is counted in actions, so that it does not depend on the machine

    def holds(request):
        is_copy = not request.options.strength  # of a new photo, which the visitor waits for
        return not is_copy and due.setdefault(id(request), turn + delays.choice((0, 1, 3, 9))) > turn

    def on(tab, selector, across=0.5):
        you.press_if_there(f"#tab-{tab}")
        you.press_if_there(selector, across)

    def tile(button):
        on(chance.choice(("artists", "media", "works")), f"#choices li:nth-child({chance.randint(1, 6)}) {button}")

    words = ("Monet, darker", "ink", "Klimt and Munch", "sepia", "Picasso", "bold strokes, only the background")
    actions = [
        lambda: tile(".tile"),
        lambda: tile(".tile"),
        lambda: tile(".blend"),
        lambda: you.write(chance.choice(words), enter=chance.random() < 0.7),
        lambda: on("adjust", chance.choice(("#strength", "#stroke")), chance.uniform(0.2, 0.9)),
        lambda: on("adjust", chance.choice(("#shuffle", "#stroke ~ .reset"))),
        lambda: on("adjust", chance.choice(("#refine", "#color", "#share-0")), 0.3),
        lambda: on("area", f"#parts :nth-child({chance.randint(1, 3)})"),
        lambda: you.press_if_there(chance.choice(("#undo", "#undo", "#redo"))),
        lambda: on("history", f"#steps li:nth-child({chance.randint(1, 3)}) button"),
        lambda: you.give(saved(scene((chance.randint(150, 250), 160)))),
    ]
    for _ in range(3):
        you.painter.holds = holds
        for action in chance.sample(actions, 7):
            action()
            turn += 1
        late = [each for each in you.painter.running if not is_tile(each)]
        you.painter.holds = lambda request, late=late: any(request is each for each in late)
        while late:  # the oldest is answered last
            answered = late.pop()
            wait_for(lambda answered=answered: all(each is not answered for each in you.painter.running))
        assert_all_agree(you)


def test_words_become_parts_which_outlast_a_pick(you):
    you.write("🎨 mostly van Gogh, a touch of Monet, in ink, no blue, no zzz")
    assert you.asked().options == Options(medium="ink", without_colors="blue")
    assert you.chips() == ["Not understood: no zzz", "Vincent van Gogh 75%", "Claude Monet 25%", "Ink", "No blue"]
    you.press("#chips .doubtful button")
    assert you.run("() => getSelection().toString()") == "no zzz"
    you.press("#chips .doubtful button:last-child")
    you.press("[aria-label='Remove Claude Monet 25%']")
    assert ids(you.asked()) == [STARRY]
    assert you.each("#words", "value") == ["🎨 mostly van Gogh, in ink, no blue"]
    you.pick("artists", HOKUSAI)
    assert (ids(you.asked()), you.asked().options) == ([WAVE], Options(medium="ink", without_colors="blue"))
    you.write("darker", enter=False)
    you.pick("artists", "Vincent van Gogh")  # before the words are read
    assert ids(you.asked()) == [STARRY] and you.chips() == ["Vincent van Gogh", "Darker"]
    seen = [you.asked()]
    for words in "starry night", "van gogh", "Picasso":  # the first two are one painting
        you.write(words, enter=False)
        assert you.asked() != seen[-1]
        seen.append(you.asked())
    assert you.chips() == ["Not in the gallery: Pablo Picasso", "Cubism"]


def test_a_credit_stays_text_and_has_its_thumbnail(you):
    assert you.each("#credit a", "rel") == ["noopener noreferrer"]
    you.pick("works", MARKUP)
    you.sees("#credit", MARKUP)
    you.until("document.querySelector('#credit img:not([hidden])')?.naturalWidth")
    assert ids(you.asked()) == [ODD] and you.each("#credit a", "href") == [""]
    assert not you.each("main script, main [onerror]")
    assert you.download().filename.startswith("coffee-img-src-x-onerror")


def test_tiles_are_painted_in_view_from_one_upload_and_give_way_to_the_picture(you):
    def uploads():
        return you.run("() => performance.getEntriesByName(`${location}api/tiles`).length")

    you.wait_for_tiles()
    you.painter.requests.clear()
    before = uploads()
    you.press("#tab-media")
    you.wait_for_tiles()
    assert [each.options.medium for each in you.painter.requests] == ["oil", "impasto", "watercolour", "pencil"]
    assert uploads() <= before + 2  # one may have been ending
    you.painter.holds = lambda request: True
    you.press("#tab-works")
    wait_for(lambda: you.painter.running)
    you.press("#choices li:nth-child(2) .tile")
    wait_for(lambda: [is_tile(each) for each in you.painter.running] == [False], 20)


@in_both
def test_reload_and_back_keep_the_work_until_it_is_cleared(you):
    def stored():
        return you.run("""() => new Promise((resolve) => (indexedDB.open("brushwork").onsuccess = ({ target }) => {
            const counting = target.result.transaction("files").objectStore("files").count();
            counting.onsuccess = () => (target.result.close(), resolve(counting.result));
        }))""")

    you.give(PHOTO)
    you.write("Monet, darker")
    asked = you.asked()
    assert stored() == 4  # two photos, each in two sizes
    you.arrive(you.browser.reload)
    assert you.asked() == asked and you.each("#words", "value") == ["Monet, darker"]
    you.browser.go(f"{you.site.home}icon.svg")
    you.arrive(you.browser.back)
    assert you.asked() == asked
    you.press("#undo")
    assert ids(you.asked()) == [STARRY]
    you.press("#tab-history")
    you.arrive(lambda: you.browser.confirm(lambda: you.drag("#clear", (0.5, 0.5))))
    assert you.asked().photo != asked.photo and stored() == 2


def test_a_link_carries_a_style_and_no_photo(you):
    you.give(PHOTO)
    you.write("mostly Monet, a touch of Klimt, in pastel, darker, no red")
    asked, (link,) = you.asked(), you.each("#link", "value")
    you.press("#undo")
    you.press("#undo")
    you.browser.go("about:blank")
    you.arrive(lambda: you.browser.go(link))
    linked = you.asked()
    assert (ids(linked), linked.options) == (ids(asked), asked.options) and linked.photo != asked.photo
    assert [source.weight for source in linked.sources] == [0.75, 0.25]
    for broken in "painting=nothing", "medium=<b>&stroke=much":
        you.browser.go(f"{you.site.home}#{broken}")
        you.sees("#message", "could not be")
        you.press("#dismiss")
        assert you.asked() == linked
    assert_all_agree(you)


def test_a_download_outlasts_every_other_action_and_tells_of_its_failure(you):
    wanted = you.asked()
    you.painter.holds = lambda request: request.options.dpi
    you.start_download("print")
    you.start_download("print")  # makes no second file
    you.pick("media", "Mosaic")
    you.write("Monet")
    you.give(PHOTO)
    assert you.painter.asked_for(you.download()) == you.asked()
    assert you.text("#downloads") == "Preparing your print…Cancel"
    you.painter.holds = lambda request: False
    printed = you.next_file()
    assert (you.painter.asked_for(printed), printed.info["dpi"]) == (wanted, (300, 300))
    you.painter.holds = lambda request: request.options.dpi
    you.start_download("print")
    wait_for(lambda: any(each.options.dpi for each in you.painter.running))
    you.press("#downloads button")
    wait_for(lambda: not you.painter.running)
    you.painter.holds, you.painter.failure = lambda request: False, errors.Internal("KeyError: 7")
    you.start_download("print")
    you.sees("#downloads", "could not be saved. Something went wrong on the server.")
    you.press("#undo")
    assert "could not be saved" in you.text("#downloads") and not you.browser.files()


def test_refine_can_be_cancelled_and_a_download_waits_for_it_and_for_words(you):
    you.painter.holds = lambda request: request.options.refine
    you.press("#tab-adjust")
    you.press("#refine")
    you.until("document.getElementById('progress').value == 0.25")
    you.press("#cancel")
    wait_for(lambda: not you.painter.running)
    assert not you.asked().options.refine
    you.press("#refine")
    you.start_download()
    you.painter.holds = lambda request: False
    assert you.painter.asked_for(you.next_file()) == you.asked() and you.asked().options.refine
    you.write("Hokusai", enter=False)
    assert ids(you.painter.asked_for(you.download())) == [WAVE]


def test_sharing_hands_over_the_picture_shown(you):
    stand_in = "navigator.canShare = () => true; navigator.share = async ({ files }) => (window.shared = files[0]);"
    you.browser.page.add_init_script(f"if (location.port == {you.site.port}) {{ {stand_in} }}")
    you.arrive(you.browser.reload)
    you.press("#download")
    you.press("#share")
    data = bytes(you.run("async () => [...new Uint8Array(await shared.arrayBuffer())]"))
    assert you.painter.asked_for(Image.open(io.BytesIO(data))) == you.asked()


@in_both
def test_the_page_recovers_when_the_server_returns(you):
    before = you.asked()
    you.site.stop()
    you.pick("artists", HOKUSAI)
    you.sees("#message", "cannot be reached")
    assert you.painter.asked_for(you.download()) == before  # which is still on show
    you.painter.failure = errors.Unavailable("stylization is down")
    you.site.start()
    wait_for(lambda: any(ids(each) == [WAVE] and not is_tile(each) for each in you.painter.requests))
    you.painter.failure = None
    assert ids(you.asked()) == [WAVE]
    assert_all_agree(you)


def test_a_refused_file_changes_nothing_and_heic_works(you):
    before, large = you.asked(), saved(scene((800, 600)), "JPEG")
    for tab, button, data, words in [
        ("artists", "#choose-photo", large[: len(large) // 2], "It is damaged or incomplete."),
        ("artists", "#own-style", b"not a picture", "It is not a kind of picture"),
        ("area", "#choose-mask", b"", "It is empty."),
    ]:
        you.press(f"#tab-{tab}")
        you.give(data, "<bad>.jpg", button)
        you.sees("#message", f"“<bad>.jpg” could not be opened. {words}")
        assert you.asked() == before
    you.give(saved(scene((320, 240)), "HEIF"), "photo.heic")
    assert you.download().size == (1600, 1200) and not you.text("#message")


def test_a_photo_is_dropped_or_pasted_but_pasted_words_stay_words(you):
    def send(gesture, width, text):
        you.run(
            """([gesture, data, text]) => {
                const both = new DataTransfer();
                both.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "a.png"));
                if (text) both.setData("text/plain", text);
                const Kind = gesture == "drop" ? DragEvent : ClipboardEvent;
                const event = new Kind(gesture, { dataTransfer: both, clipboardData: both, bubbles: true });
                document.getElementById("words").dispatchEvent(event);
            }""",
            [gesture, base64.b64encode(saved(scene((width, 100)))).decode(), text],
        )
        return Image.open(io.BytesIO(you.asked().photo)).width

    assert [send("drop", 110, ""), send("paste", 120, ""), send("paste", 130, "Monet")] == [110, 120, 120]


@in_both
def test_the_whole_handle_drags_and_a_new_painting_is_not_hidden(you):
    def split():
        return int(you.each("#divider", "value")[0])

    you.press("#compare")
    for start in 0.48, 0.52:
        you.drag("#comparison", (start, 0.5), (0.6, 0.5), (0.7, 0.5), (0.97, 0.5))
        assert split() == pytest.approx(97, abs=1)
        you.pick("media", "Ink" if start < 0.5 else "Oil")
        you.settle()
        assert split() == 50
    assert you.run("() => getSelection().toString()") == ""
    if you.touch:
        you.drag("#comparison", (0.1, 0.8), (0.1, 0.6), (0.11, 0.4), (0.11, 0.2))
        assert split() == 50


@pytest.mark.parametrize("you", ["chromium laptop", "firefox laptop"], indirect=True)
def test_a_keyboard_is_enough(you):
    def tab_to(selector, key="Tab"):
        for _ in range(40):
            if you.run("(s) => document.activeElement.matches(s)", selector):
                return
            you.key(key)
        pytest.fail(f"{selector} cannot be reached")

    tab_to("#choices li:nth-child(3) .blend")
    you.key("Enter")
    assert ids(you.asked()) == [STARRY, WAVE]
    tab_to("[role=tab]", "Shift+Tab")
    tab_to("#tab-adjust", "ArrowRight")
    tab_to("#strength")
    you.key("ArrowLeft")
    assert you.asked().options == Options(strength=0.95)
    you.key("Control+z")
    assert you.asked().options == Options()
    tab_to("[role=tab]", "Shift+Tab")
    you.key("ArrowRight")
    tab_to("[value=erase]")
    you.key("Space")
    plain = you.picture()
    tab_to("#canvas", "Shift+Tab")
    for key in "ArrowLeft", "Space":
        you.key(key)
    assert psnr(you.picture(), plain) < 45
    tab_to("#download", "Shift+Tab")
    for key in "Enter", "Tab", "Enter":
        you.key(key)
    assert you.next_file().width == 1600


def axe(you):
    """Gives a function that lists the page's faults."""

    def faults():
        found = you.run("() => axe.run({ rules: { 'target-size': { enabled: true } }, resultTypes: ['violations'] })")
        return [
            (rule["id"], node["html"], node["failureSummary"]) for rule in found["violations"] for node in rule["nodes"]
        ]

    you.run(f"() => {{ {(files('axe_playwright_python') / 'axe.min.js').read_text('utf-8')} }}")
    return faults


def test_a_clip_is_styled_on_its_first_frame_then_painted_played_and_saved(you):
    faults = axe(you)
    you.give(movie(greys(2), times=[0, 31_000]), "long.mp4")
    you.sees("#message", "up to 30 seconds")
    you.give(movie(greys(3, 64, 48)), "walk.mov")
    you.pick("media", "Ink")
    you.painter.holds = lambda request: hasattr(request, "clip_options")
    you.press("#paint-clip")
    you.sees("#downloads", "12 s left")
    assert faults() == []
    you.press("#downloads button")
    wait_for(lambda: not you.painter.running)
    you.painter.holds = lambda request: False
    you.press("#paint-clip")
    you.until("document.querySelector('#player[open] video')?.videoWidth == 320")
    assert (you.painter.clips[-1].options, faults()) == (Options(medium="ink", size=64), [])
    you.press("#save-film")
    (file,) = wait_for(you.browser.files)
    assert (file.name, file.read_bytes()) == ("walk-ink.mp4", FILM)
    file.unlink()
    you.press("#close-film")
    you.give(animation(greys(3), "GIF"), "cat.gif")
    assert you.each("#clip-bar", "hidden") == [False]
    you.give(PHOTO)
    you.press("#download")
    you.press("#make-film")
    you.sees("#player[open] h2", "Timelapse: Ink")
    assert you.painter.clips[-1].clip_options.timelapse


def test_axe_finds_no_fault(you):
    faults = axe(you)
    you.use("laptop")
    assert faults() == []
    you.use("phone")
    you.write("Monet and Klimt, no zzz")
    you.give(saved(scene(SHAPES["tall"])))
    you.settle()
    you.give(b"not a picture")
    you.sees("#message", "could not")
    for scheme, *controls in [
        ("light", "#tab-adjust", "#compare"),
        ("dark", "#tab-area", "[value=add]"),
        ("dark", "#tab-history"),
        ("light", "#tab-matches", "#download"),
    ]:
        you.browser.page.emulate_media(color_scheme=scheme)
        for control in controls:
            you.press(control)
        assert faults() == [], controls
