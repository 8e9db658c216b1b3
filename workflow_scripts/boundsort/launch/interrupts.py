"""Ctrl-C, which must reach Snakemake at a moment when it can stop."""

import asyncio
import signal
import threading
from collections.abc import Callable

RETRY_SECONDS = 0.005


def postponed(is_over: Callable[[], bool]) -> bool:
    """For a handler of SIGINT: whether it must not raise now. The signal then comes again.

    Inside an event loop, KeyboardInterrupt can lose a task's next step. Snakemake would then wait
    for that task for ever as it exits.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    main = threading.get_ident()

    def again() -> None:
        if not is_over():
            signal.pthread_kill(main, signal.SIGINT)

    threading.Timer(RETRY_SECONDS, again).start()
    return True
