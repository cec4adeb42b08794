"""Folder runs and batches, over a painter that only writes down what it was asked."""

import os
import signal
import tempfile
import threading
from pathlib import Path

import brushwork
import pytest
from brushwork.api import batches
from brushwork.api import messages as m
from brushwork.client.calls import Calls
from hypothesis import given
from hypothesis import strategies as st
from support import wait_for


class Painter(Calls):
    def __init__(self, model="model", gallery="gallery"):
        self._info = m.Info(model=m.ModelInfo(model), gallery=m.GalleryInfo(gallery))
        self.painted = []

    def _call(self, name, request, timeout, listener=None):
        return self._info if name == "info" else self.picture(request)

    def picture(self, request):
        if request.photo == b"bad":
            raise AttributeError("a mistyped tag")
        self.painted.append(request.photo)
        format = request.options.format or ("png" if b"clear" in request.photo else "jpeg")
        return m.Result(request.photo + f" by {request.styles[0].artist}".encode(), format)

    def close(self):
        pass


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def contents(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


@pytest.fixture(autouse=True)
def holiday(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"h/1.jpg": b"one", "h/trip/2.png": b"two clear"})


def run(out="out", photos="h", painter=None, **keywords):
    return (painter or Painter()).paint_folder(photos, out, **({"artist": "monet"} | keywords))


@pytest.mark.parametrize(
    "change",
    [{"artist": "klimt"}, {"seed": 1}, {"mask": b"mask"}, {"refine": True}, {"painter": Painter(model="other")}],
)
def test_only_the_same_job_resumes(change):
    run()
    before = contents("out")
    assert run(strength=1, quality=90.0) == {}
    assert ["another style" in str(error) for error in run(**change).values()] == [True, True]
    assert contents("out") == before
    assert run(**change, force=True).summary == "0 painted, 2 replaced, 0 unchanged, 0 passed over, 0 failed"
    assert run(**change) == {}


def test_the_gallery_counts_only_for_a_search():
    for style, count in (({}, 0), ({"artist": None, "text": "a wave"}, 2)):
        run(f"out{count}", **style)
        assert len(run(f"out{count}", painter=Painter(gallery="larger"), **style)) == count


def test_an_edited_photo_is_painted_again_and_a_namesake_replaces_nothing():
    run()
    write({"h/1.jpg": b"eno", "other/1.jpg": b"another"})
    assert run().files["replaced"] == [Path("h/1.jpg")]
    assert "another photo" in str(run(photos="other")[Path("other/1.jpg")])
    assert Path("out/1.jpg").read_bytes() == b"eno by monet"


def test_files_that_brushwork_did_not_make_are_kept():
    write({"out/1.jpg": b"mine", "out/trip/2.png": b"mine too"})
    assert ["no record" in str(error) for error in run().values()] == [True, True]
    assert contents("out") == {"out/1.jpg": b"mine", "out/trip/2.png": b"mine too"}


def test_results_are_not_photos_unless_asked_for():
    run("h/a")
    os.rename("h/a", "h/moved")
    painter = Painter()
    run("h/b", painter=painter)
    assert sorted(painter.painted) == [b"one", b"two clear"]
    assert len(run("twice", photos="h/b")) == 2


def test_a_folder_can_hold_its_own_results():
    assert len(run("h", format="webp")) == 2
    assert run("h", format="webp") == {}
    assert len(run("h/b")) == 2


def test_every_file_is_counted_and_none_stops_the_rest():
    write({"h/0.jpg": b"bad", "h/3.HIF": b"three", "h/3.dng": b"raw", "far/4.jpg": b"four", "out/trip": b"in the way"})
    os.symlink("../far", "h/linked")
    os.symlink("loop.jpg", "h/loop.jpg")
    os.mkfifo("h/pipe.jpg")
    report = run()
    assert {status: [path.name for path in paths] for status, paths in report.files.items() if paths} == {
        "painted": ["1.jpg", "3.HIF", "4.jpg"],
        "passed over": ["3.dng", "pipe.jpg"],
        "failed": ["0.jpg", "loop.jpg", "2.png"],
    }
    assert all(isinstance(report[photo], brushwork.Error) for photo in report.files["failed"])


def test_a_record_that_was_cut_short_loses_only_its_last_line():
    run()
    (record,) = Path("out").glob(".*")
    record.write_bytes(record.read_bytes()[:-9])
    Path("out/trip/2.png").unlink()  # a result is written after its line
    assert list(run()) == [Path("h/trip/2.png")]
    assert run() == {}


NAMES, OUTS = st.sampled_from(["1.jpg", "3.jpg", "trip/4.jpg"]), st.sampled_from(["out", "h/a", "h/b"])
STEPS = st.one_of(
    st.tuples(st.just("photo"), NAMES, st.sampled_from([b"one", b"edited", b"bad"])),
    st.tuples(st.sampled_from(["retouch", "delete"]), NAMES),
    *[st.tuples(st.just("run"), OUTS, st.sampled_from(["monet", "klimt"]), st.booleans()) for _ in range(2)],
)


@given(st.lists(STEPS, min_size=6, max_size=16))
def test_any_sequence_of_runs_adds_up_and_loses_nothing(steps):
    os.chdir(tempfile.mkdtemp(dir="."))
    photos, made = {"1.jpg": b"one", "trip/4.jpg": b"four"}, {}  # made: each result's photo and artist
    write({f"h/{name}": data for name, data in photos.items()} | {"h/notes.txt": b"words"})
    for step in steps:
        match step:
            case "photo", name, data:
                photos[name] = data
                write({f"h/{name}": data})
            case "retouch", name:
                write({f"out/{name}": b"by hand"})
                made.pop(f"out/{name}", None)
            case "delete", name:
                Path("out", name).unlink(missing_ok=True)
                made.pop(f"out/{name}", None)
            case "run", out, artist, force:
                files, wanted, statuses = [p for p in Path("h").rglob("*") if p.is_file()], contents("."), {}
                for name, data in photos.items():
                    result = f"{out}/{name}"
                    if not force and made.get(result) == (data, artist):
                        statuses[name] = "unchanged"
                    elif data == b"bad" or not (force or result not in wanted or artist in made.get(result, ())):
                        statuses[name] = "failed"
                    else:
                        statuses[name] = "replaced" if result in wanted else "painted"
                        wanted[result], made[result] = data + f" by {artist}".encode(), (data, artist)
                report = run(out, artist=artist, force=force)
                assert sorted((path, status) for status, paths in report.files.items() for path in paths) == sorted(
                    (path, statuses.get(str(path.relative_to("h")), "passed over")) for path in files
                )
                assert contents(".") == wanted
    os.chdir("..")


def test_refines_do_not_overload_their_own_queue(monkeypatch):
    monkeypatch.setattr(batches, "_PATIENCE", 0)
    queue = threading.Lock()

    class Narrow(Painter):
        def picture(self, request):
            if not queue.acquire(blocking=False):
                raise brushwork.Overloaded("refine is full")
            threading.Event().wait(0.02)
            queue.release()
            return super().picture(request)

    outcomes = Narrow().paint_many([b"photo"] * 8, artist="monet", refine=True)
    assert [type(outcome) for outcome in outcomes] == [m.Result] * 8


def test_ctrl_c_cancels_the_work_under_way():
    write({f"h/{number}.jpg": b"photo" for number in range(20)})
    begun, cancelled = threading.Barrier(batches.WINDOW), []

    class Endless(Painter):
        def picture(self, request):
            stop = threading.Event()
            batches.when_abandoned(stop.set)
            if begun.wait(30) == 0:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            cancelled.append(stop.wait(30))

    with pytest.raises(KeyboardInterrupt):
        run(painter=Endless())
    wait_for(lambda: len(cancelled) == batches.WINDOW)
    assert (all(cancelled), Path("out").exists()) == (True, False)


def test_ctrl_c_as_a_photo_is_handed_to_its_thread_cancels_it(monkeypatch):
    cancelled, submit = threading.Event(), batches.ThreadPoolExecutor.submit

    def interrupted(*arguments):
        submit(*arguments).result()
        raise KeyboardInterrupt

    monkeypatch.setattr(batches.ThreadPoolExecutor, "submit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        list(batches.blocking_outcomes([cancelled.set], batches.when_abandoned))
    assert cancelled.is_set()
