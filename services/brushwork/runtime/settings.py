"""How the services are set up: `Studio`'s keywords, and the commands' flags and BRUSHWORK_* variables."""

# ruff: noqa: RUF009 (`option` makes a dataclass field)

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from brushwork.api.declared import Declared, option
from brushwork.api.errors import InvalidInput
from brushwork.api.tls import File, Tls


@dataclass(frozen=True)
class Settings(Declared):
    model: Path | str | None = option(None, "a model folder, in place of the shipped one", "DIR")
    gallery: Path | str | None = option(None, "a gallery folder, in place of the starter gallery", "DIR")
    encoder: str | None = option(None, "the search encoder: a Hugging Face name or a folder", "NAME")
    triton: str | None = option(None, "run the generator on this Triton server", "HOST:PORT")
    redis: str | None = option(None, "cache in this Redis, such as redis://127.0.0.1:6379", "URL")
    cache_ttl: float = option(3600, "how long results stay cached", "SECONDS", between=(0, 10**9))
    cache_bytes: int = option(256 * 2**20, "the size of the cache without Redis", "N", between=(0, math.inf))
    max_queue: int = option(32, "one caller's paintings that may wait or run at once", "N", between=(1, 10**6))
    max_clips: int = option(4, "one caller's clips that a server holds at once", "N", between=(1, 10**6))
    refine_network: Literal["texture", "squeezenet1_1", "efficientnet_v2_s", "vgg19"] = option(
        "texture", "refine's features"
    )
    refine_weights: Path | str | None = option(
        None, "torchvision weights for that network, in place of a download", "FILE"
    )
    refine_recipe: Literal["default", "paper"] = option("default", "refine's losses and schedule")
    tls_cert: File = option(None, "this process's TLS certificate", "PEM")
    tls_key: File = option(None, "its private key", "PEM")
    tls_ca: File = option(None, "call out over TLS, trusting this authority", "PEM")
    tls_client_ca: File = option(None, "let in only callers with a certificate from this authority", "PEM")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.refine_weights and self.refine_network == "texture":
            raise InvalidInput("refine_weights are for a torchvision network: name it with refine_network")

    @cached_property
    def tls(self) -> Tls:
        return Tls(self.tls_cert, self.tls_key, self.tls_ca, self.tls_client_ca)
