"""`brushwork serve` and `brushwork triton`."""

import argparse
import os
from pathlib import Path

from brushwork.assemble import Settings
from brushwork.cli.common import Commands, add_settings, chosen_settings, command, setting
from brushwork.store import SHIPPED_MODEL, cache_folder

# For each role: gRPC, then HTTP.
_PORTS = {"all": (50051, 8080), "orchestrator": (50051, 8080), "retrieval": (50052, 8082), "stylization": (50053, 8083)}


def _port(text: str) -> int:
    # Kubernetes sets BRUSHWORK_PORT to tcp://... in every pod beside a Service named brushwork.
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


def register(commands: Commands) -> None:
    serve = command(commands, "serve", _serve, "run the gRPC services")
    serve.add_argument("role", nargs="?", default="all", choices=list(_PORTS), help="default: all, in one process")
    setting(serve, "host", "127.0.0.1", help="the address to listen on")
    setting(
        serve, "port", type=_port, metavar="N", help="gRPC: 50051, or 50052 for retrieval and 50053 for stylization"
    )
    setting(serve, "http_port", type=_port, metavar="N", help="/metrics: 8080, or 8082 and 8083")
    setting(serve, "retrieval", "127.0.0.1:50052", metavar="HOST:PORT", help="where the orchestrator finds retrieval")
    setting(serve, "stylization", "127.0.0.1:50053", metavar="HOST:PORT", help="where it finds stylization")
    add_settings(serve)

    triton = command(commands, "triton", _triton, "run Triton from NVIDIA's wheel, with the model exported into it")
    setting(triton, "triton_host", "127.0.0.1", "--host", help="the address to listen on")
    setting(triton, "triton_port", 8001, "--port", type=_port, metavar="N", help="gRPC")
    setting(triton, "triton_metrics_port", 8002, "--http-port", type=_port, metavar="N", help="/metrics")
    setting(
        triton, "repository", type=Path, metavar="DIR", help="the model repository; by default one in the user's cache"
    )
    add_settings(triton, "model")


def _serve(options: argparse.Namespace) -> None:
    import asyncio

    from brushwork.serve import serve

    port, http_port = (
        usual if given is None else given
        for given, usual in zip((options.port, options.http_port), _PORTS[options.role], strict=True)
    )
    addresses = {name: getattr(options, name) for name in ("host", "retrieval", "stylization")}
    asyncio.run(serve(options.role, Settings(**chosen_settings(options)), port=port, http_port=http_port, **addresses))


def _triton(options: argparse.Namespace) -> None:
    from brushwork import __version__, hardware
    from brushwork.models.export import export
    from brushwork.models.model import load_model
    from brushwork.stylization import triton_server

    model = load_model(Path(options.model or SHIPPED_MODEL))
    bf16 = hardware.cpu_has_bf16()
    repository = (
        options.repository or cache_folder() / "repositories" / f"{__version__}-{model.fingerprint}-{int(bf16)}"
    )
    print(f"serving {export(model, repository, cpu_bf16=bf16)}", flush=True)
    arguments, environment = triton_server.command(
        repository, host=options.triton_host, port=options.triton_port, metrics_port=options.triton_metrics_port
    )
    os.execve(arguments[0], arguments, environment)
