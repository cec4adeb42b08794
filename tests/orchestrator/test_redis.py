import signal

import pytest
import redis
from brushwork.orchestrator.cache import RedisCache
from support import redis_server


@pytest.fixture
async def stack(monkeypatch):
    monkeypatch.setattr(RedisCache, "_REST", 0)
    with redis_server() as server:
        cache = RedisCache(f"redis://{server.address}", ttl=100)
        await cache.put("key", b"value")
        yield cache, redis.Redis("127.0.0.1", server.port), server.process, server.port
        await cache.close()


async def test_entries_expire_and_garbage_is_a_miss(stack):
    cache, raw, *_ = stack
    assert await cache.get("key") == b"value"
    assert 0 < raw.ttl("key") <= 100
    raw.set("moved", raw.get("key"))
    raw.set("key", b"garbage")
    raw.lpush("list", b"x")
    assert [await cache.get(key) for key in ("key", "moved", "list")] == [None] * 3


async def test_a_full_redis_still_serves_reads(stack):
    cache, raw, *_ = stack
    raw.config_set("maxmemory-policy", "noeviction", "maxmemory", 1)
    await cache.put("other", b"value")
    assert (await cache.get("other"), await cache.get("key")) == (None, b"value")


async def test_a_frozen_or_dead_redis_is_a_miss_until_it_returns(stack):
    cache, _, process, port = stack
    process.send_signal(signal.SIGSTOP)
    assert await cache.get("key") is None
    process.send_signal(signal.SIGCONT)
    assert await cache.get("key") == b"value"
    process.kill()
    process.wait()
    assert await cache.get("key") is None
    with redis_server(port):
        await cache.put("key", b"again")
        assert await cache.get("key") == b"again"
