"""Gather every cause before stopping, so that one run tells the user all that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from boundsort.errors import InputError


class Problems:
    def __init__(self) -> None:
        self.causes: list[str] = []

    def add(self, *causes: str) -> None:
        self.causes += causes

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep the causes of an `InputError` raised in the block, and go on after it."""
        try:
            yield
        except InputError as error:
            self.add(*error.args)

    def raise_any(self) -> None:
        if self.causes:
            raise InputError(*dict.fromkeys(self.causes))
