import json
import math
import os
import subprocess
import time
from pathlib import Path

import brushwork
import yaml
from brushwork.bench import stack
from brushwork.cli.main import parser
from support import http, program, scene, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
FILES = DEPLOY / "helm/brushwork/files"


def test_the_rules_do_what_they_say():
    subprocess.run([program("promtool"), "test", "rules", Path(__file__).with_name("rules_test.yaml")], check=True)


def test_every_query_of_the_dashboard_and_every_record_has_data(tmp_path):
    """With Compose's scrape configuration, pointed at a stack on loopback."""
    panels = json.loads((FILES / "dashboard.json").read_text())["panels"]
    queries = {
        t["expr"].replace("$namespace", ".*").replace("$__rate_interval", "1m") for p in panels for t in p["targets"]
    }
    queries |= {rule["record"] for rule in yaml.safe_load((FILES / "rules.yaml").read_text())["groups"][0]["rules"]}
    key, port = tmp_path / "key", stack.free_port()
    key.write_text("one-key-for-all-0123456789")
    with (
        stack.stack("--api-keys", key, "--api-key", key.read_text(), with_triton=False) as parts,
        brushwork.Client(parts.front.address, api_key=key.read_text()) as client,
    ):
        config = yaml.safe_load((DEPLOY / "compose/prometheus.yaml").read_text().replace("15s", "1s"))
        for job, server in zip(
            config["scrape_configs"], (parts.front, parts.retrieval, parts.stylization), strict=True
        ):
            del job["dns_sd_configs"]
            job["static_configs"] = [{"targets": [f"127.0.0.1:{server.http}"]}]
            job["authorization"]["credentials_file"] = str(key)
        (tmp_path / "config").write_text(yaml.dump(config | {"rule_files": [str(FILES / "rules.yaml")]}))
        flags = [f"--config.file={tmp_path}/config", f"--storage.tsdb.path={tmp_path}/data"]
        with stack.running([program("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"], port):

            def has_data(query):
                reply = http(port, "/api/v1/query", params={"query": query})
                assert reply.status_code in (200, 503), reply.text  # 503 while it starts
                return reply.ok and any(
                    math.isfinite(float(each["value"][1])) for each in reply.json()["data"]["result"]
                )

            def all_answered():
                for _ in range(2):
                    client.paint(scene(), text="cubism", seed=int.from_bytes(os.urandom(1)) // 64)
                client.paint(scene(), text="cubism", seed=int.from_bytes(os.urandom(4)))
                queries.difference_update([query for query in queries if has_data(query)])
                return not queries or time.sleep(0.5)

            wait_for(all_answered, 60)


def test_compose_is_valid_in_each_profile_and_publishes_only_on_loopback():
    for profile, triton in (({}, "triton"), ({"COMPOSE_PROFILES": "gpu"}, "triton-gpu")):
        command = [program("docker-compose"), "-f", DEPLOY / "compose/compose.yaml", "config", "--format", "json"]
        environment = os.environ | profile | {"BRUSHWORK_API_KEY": "x" * 16}
        services = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)[
            "services"
        ]
        assert {name for name in services if "triton" in name} == {triton}
        assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
        for each in services.values():
            if "build" in each:
                parser().parse_args(each["command"])
