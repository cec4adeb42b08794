"""The generator on a Triton server, through tritonclient."""

import asyncio

import grpc
from tritonclient.grpc import InferInput
from tritonclient.grpc.aio import InferenceServerClient
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from brushwork.api import errors
from brushwork.api.rpc.channel import OPTIONS, credentials
from brushwork.api.rpc.status import from_code
from brushwork.api.tls import PLAIN, Tls
from brushwork.engines.engine import Tile, blank, checked
from brushwork.engines.export import MODEL_NAME, OUTPUTS, needs_gpu
from brushwork.engines.packing import pack, unpack
from brushwork.imaging.palette import Pixels
from brushwork.runtime import call_context, deadline, tracing

# How long a probe may take: it waits behind our own pictures, which the largest generator paints slowly on a CPU.
_PROBE_SECONDS, _SECONDS_PER_PIXEL = 10.0, 1e-5


class TritonEngine:
    """Uses the version that was exported from our model, so a repository may hold several."""

    name = "triton"

    def __init__(self, address: str, fingerprint: str, tls: Tls = PLAIN) -> None:
        self._address, self._credentials = credentials(address, tls)
        self._stamp, self._needs_gpu = bytes.fromhex(fingerprint), needs_gpu()
        self._client: InferenceServerClient | None = None
        self._version: str | None = None
        self._pixels = 0  # in flight
        self.fault = self.device = ""

    async def check(self, probe: Tile) -> None:
        """Paints `probe`, since Triton calls itself ready even while its model hangs.

        After a failure, pictures are refused until a check passes, so that callers try another replica at once.
        """
        seconds = _PROBE_SECONDS + _SECONDS_PER_PIXEL * self._pixels
        try:
            try:
                async with asyncio.timeout(seconds):
                    await self._paint(probe)
            except TimeoutError:
                raise errors.Unavailable(f"Triton at {self._address} has not answered in {seconds:.0f} s") from None
        except errors.Error as error:
            self.fault = str(error)
            await self.close()  # frees the calls that hang, and the next channel looks the name up afresh
            raise
        self.fault = ""

    async def paint(self, tile: Tile) -> Pixels:
        if self.fault:
            raise errors.Unavailable(self.fault)
        self._pixels += tile.pixels.size // 3
        try:
            return await self._paint(tile)
        finally:
            self._pixels -= tile.pixels.size // 3

    async def _paint(self, tile: Tile) -> Pixels:
        client = self._client = self._client or InferenceServerClient(
            self._address, creds=self._credentials, channel_args=OPTIONS
        )
        try:
            version = self._version = self._version or await self._find_version(client, tile)
            painted, stamp = await _infer(client, version, tile)
        except (asyncio.CancelledError, grpc.aio.UsageError):
            if client is self._client or ((task := asyncio.current_task()) and task.cancelling()):
                raise
            raise errors.Unavailable(self.fault or "the connection to Triton was closed") from None
        except InferenceServerException as error:
            self._version = None
            code = grpc.StatusCode.__members__.get(str(error.status()).removeprefix("StatusCode."))
            message = f"Triton at {self._address}: {error.message()}"
            if code in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.UNKNOWN):  # while it starts or stops
                raise errors.Unavailable(message) from None
            if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED):
                raise from_code(code, message) from None
            raise errors.Internal(message) from None
        if stamp.any() and stamp.tobytes() != self._stamp:
            self._version = None
            raise errors.Unavailable(f"Triton at {self._address} has replaced version {version}")
        return checked(painted, stamp)

    async def _find_version(self, client: InferenceServerClient, tile: Tile) -> str:
        probe = blank(len(tile.code))
        metadata = await client.get_model_metadata(MODEL_NAME, client_timeout=deadline.remaining())
        same_code = any(each.name == "code" and each.shape[-1] == len(tile.code) for each in metadata.inputs)
        for version in sorted(metadata.versions if same_code else (), key=int, reverse=True):
            if (await _infer(client, version, probe))[1].tobytes() == self._stamp:
                await self._find_device(client, version)
                return version
        raise errors.Incompatible(
            f"Triton at {self._address} has no version of model {self._stamp.hex()}. "
            "Add it to its repository with `brushwork export`"
        )

    async def _find_device(self, client: InferenceServerClient, version: str) -> None:
        """Triton fills in the kind of each instance that its configuration leaves open."""
        config = (await client.get_model_config(MODEL_NAME, version, client_timeout=deadline.remaining())).config
        self.device = "cuda" if all(group.kind == group.KIND_GPU for group in config.instance_group) else "cpu"
        if self._needs_gpu and self.device != "cuda":
            raise errors.Incompatible(
                f"BRUSHWORK_TRITON_DEVICE is cuda, but Triton at {self._address} paints on the CPU. "
                "See to its GPU and driver, and to `instance_group` in its config.pbtxt"
            )

    async def close(self) -> None:
        client, self._client, self._version = self._client, None, None
        if client:
            await client.close()


async def _infer(client: InferenceServerClient, version: str, tile: Tile) -> tuple[Pixels, Pixels]:
    inputs = [
        InferInput(name, list(value.shape), np_to_triton_dtype(value.dtype)).set_data_from_numpy(value)
        for name, value in pack(**vars(tile)).items()
    ]
    result = await client.infer(
        MODEL_NAME,
        inputs,
        model_version=version,
        request_id=call_context.request_id.get(),
        headers=tracing.outgoing(),
        client_timeout=deadline.remaining(),
    )
    return unpack(result.as_numpy(OUTPUTS[0]), tile.pixels.shape), result.as_numpy(OUTPUTS[1])[0]
