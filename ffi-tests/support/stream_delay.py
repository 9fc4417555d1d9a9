"""Holds a stream back, so that work which fails to wait for it runs too early and gives a wrong result."""

import ctypes
from ctypes import byref, c_void_p

from standin_hooks import is_standin

# Far longer than the host needs to enqueue what follows.
MICROSECONDS = 300_000
NOT_READY = 600


class Delay:
    """What is enqueued on `stream` from now on starts late. The stand-in needs no help: it runs work as late as it may.

    Loading a kernel and freeing memory may wait for the whole GPU, and so outlast a delay. Do them first.
    """

    def __init__(self, driver, stream, device=0):
        self.driver, self.device, self.end = driver, device, c_void_p()
        if not is_standin():
            # usleep takes its argument in the same register as a host function does, and needs no GIL.
            sleep = ctypes.CDLL(None).usleep
            driver.run("cuLaunchHostFunc", c_void_p(stream), sleep, c_void_p(MICROSECONDS), device=device)
        driver.run("cuEventCreate", byref(self.end), 0, device=device)
        driver.run("cuEventRecord", self.end, c_void_p(stream), device=device)

    def is_pending(self):
        with self.driver.primary_context(self.device):
            return self.driver.lib.cuEventQuery(self.end) == NOT_READY
