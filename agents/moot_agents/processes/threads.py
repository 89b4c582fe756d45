"""Running a plain function in a thread: Moot's own to its end, and a user's until a cancel interrupts it."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from moot_core import Job

T = TypeVar("T")


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """In a thread of its own: a pool would make slow calls queue, and would keep the process from exiting.

    A cancel lets the function run to its end, so it may hold locks and fill caches.
    """
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*arguments))
            except StopIteration as error:  # An asyncio future cannot carry this one.
                future.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(future)


class Interrupted(BaseException):
    """Not an Exception, so a function that handles every error of its own still stops."""


class Interruptible(Executor):
    """Gives each call a thread, which it lists in the job so that the job's host can tell when all have ended.

    An exception that can strike anywhere leaves shared state half made, so Moot's own helpers never run here.
    """

    def __init__(self, job: Job) -> None:
        self._threads = job.channel.threads

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        call = _Call(partial(copy_context().run, function, *arguments, **keywords))
        thread = threading.Thread(target=call.run, daemon=True)
        thread.start()
        self._threads.append(thread)
        return call


class _Call(Future[Any]):
    """A future whose `cancel` raises Interrupted in its thread, at the next Python instruction there."""

    def __init__(self, function: Callable[[], Any]) -> None:
        super().__init__()
        self._function = function
        self._lock = threading.Lock()
        self._running_in: int | None = None
        self._unwanted = False

    def cancel(self) -> bool:
        import ctypes  # Reading a team file need not load it.

        with self._lock:
            if self._running_in is not None and not self._unwanted:  # Only once, so that its clean-up can run.
                thread_id = ctypes.c_ulong(self._running_in)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(Interrupted))
            self._unwanted = True
        return super().cancel()

    def run(self) -> None:
        if not self.set_running_or_notify_cancel():
            return
        try:
            self.set_result(self._call())
        except StopIteration as error:  # An asyncio future cannot carry this one.
            self.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            self.set_exception(error)

    def _call(self) -> Any:
        try:
            with self._lock:
                if self._unwanted:
                    raise Interrupted
                self._running_in = threading.get_ident()
            return self._function()
        finally:
            with self._lock:
                self._running_in = None
            _release_log_locks()  # Being a call, it is also where an interrupt that came just too late is raised.


def _release_log_locks() -> None:
    """Before Python 3.13, an interrupt just after a handler took its lock leaves it held, and all logging blocks."""
    for handler in logging.getLogger().handlers:
        with suppress(RuntimeError):  # This thread does not hold it.
            while handler.lock:
                handler.lock.release()
