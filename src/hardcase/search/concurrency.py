"""Running effects side by side."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import cast


async def together[T](steps: Iterable[Awaitable[T]]) -> list[T]:
    """The steps' results in the order given, whatever order they arrive in.

    If one raises, the others still finish first, so that no reply under way is thrown away.
    """
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[T], results)


async def both[T, U](first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """`together` for two steps of different types."""
    steps: list[Awaitable[object]] = [first, second]
    return cast(tuple[T, U], tuple(await together(steps)))
