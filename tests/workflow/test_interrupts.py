import asyncio
import signal
import time

import pytest

from boundsort.launch.interrupts import postponed


def test_ctrl_c_waits_until_the_event_loop_has_ended_its_tasks():
    steps = []

    async def task():
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(0.05)
        steps.append("ended")

    def run():
        with asyncio.Runner() as runner:
            runner.run(task())
            time.sleep(30)

    def handle(*_):
        if not postponed(is_over=lambda: False):
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, handle)
    try:
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        signal.signal(signal.SIGINT, before)
    assert steps == ["ended"]
