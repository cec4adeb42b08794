"""The chart on a real kube-apiserver, where no pod is scheduled, and its pods' commands run as processes."""

import base64
import json
import os
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import brushwork
import pytest
import yaml
from brushwork.bench import stack
from brushwork.models.folder import load_model
from brushwork.runtime.store import SHIPPED_MODEL
from support import STARRY, program, scene

CHART = Path(__file__).parents[2] / "deploy/helm/brushwork"
CPU = ["-f", CHART / "values-cpu.yaml"]
JOBS = {
    "storage": {"size": "5Gi", "loader": True},
    "train": {
        "name": "v2",
        "nodes": 2,
        "args": ["--photos", "art", "--paintings", "art", "--featured", "art", "--steps", 2],
    },
    "index": {"name": "art", "sources": ["art"], "shards": 2},
}
EVERYTHING = JOBS | {
    "model": "models/v2",
    "image": {"cudaTag": "cuda", "withEncoder": True},
    "podSecurityContext": {"supplementalGroups": [2000]},
    "encoder": "encoder",
    "otlpEndpoint": "http://collector:4317",
    "monitoring": {"enabled": True, "labels": {"release": "prometheus"}},
    "stylization": {"autoscaling": {"maxReplicas": 9, "latency": 0.5}, "env": {"BRUSHWORK_MAX_UPLOAD_BYTES": 2**28}},
}
OUTSIDE = {
    "triton": {"mode": "external", "address": "triton.gpu:8001"},
    **{name: {"existingSecret": "mine"} for name in ("auth", "tls", "redis")},
}


def run(name, *arguments, given=None, **options):
    done = subprocess.run([program(name), *map(str, arguments)], input=given, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def render(values, *flags):
    return run("helm", "template", "brushwork", CHART, "-n", "paint", *flags, "-f", "-", given=json.dumps(values))


def objects(values, *flags):
    return {
        (each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(render(values, *flags)) if each
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    for name in ("etcd", "kube-apiserver", "kubectl", "helm"):
        program(name)
    control_plane = runpy.run_path(CHART.parents[1] / "rehearsal/control_plane.py")["control_plane"]
    with control_plane(tmp_path_factory.mktemp("cluster")) as call:
        for kind in ("ServiceMonitor", "PrometheusRule"):
            call("kubectl", "create", "-f", "-", given=json.dumps(definition(kind)))
        call("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield call


def definition(kind):
    """It takes any fields: the Prometheus Operator's own schemas are not at hand."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def test_every_kind_of_values_passes_the_restricted_level(cluster):
    apply = "kubectl apply --server-side --dry-run=server --validate=strict --warnings-as-errors -f -".split()
    for values, flags in (
        ({}, []),
        (EVERYTHING, []),
        (EVERYTHING, CPU),
        (OUTSIDE, []),
        ({"triton": {"mode": "none"}}, []),
    ):
        cluster(*apply, given=render(values, *flags))
    with pytest.raises(AssertionError, match="restricted"):
        cluster(*apply, given=render({}).replace("runAsNonRoot: true", "runAsNonRoot: false"))


def test_install_upgrade_and_roll_back_keep_the_keys_and_the_authority(cluster):
    def state():
        get = ("kubectl", "get", "-o", "json")
        tls, keys = (json.loads(cluster(*get, "secret", f"brushwork-{name}"))["data"] for name in ("tls", "keys"))
        return (
            (keys, tls["ca.crt"]),
            tls["tls.crt"],
            "/storage/models/v2" in cluster(*get, "deployment", "brushwork-stylization"),
        )

    cluster("helm", "install", "brushwork", CHART)
    secrets, certificate, _ = state()
    cluster("helm", "upgrade", "brushwork", CHART, "-f", "-", given=json.dumps(EVERYTHING))
    assert state() == (secrets, certificate, True)
    cluster("helm", "rollback", "brushwork", 1)
    assert state() == (secrets, certificate, False)
    cluster("helm", "upgrade", "brushwork", CHART, "--set", "tls.hosts={paint.example.org}")
    assert (state()[0], state()[1] != certificate) == (secrets, True)
    cluster("helm", "uninstall", "brushwork")
    assert "brushwork-storage" in cluster("kubectl", "get", "pvc")


@pytest.mark.parametrize(
    "values", [{"modle": "x"}, {"model": "x"}, {"triton": {"mode": "external"}}, {"retrieval": {"replicas": 0}}]
)
def test_wrong_values_are_refused(values):
    with pytest.raises(AssertionError, match=r"modle|storage|address|replicas"):
        render(values)


def containers(found):
    pods = [item["spec"]["template"]["spec"] for (kind, _), item in found.items() if kind in ("Deployment", "Job")]
    return [each for pod in pods for each in (*pod.get("initContainers", ()), *pod["containers"])]


def variables(container):
    return {each["name"]: each.get("value") for each in container.get("env") or ()}


def test_whatever_reserves_a_gpu_must_use_it():
    gpu = {"resources": {"limits": {"nvidia.com/gpu": 1}}}
    values = JOBS | {"image": {"cudaTag": "cuda"}, "retrieval": gpu}
    values["train"] = JOBS["train"] | {"processesPerNode": 4, "env": {"NCCL_DEBUG": "INFO"}}
    every = containers(objects(values))
    reserving = {each["name"]: each for each in every if "nvidia.com/gpu" in each["resources"].get("limits", ())}
    assert reserving.keys() == {"triton", "retrieval", "job"}
    assert [each in reserving.values() for each in every] == [
        not each["securityContext"]["readOnlyRootFilesystem"] for each in every
    ]
    for each in (reserving["retrieval"], reserving["job"]):
        assert (variables(each)["BRUSHWORK_DEVICE"], each["image"][-5:]) == ("cuda", ":cuda")
    assert reserving["job"]["resources"]["limits"]["nvidia.com/gpu"] == 4
    assert variables(reserving["job"])["NCCL_DEBUG"] == "INFO"
    assert {each["name"] for each in every if "BRUSHWORK_TRITON_DEVICE" in variables(each)} == {"export", "stylization"}
    assert "_DEVICE" not in render(JOBS, *CPU)


@pytest.mark.parametrize(
    ("own", "flags", "unavailable"),
    [({}, [], 1), ({}, CPU, 0), ({"replicas": 1}, [], 0), ({"rollingUpdate": {"maxUnavailable": 0}}, [], 0)],
)
def test_an_upgrade_needs_no_spare_gpu(own, flags, unavailable):
    deployment = objects({"stylization": own}, *flags)["Deployment", "brushwork-stylization"]
    assert deployment["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == unavailable


@pytest.mark.parametrize("values", [{}, {"encoder": "e"}, {"image": {"withEncoder": True}}])
def test_only_a_download_of_the_encoder_needs_the_internet_and_its_disk(values):
    text = render(JOBS | values)
    assert text.count('"ephemeral-storage":"2Gi"') == (0 if values else 3)
    assert text.count('"ephemeral-storage":"3Gi"') == 2  # for clips
    assert ("port: 443" in text) == (not values)
    assert text.count("brushwork/retrieval:") == (3 if "image" in values else 0)


def test_the_released_charts_values_alone_are_enough(tmp_path):
    """They are all that `helm upgrade --reuse-values` sees. They keep their limits on memory."""
    chart = shutil.copytree(CHART, tmp_path / "chart")
    shutil.copy(Path(__file__).with_name("values-0.1.0.yaml"), chart / "values.yaml")
    secrets = {name: {"existingSecret": "mine"} for name in ("auth", "tls")}
    limits = {"orchestrator": "3Gi", "retrieval": "3Gi", "stylization": "6Gi"}
    kept = {name: {"resources": {"limits": {"memory": limit}}} for name, limit in limits.items()}
    for flags in ([], CPU):
        old = run(
            "helm", "template", "brushwork", chart, "-n", "paint", *flags, "-f-", given=json.dumps(JOBS | secrets)
        )
        assert old == render(JOBS | secrets | kept, *flags)


def container(item, changes):
    """A pod's first container: its arguments and environment, with the cluster's paths and names replaced."""
    text = json.dumps(item["spec"]["template"]["spec"]["containers"][0])
    for old, new in changes.items():
        text = text.replace(old, str(new))
    own = json.loads(text)
    return [*own.get("command", ()), *own["args"]], os.environ | variables(own)


def test_the_servers_work_with_the_charts_own_settings_and_secrets(tmp_path):
    found = objects(
        {"triton": {"mode": "none"}, "drainSeconds": 0, "model": "model", "storage": {"existingClaim": "c"}}
    )
    shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    for name in ("tls", "keys"):
        for file, data in found["Secret", f"brushwork-{name}"]["data"].items():
            (tmp_path / file).write_bytes(base64.b64decode(data))
    ports = {name: stack.free_port() for name in ("redis", "retrieval", "stylization", "orchestrator")}
    changes = {f'"/{folder}/': f'"{tmp_path}/' for folder in ("tls", "keys", "storage")}
    changes |= {
        f"brushwork-{name}.paint.svc:{6379 if name == 'redis' else 50051}": f"127.0.0.1:{port}"
        for name, port in ports.items()
    }
    with ExitStack() as started:
        for name, port in ports.items():
            own = {'"6379"': f'"{port}"', '"50051"': f'"{port}"'} | {
                f'"{p}"': f'"{stack.free_port()}"' for p in (8080, 8081)
            }
            arguments, environment = container(found["Deployment", f"brushwork-{name}"], changes | own)
            command = (
                [program("redis-server"), *arguments[1:], "--bind", "127.0.0.1"]
                if name == "redis"
                else [*stack.BRUSHWORK, *arguments]
            )
            started.enter_context(stack.running(command, port, env=environment))
        address, key = f"127.0.0.1:{port}", (tmp_path / "keys").read_text().split()[0]
        with brushwork.Client(address, api_key=key, tls_ca=tmp_path / "ca.crt") as client:
            assert [client.paint(scene(), painting=STARRY).cached for _ in range(2)] == [False, True]
        with brushwork.Client(address, tls_ca=tmp_path / "ca.crt") as client, pytest.raises(brushwork.Unauthenticated):
            client.info()


def test_the_jobs_commands_write_a_model_and_a_gallery(tmp_path):
    found, tools = objects(JOBS), Path(sys.executable).parent
    (tmp_path / "art").mkdir()
    for seed in range(4):
        scene((260, 260), seed).save(tmp_path / f"art/{seed}.jpg")
    pods = [("merge-art", 0, [])] + [("index-art", i, ["brushwork"]) for i in range(2)]
    pods += [("train-v2", i, ["torchrun", f"--master-port={port}"]) for port in [stack.free_port()] for i in range(2)]
    processes = []
    for name, index, entry in pods:
        changes = {"$(JOB_COMPLETION_INDEX)": index, "brushwork-train-v2-0.brushwork-train": "127.0.0.1"}
        arguments, environment = container(found["Job", f"brushwork-{name}"], changes)
        environment |= {"PATH": f"{tools}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
        assert environment.pop("BRUSHWORK_DEVICE", "auto") == ("cuda" if name == "train-v2" else "auto")
        processes.append(subprocess.Popen([*entry, *arguments], cwd=tmp_path, env=environment))
    try:
        assert [process.wait(300) for process in processes] == [0] * 5
    finally:
        for process in processes:
            process.terminate()
    with brushwork.Studio(gallery=tmp_path / "galleries/art") as studio:
        assert studio.info().gallery.paintings == 4
    assert load_model(tmp_path / "models/v2").config.preset == "compact"
