import asyncio

import pytest
from brushwork.server.ledger import arrival


async def test_a_caller_who_leaves_just_as_the_request_arrives_is_not_served():
    upload = asyncio.get_running_loop().create_future()
    call = asyncio.create_task(arrival(upload))
    await asyncio.sleep(0)
    upload.set_result(b"a request")
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
