"""Each option and setting is declared once, and reaches every interface."""

import asyncio
import base64
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import brushwork
import grpc
import numpy as np
import pytest
from brushwork.api import messages as m
from brushwork.api.declared import options_of
from brushwork.api.rpc.methods import CLIP_METHODS, METHODS, PAINT, SEARCH
from brushwork.cli.common import chosen
from brushwork.cli.main import parser
from brushwork.client import calls
from brushwork.runtime.settings import Settings
from brushwork.server.options import ServerOptions, TritonOptions
from brushwork.server.web import form
from hypothesis import given
from hypothesis import strategies as st
from support import saved, scene, wait_for


def every(declared):
    return pytest.mark.parametrize("option", options_of(declared).values(), ids=lambda option: option.name)


def unusual(option):
    """A valid value that is not the default, as text."""
    if option.choices:
        return next(choice for choice in option.choices if choice != option.default)
    if option.kind in (int, float):
        return next(
            str(n)
            for n in (2, 1, 0.5, *option.between)
            if option.between[0] <= n <= option.between[1] and n != option.default
        )
    return "true" if option.kind is bool else "word"


def flag(option):
    name = (*option.flags, f"--{option.name.replace('_', '-')}")[0]
    return [name] if option.kind is bool else [name, unusual(option)]


class Recorder(calls.Calls):
    def _call(self, name, request, timeout, listener=None):
        self.request = request
        raise brushwork.Unavailable("recorded")

    def close(self):
        pass


@pytest.fixture
def recorder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("photo.jpg", "word"):
        Path(name).write_bytes(name.encode())
    made = Recorder()
    monkeypatch.setattr(brushwork, "Studio", lambda **_: made)
    return made


@every(m.Options)
def test_an_option_reaches_every_interface(option, recorder, cli):
    value = option.parse(unusual(option))
    wanted = m.PaintRequest(b"photo.jpg", (m.Style(artist="monet"),), m.Options(**{option.name: value}), b"word")
    assert getattr(wanted.options, option.name) == value != option.default
    cli("paint", "photo.jpg", "--artist", "monet", "--mask", "word", "-o", "-", *flag(option))
    assert recorder.request == wanted
    assert calls.paint_request("photo.jpg", {"artist": "monet", "mask": "word", option.name: value}) == wanted
    sent = [("photo", b"photo.jpg"), ("artist", b"monet"), ("mask", b"word"), (option.name, unusual(option).encode())]
    assert form.paint([(name, form.value_of(name, data)) for name, data in sent]) == wanted
    assert PAINT.request.decode(PAINT.request.encode(wanted)) == wanted


@every(m.SearchRequest)
def test_a_search_keyword_reaches_every_interface(option, recorder, cli):
    value = form.value_of(option.name, unusual(option).encode())
    named = {"text": "sea", option.name: value}
    wanted = m.SearchRequest(**named)
    cli("search", *([value] if option.name == "text" else ["sea", *flag(option)]))
    assert recorder.request == wanted
    cli("sheet", "photo.jpg", "-o", "-", "--text", "sea", *flag(option))
    assert recorder.request.search == wanted
    with pytest.raises(brushwork.Unavailable):
        recorder.search(**named)
    assert recorder.request == form.search(list(named.items())) == wanted
    assert SEARCH.request.decode(SEARCH.request.encode(wanted)) == wanted


@pytest.mark.parametrize(
    ("command", "declared"), [("serve", Settings), ("serve", ServerOptions), ("triton", TritonOptions)]
)
def test_a_setting_is_a_flag_and_a_variable(command, declared, monkeypatch):
    for name, option in options_of(declared).items():
        by_flag = parser().parse_args([command, *flag(option)])
        with monkeypatch.context() as patch:
            patch.setenv(f"BRUSHWORK_{name.upper()}", unusual(option))
            by_variable = parser().parse_args([command])
        assert chosen(by_flag, declared)[name] == chosen(by_variable, declared)[name] == option.parse(unusual(option))


@pytest.mark.parametrize(
    ("name", "text"), [("PORT", "tcp://10.0.0.1:80"), ("LOG_FORMAT", "xml"), ("NO_AUTH", "perhaps"), ("MAX_QUEUE", "0")]
)
def test_a_bad_variable_is_refused(name, text, monkeypatch, capsys):
    monkeypatch.setenv(f"BRUSHWORK_{name}", text)
    with pytest.raises(SystemExit):
        parser().parse_args(["serve"])
    assert name.lower() in capsys.readouterr().err


def test_messages_and_protos_have_the_same_fields():
    def compare(plain, proto):
        assert {each.name for each in fields(plain)} == set(proto.fields_by_name), plain
        for name, hint in get_type_hints(plain).items():
            for inner in filter(is_dataclass, (hint, *get_args(hint))):
                compare(inner, proto.fields_by_name[name].message_type)

    for method in METHODS.values():
        for wire in (method.request, method.response):
            compare(wire.plain, wire.proto.DESCRIPTOR)
    for clip in CLIP_METHODS.values():
        compare(clip.request, clip._part.DESCRIPTOR.fields_by_name["settings"].message_type)
        compare(clip.response, clip._event.DESCRIPTOR.fields_by_name["result"].message_type)


def test_the_ends_of_every_range_and_every_choice_survive_the_wire():
    """A zero whose default is not zero needs `optional` in the proto."""
    for name, option in options_of(m.Options).items():
        for value in option.choices or (option.between if option.kind in (int, float) else ()):
            request = m.PaintRequest(b"photo", (m.Style(artist="monet"),), m.Options(**{name: value}))
            assert PAINT.request.decode(PAINT.request.encode(request)) == request


def test_refine_settings_offer_what_there_is():
    from brushwork.painting.refine.refiner import RECIPES

    assert set(options_of(Settings)["refine_recipe"].choices) == set(RECIPES)


def test_help_and_the_client_import_nothing_heavy():
    code = """import sys, brushwork; from brushwork.cli.main import parser; parser(); assert 'grpc' not in sys.modules
brushwork.Client; assert not {'torch', 'numpy', 'faiss'} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_values_that_mean_the_same_are_the_same(recorder, cli):
    plain = m.Options(strength=0.5, seed=3, quality=80, format="jpeg", keep_colors=True)
    loose = m.Options(strength=np.float32(0.5), seed=np.int64(3), quality=80.0, format="JPG", keep_colors=np.True_)
    assert repr(loose) == repr(plain)
    cli("paint", "photo.jpg", "--artist", "monet", "-o", "-", "--keep-colours", "--format", "jpg")
    assert recorder.request.options == m.Options(keep_colors=True, format="jpeg")


@pytest.mark.parametrize(
    "keywords",
    [
        {"seed": 1.5},
        {"strength": "0.5"},
        {"keep_colors": "no"},
        {"colour": 1},
        {"timeout": "soon"},
        {"timeout": float("nan")},
        {"progress": True},
        {"blend": ["monet"]},
        {"artist": 7},
    ],
    ids=str,
)
def test_a_bad_keyword_is_named(keywords, recorder):
    with pytest.raises(brushwork.InvalidInput, match=next(iter(keywords))):
        recorder.paint(b"photo", **{"artist": "monet"} | keywords)


@pytest.mark.parametrize(
    "settings",
    [{"refine_recipe": "papr"}, {"refine_weights": "vgg.pth"}, {"max_queue": 0}, {"model": 3}, {"galery": "art"}],
    ids=str,
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(brushwork.InvalidInput, match=next(iter(settings))):
        brushwork.Studio(**settings)


ODD = [
    1.5,
    2.0,
    -1,
    10**400,
    float("nan"),
    float("inf"),
    True,
    "",
    "2",
    b"2",
    [],
    [1],
    {},
    1j,
    np.float16(1),
    np.ones(2),
]


@given(st.sampled_from([*ODD, None, object()]))
def test_any_value_is_sent_or_refused(value):
    class Wire(Recorder):
        def _call(self, name, request, timeout, listener=None):
            wire = METHODS[name].request
            assert wire.decode(wire.encode(request)) == request
            raise brushwork.Unavailable("sent")

    for method, usual, names in (
        (
            Wire().paint,
            {"photo": b"photo", "artist": "monet"},
            [*calls.OPTIONS, "text", "painting", "blend", "timeout"],
        ),
        (Wire().sheet, {"photo": b"photo", "text": "sea"}, [*calls.OPTIONS, *calls.SEARCH_FIELDS]),
        (Wire().get_painting, {}, ["id"]),
        (Wire().paint_folder, {"photos": "nowhere", "out": "out", "artist": "monet"}, ["out", "force", "format"]),
    ):
        for name in names:
            with pytest.raises(brushwork.Error):
                method(**usual | {name: value})


@pytest.fixture
def silent():
    """A server that answers no call. Its address, and a list of its calls."""
    seen = []

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            return grpc.unary_unary_rpc_method_handler(wait)

    def wait(request, context):
        ended = threading.Event()
        context.add_callback(ended.set)
        seen.append(context)
        ended.wait(30)
        return b""

    server = grpc.server(ThreadPoolExecutor(8), [Handler()])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"127.0.0.1:{port}", seen
    server.stop(0)


@pytest.mark.parametrize("progress", [None, print])
def test_a_closed_client_says_so(silent, progress):
    address, seen = silent
    client = brushwork.Client(address)
    threading.Thread(target=lambda: wait_for(lambda: seen) and client.close()).start()
    for _ in ("mid-call", "afterwards"):
        with pytest.raises(brushwork.Unavailable, match="is closed"):
            client.paint(b"photo", artist="monet", progress=progress)


async def test_a_closed_async_client_says_so(silent):
    address, seen = silent
    client = brushwork.AsyncClient(address)
    call = asyncio.create_task(client.info())
    await asyncio.to_thread(wait_for, lambda: seen)
    await client.close()
    for attempt in (call, client.info()):
        with pytest.raises(brushwork.Unavailable, match="is closed"):
            await attempt


def test_an_interrupted_batch_cancels_its_calls(silent):
    address, seen = silent

    def photos():
        yield from (b"one", b"two")
        wait_for(lambda: len(seen) == 2)
        raise KeyboardInterrupt

    with brushwork.Client(address) as client:
        with pytest.raises(KeyboardInterrupt):
            list(client.paint_many(photos(), artist="monet"))
        assert wait_for(lambda: not any(call.is_active() for call in seen), 20)


def test_a_result_is_saved_unchanged_and_under_a_true_name(tmp_path):
    result = m.Result(saved(scene(), "JPEG"), "jpeg")
    for name in ("new/a.JPG", "b.jpeg", "no-suffix"):
        assert result.save(str(tmp_path / name)).read_bytes() == result.data
    for name in ("c.png", "c.tiff", "new", "b.jpeg/c.jpg"):
        with pytest.raises(brushwork.InvalidInput, match=name):
            result.save(tmp_path / name)
    assert not list(tmp_path.glob("c.*"))


def test_a_notebook_shows_the_picture_and_titles_stay_text():
    painting = m.Painting(title="<script>&")
    for shown in (m.Result(b"picture", "webp", (painting,)), m.GetPaintingResponse(painting, b"picture")):
        page = shown._repr_html_()
        assert base64.b64decode(re.search('base64,(.*?)"', page)[1]) == b"picture"
        assert ("<script" in page, "&lt;script&gt;&amp;" in page) == (False, True)
