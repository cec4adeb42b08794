"""`brushwork evaluate`."""

import argparse
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from brushwork.api.declared import Option
from brushwork.api.errors import InvalidInput
from brushwork.api.files import make_folder, naming_failures, write_atomic
from brushwork.cli.common import Commands, add_backend, add_flags, backend, command, complain, print_table
from brushwork.runtime.store import STARTER_GALLERY

_PARTS = ("media", "artists", "gallery", "print", "styles")
_VIDEO_PARTS = ("flicker", "video")
_PAIRS, _HOLDOUT, _SHEET = 22, 0.05, Path("out/evaluation.jpg")


def register(commands: Commands) -> None:
    parser = command(commands, "evaluate", _evaluate, "measure how well a model paints, or an encoder searches")
    painting = parser.add_argument_group("painting")
    painting.add_argument(
        "--photos", type=Path, nargs="+", default=[], metavar="DIR", help="photos that it never trained on"
    )
    painting.add_argument("--paintings", type=Path, nargs="+", default=[], metavar="DIR", help="folders or catalogues")
    painting.add_argument("--vgg", type=Path, metavar="FILE", help="VGG-19 weights, for the Gram distance")
    painting.add_argument("--peer", type=Path, metavar="FILE", help="another tool to score; see docs/performance.md")
    painting.add_argument("--refine", action="store_true", help="score refine too")
    panel = parser.add_argument_group("the panel")
    panel.add_argument(
        "--measures",
        nargs="+",
        choices=_PARTS + _VIDEO_PARTS,
        metavar="PART",
        help=f"only these of {', '.join(_PARTS)}; or {' and '.join(_VIDEO_PARTS)}, which are slow",
    )
    panel.add_argument("--clips", type=Path, nargs="+", default=[], metavar="FILE", help="videos, for those two")
    add_flags(panel, [Option("count", int, 12, help="how many of the photos", metavar="N", between=(1, 1000))])
    panel.add_argument("--wordings", choices=("tune", "held-out"), default="tune", help="which set (default tune)")
    panel.add_argument(
        "--styles", type=Path, nargs="+", default=[], metavar="DIR", help="style images (default: some of --paintings)"
    )
    panel.add_argument(
        "--fit-photos", type=Path, nargs="+", default=[], metavar="DIR", help="240 other photos, to fit the art score"
    )
    panel.add_argument(
        "-o", "--out", type=Path, default=Path("out/evaluation"), metavar="DIR", help="for the contact sheets"
    )
    papers = parser.add_argument_group("the papers' measures", "Any of these gives them in place of the panel.")
    papers.add_argument(
        "--pairs", type=int, metavar="N", help=f"of photo and painting in each group (default {_PAIRS})"
    )
    papers.add_argument(
        "--holdout", type=float, metavar="SHARE", help=f"the model's training `holdout` (default {_HOLDOUT})"
    )
    papers.add_argument("--sheet", type=Path, metavar="JPEG", help=f"the pairs' contact sheet (default {_SHEET})")
    papers.add_argument("--classifier-steps", type=int, metavar="N", help="for Stylization Accuracy, such as 1500")
    search = parser.add_argument_group("search")
    search.add_argument("--text2art", type=Path, metavar="CATALOGUE", help="SemArt's protocol, as on semart_test.csv")
    search.add_argument("--encoders", nargs="+", default=[], metavar="NAME", help="to compare under that protocol")
    search.add_argument("--queries", type=Path, metavar="JSONL", help="queries and their answers, against the gallery")
    add_backend(parser, "model", "gallery", "encoder")


def _evaluate(options: argparse.Namespace) -> None:
    from brushwork.compute import allocator
    from brushwork.evaluation import retrieval
    from brushwork.retrieval.encoder import DEFAULT, load_encoder
    from brushwork.retrieval.gallery import Gallery
    from brushwork.retrieval.search import Searcher

    if not (options.photos or options.text2art or options.queries):
        raise InvalidInput("give --photos and --paintings, or --text2art, or --queries")
    allocator.keep_freed_memory()
    if options.text2art:
        names = options.encoders or [options.encoder or DEFAULT]
        print_table([retrieval.text2art(load_encoder(name), options.text2art) for name in names], as_json=options.json)
    if options.queries:
        gallery = Gallery(Path(options.gallery or STARTER_GALLERY))
        searcher = Searcher(gallery, load_encoder(options.encoder or gallery.encoders.name))
        print_table(retrieval.queries(searcher, options.queries), as_json=options.json)
    if options.photos:
        papers = any(getattr(options, name) is not None for name in ("pairs", "holdout", "sheet", "classifier_steps"))
        if options.measures or options.clips or not papers:
            _panel(options)
        if papers:
            _papers(options)


def _panel(options: argparse.Namespace) -> None:
    from brushwork.evaluation.run import Run
    from brushwork.imaging.encode import encode
    from brushwork.retrieval.encoder import DEFAULT, load_encoder

    flags: dict[str, Any] = vars(options) | {
        "measures": options.measures or (_VIDEO_PARTS if options.clips else _PARTS)
    }
    run = Run(**{field.name: flags[field.name] for field in fields(Run)})
    with naming_failures(options.out):
        make_folder(options.out)
    rows = []
    with backend(options) as studio:
        for part in run.parts(studio, load_encoder(options.encoder or DEFAULT)):
            rows += [figure.row() for figure in part.figures]
            for name, sheet in part.sheets.items():
                write_atomic(path := options.out / f"{name}.jpg", encode(sheet))
                complain(f"wrote {path}")
    if rows:
        print_table(rows, as_json=options.json)


def _papers(options: argparse.Namespace) -> None:
    from brushwork.evaluation.measures import Judge
    from brushwork.evaluation.painting import Trial
    from brushwork.evaluation.peers import Peer
    from brushwork.imaging.encode import encode
    from brushwork.retrieval.encoder import DEFAULT, load_encoder

    trial = Trial.of(options.photos, options.paintings)
    with backend(options) as studio:
        if options.vgg:
            judge = Judge(options.vgg, load_encoder(options.encoder or DEFAULT))
            with Peer(options.peer) if options.peer else nullcontext() as peer:
                table, sheet = trial.closeness(
                    studio,
                    judge,
                    peer=peer,
                    refine=options.refine,
                    pairs=_PAIRS if options.pairs is None else max(options.pairs, 1),
                    holdout=_HOLDOUT if options.holdout is None else options.holdout,
                )
            write_atomic(path := options.sheet or _SHEET, encode(sheet))
            print_table(table, as_json=options.json)
            complain(f"the contact sheet is {path}")
        else:
            complain("the pairs are not measured: they need --vgg")
        if (options.classifier_steps or 0) > 0:
            print_table([trial.stylization_accuracy(studio, steps=options.classifier_steps)], as_json=options.json)
