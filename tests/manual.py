"""Reading the manual's examples, and making small files under the names that they use."""

import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import torch
from made_clips import animation, movie
from markdown_it import MarkdownIt
from safetensors.torch import save_file
from support import scene

ROOT = Path(__file__).parents[1]
PAGES = [str(path.relative_to(ROOT)) for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")))]
OPERATORS = {"<", ">", ">>", "|", "&", "&&", "||", ";"}


def tokens(page):
    """The page's Markdown tokens, blocks and inline ones alike."""
    blocks = MarkdownIt().enable("table").parse((ROOT / page).read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def examples(page):
    """In order, ("python", a block) and ("sh", one command)."""
    for token in tokens(page):
        if token.type == "fence" and token.info == "python":
            yield "python", token.content
        elif token.type == "fence" and token.info in ("sh", "bash", "shell"):
            for command in re.split(r"(?<![\\|])(?<!&&)\n", token.content.replace(".venv/bin/", "")):
                if words(command):
                    yield "sh", command


def words(command):
    return shlex.split(command.replace("\\\n", " "), comments=True)


def programs(command):
    """The words of each program of a pipeline or list, without its redirections and variables."""
    found, before = [[]], None
    for word in words(command):
        if word in OPERATORS - {"<", ">", ">>"}:
            found.append([])
        elif not ({word, before} & {"<", ">", ">>"} or (not found[-1] and re.match(r"\w+=", word))):
            found[-1].append(word)
        before = word
    return [each for each in found if each]


def brushwork_arguments(program):
    """What follows `brushwork` or `-m brushwork`; None for another program."""
    if program[0] == "brushwork" or " -m brushwork " in " ".join(program):
        return program[program.index("brushwork") + 1 :]
    return None


def make_inputs(example, authors_state):
    """In the current folder. Any picture's name gets a picture, and any `name/` a folder of them."""
    inputs = re.sub(r"(-o|--out|>) +\S+", "", example)
    for name in map(Path, re.findall(r"(?<![\w/.-])[\w-]+\.(?:jpg|png|webp)\b", inputs)):
        if not name.exists():
            _picture(name)
    for name in map(Path, re.findall(r"(?<![\w/.-])[\w-]+(?=/(?:\s|$))", inputs)):
        if not name.exists():
            _pictures(name)
    for name in re.findall(r"brushwork evaluate .*--paintings ([\w-]+)/", inputs, re.DOTALL):
        _portfolios(Path(name))  # Stylization Accuracy needs five paintings by each of two learned artists
    makers = {
        "clip.mp4": lambda path: path.write_bytes(movie(_frames())),
        "cat.gif": lambda path: path.write_bytes(animation(_frames(), "GIF")),
        "holiday": _pictures,
        "wikiart": lambda path: _picture(path / "Impressionism/claude-monet_a-garden-1880.jpg"),
        "SemArt": _semart,
        "my-list.csv": _catalogue,
        "vgg19.safetensors": _vgg,
        "ASMAfinal.zip": lambda path: _release(path, authors_state),
    }
    for name, make in makers.items():
        if name in inputs and not Path(name).exists():
            make(Path(name))


def _picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    scene((128, 96), seed=list(str(path).encode())).save(path)


def _frames():
    return [np.asarray(scene((72, 32)).crop((step, 0, step + 64, 32))) for step in range(3)]


def _pictures(folder):
    for name in ("harbour", "garden"):
        _picture(folder / f"{name}.jpg")


def _portfolios(folder):
    for artist in ("claude-monet", "vincent-van-gogh"):
        for number in range(5):
            _picture(folder / artist / f"study-{number}.jpg")


def _semart(folder):
    _picture(folder / "Images/1-sea.jpg")
    rows = "IMAGE_FILE\tDESCRIPTION\tAUTHOR\tTITLE\tDATE\n1-sea.jpg\tWaves break.\tBLUE, Ada\tA Stormy Sea\t1650\n"
    (folder / "semart_train.csv").write_text(rows)


def _catalogue(path):
    _picture(Path("listed/dunes.jpg"))
    path.write_text("file,title,artist\nlisted/dunes.jpg,Dunes,Ada Blue\n")


def _vgg(path):
    random, state = torch.Generator().manual_seed(0), {}
    for layer, (into, out) in {0: (3, 64), 2: (64, 64), 5: (64, 128), 7: (128, 128), 10: (128, 256)}.items():
        state[f"features.{layer}.weight"] = torch.randn(out, into, 3, 3, generator=random) / (3 * into**0.5)
        state[f"features.{layer}.bias"] = torch.zeros(out)
    save_file(state, path)


def _release(path, state):
    with zipfile.ZipFile(path, "w") as archive, archive.open("ASMAfinal/350000_Generator.pth", "w") as file:
        torch.save({"g_model": state}, file)
