"""Where a server listens, and whom it lets in."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ServerOptions:
    host: str = "127.0.0.1"
    port: int | None = None  # by default, the role's
    http_port: int | None = None
    probe_port: int | None = None
    retrieval: str = "127.0.0.1:50052"
    stylization: str = "127.0.0.1:50053"
    api_keys: Path | None = None
    api_key: str | None = None  # the orchestrator's own, for services that ask for one
    rate_limit: float = 20
    no_auth: bool = False
    max_upload_bytes: int = 256 * 2**20
    drain_seconds: float = 0
    log_format: str = "text"

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
