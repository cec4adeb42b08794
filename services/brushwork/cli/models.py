"""`brushwork train`, `export` and `import-asmagan`."""

import argparse
from pathlib import Path

from brushwork.cli.common import Commands, add_settings, command
from brushwork.errors import InvalidInput
from brushwork.store import SHIPPED_MODEL


def register(commands: Commands) -> None:
    train = command(commands, "train", _train, "train a model; run it again to resume")
    train.add_argument(
        "--preset",
        default="compact",
        choices=("compact", "further", "artist", "paper", "release", "texture", "text2art", "text2art-bert"),
    )
    train.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
    folders = {"type": Path, "nargs": "+", "default": [], "metavar": "DIR"}
    train.add_argument("--photos", **folders, help="folders of photos")  # type: ignore[arg-type]
    train.add_argument("--paintings", **folders, help="portfolios, WikiArt folders or catalogues")  # type: ignore[arg-type]
    train.add_argument("--featured", **folders, help="paintings to practise more than the rest")  # type: ignore[arg-type]
    train.add_argument(
        "--artist", default="", metavar="NAME", help="who painted all of them, if their paths do not say"
    )
    train.add_argument("--from", type=Path, dest="start_from", metavar="DIR", help="start from this model")
    train.add_argument("--texture", type=Path, metavar="FILE", help="a texture encoder, in place of the shipped one")
    train.add_argument("--vgg", type=Path, metavar="FILE", help="VGG-19 weights, for the `texture` preset")
    train.add_argument("--config", type=Path, metavar="TOML", help="settings that replace the preset's")
    train.add_argument("--steps", type=int, metavar="N", help="stretch the schedule to this many steps")
    train.add_argument("--checkpoint-seconds", type=float, default=120, metavar="S", help="between checkpoints")
    train.add_argument("--dry-run", action="store_true", help="print the settings and stop")

    export = command(commands, "export", _export, "add a model to a Triton repository, as a new version")
    export.add_argument(
        "-o", "--out", type=Path, default=Path("model_repository"), metavar="DIR", help="the repository"
    )
    export.add_argument("--cpu-bf16", action="store_true", help="Triton will run on a CPU with native bf16")
    add_settings(export, "model")

    importer = command(commands, "import-asmagan", _import, "make a model folder of the ASMA-GAN authors' checkpoint")
    importer.add_argument("checkpoint", type=Path, help="their .pth or .zip")
    importer.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the model folder to write")


def _train(options: argparse.Namespace) -> None:
    if options.preset == "texture":
        from brushwork.trainer.distil import distil

        if not options.vgg:
            raise InvalidInput("the `texture` preset needs --vgg")
        print(distil([*options.photos, *options.paintings], options.vgg, options.out, steps=options.steps))
        return
    from brushwork.trainer.recipes import load_recipe, override

    if options.preset.startswith("text2art"):
        from brushwork.trainer.text2art import PRESETS, train_text2art

        settings = override(PRESETS[options.preset], options.config)
        if options.dry_run:
            print(settings.model_dump_json(indent=1))
        else:
            train_text2art(settings, options.paintings, options.out)
        return
    from brushwork.trainer.run import Job, train

    recipe = load_recipe(options.preset, options.config, steps=options.steps)
    if options.dry_run:
        print(recipe.model_dump_json(indent=1))
        return
    start = options.start_from or (SHIPPED_MODEL if options.preset in ("artist", "further") else None)
    given = {
        name: getattr(options, name)
        for name in ("photos", "paintings", "out", "featured", "artist", "texture", "checkpoint_seconds")
    }
    train(Job(recipe, start_from=start, **given))


def _export(options: argparse.Namespace) -> None:
    from brushwork.models.export import export
    from brushwork.models.model import load_model

    print(export(load_model(Path(options.model or SHIPPED_MODEL)), options.out, cpu_bf16=options.cpu_bf16))


def _import(options: argparse.Namespace) -> None:
    from brushwork.importing import import_asmagan

    model = import_asmagan(options.checkpoint, options.out)
    print(f"{options.out}: {', '.join(model.names)}")
