"""Stream order, on the stand-in or a GPU. Each producer is slow, so a missing wait shows."""

import gc
import sys
from ctypes import c_size_t, c_void_p

import numpy as np
import pytest

from fake_frameworks import Cupy, Torch
from interop import IMAGE, LABELS, MEANS, PATCHES, DLPackOnly, InterfaceOnly, address, halves, means
from medvox import DeviceArray, devices
from standin_hooks import is_standin
from stream_delay import Delay


class Streams:
    """Two streams of one GPU that are not ordered against each other or the default one."""

    def __init__(self, driver, gpu, first, second):
        self.driver, self.gpu, self.first, self.second = driver, gpu, first, second
        self.alive = []  # freeing device memory would wait for every stream

    def put(self, host):
        array = DeviceArray.from_host(host, f"cuda:{self.gpu}")
        self.run("cuStreamSynchronize", None)
        self.alive.append(array)
        return array

    def run(self, name, *arguments):
        self.driver.run(name, *arguments, device=self.gpu)

    def copy(self, to, source, stream):
        size = c_size_t(int(np.prod(to.shape)) * to.dtype.itemsize)
        self.run("cuMemcpyDtoDAsync_v2", c_void_p(address(to)), c_void_p(address(source)), size, c_void_p(stream))

    def hold(self, stream):
        self.delay = Delay(self.driver, stream, self.gpu)

    def produce(self, host, stream, slowly=True):
        """An array that holds zeros until `stream` has run."""
        array, source = self.put(np.zeros_like(host)), self.put(host)
        if slowly:
            self.hold(stream)
        self.copy(array, source, stream)
        return array

    def warm_up(self):
        """Does beforehand what may wait for the whole GPU, and so would hide a missing wait."""
        gc.collect()
        # Other values, so that no stale memory holds a right result.
        image, labels = self.put(IMAGE + 1), self.put(LABELS)
        means(image, LABELS), means(IMAGE + 1, labels)
        self.alive.append(halves(image))
        self.driver.synchronize(self.gpu)

    def consume(self, array, stream):
        """What a reader on `stream` sees."""
        host = np.empty(array.shape, array.dtype)
        pointers = c_void_p(host.ctypes.data), c_void_p(address(array))
        self.run("cuMemcpyDtoHAsync_v2", *pointers, c_size_t(host.nbytes), c_void_p(stream))
        self.run("cuStreamSynchronize", c_void_p(stream))
        return host


@pytest.fixture(params=[0, 1], ids=["cuda:0", "cuda:1"])
def streams(driver, request):
    if f"cuda:{request.param}" not in devices():
        pytest.skip("there is one GPU")
    with driver.stream(request.param) as first, driver.stream(request.param) as second:
        streams = Streams(driver, request.param, first, second)
        streams.warm_up()
        yield streams
        driver.synchronize(request.param)


@pytest.fixture(params=[Torch, Cupy])
def framework(request, monkeypatch, streams):
    """Its current device is cuda:0, and its current stream on the GPU under test is `streams.first`."""
    fake = request.param()
    fake.streams[streams.gpu] = streams.first
    monkeypatch.setitem(sys.modules, fake.name, fake)
    return fake


def test_the_producers_here_are_slow(streams):
    assert not streams.consume(streams.produce(IMAGE, streams.first), streams.second).any()


def test_work_is_enqueued_on_the_current_stream(framework, streams):
    image = framework.wrap(streams.produce(IMAGE, streams.first))
    patches = halves(image)
    assert streams.delay.is_pending()
    assert type(patches) is type(image) and patches.held.device == image.held.device and framework.current == 0
    if is_standin():  # on a GPU, new memory may hold an earlier test's patches
        assert not np.array_equal(streams.consume(patches.held, 0), PATCHES)
    assert np.array_equal(streams.consume(patches.held, streams.first), PATCHES)


def test_enqueuing_waits_for_no_stream(framework, streams, standin):
    image = framework.wrap(streams.produce(IMAGE, streams.first))
    with standin.counting() as rise:
        streams.alive.append(halves(image))
    assert rise.synchronisations == 0


def test_a_producer_on_another_stream_is_waited_for(framework, streams):
    labels = framework.wrap(streams.produce(LABELS, streams.first, slowly=False))
    image = InterfaceOnly(streams.produce(IMAGE, streams.second), stream=streams.second)
    assert means(image, labels) == MEANS


def test_a_host_array_beside_a_device_array(framework, streams):
    assert means(IMAGE, framework.wrap(streams.produce(LABELS, streams.first))) == MEANS
    assert means(framework.wrap(streams.produce(IMAGE, streams.first)), LABELS) == MEANS


def test_an_input_may_be_overwritten_on_its_own_stream_at_once(framework, streams):
    image, zeros, out = streams.put(IMAGE), streams.put(0 * IMAGE), streams.put(0 * PATCHES)
    streams.hold(streams.first)
    halves(InterfaceOnly(image, stream=streams.second), out=framework.wrap(out))
    streams.copy(image, zeros, streams.second)
    assert not streams.consume(image, streams.second).any()
    assert np.array_equal(streams.consume(out, streams.first), PATCHES)


def test_a_device_array_result_is_ready_on_the_default_stream(streams):
    patches = halves(InterfaceOnly(streams.produce(IMAGE, streams.first), stream=streams.first))
    assert np.array_equal(patches.to_host(), PATCHES)


def test_a_dlpack_producer_is_told_the_stream(framework, streams):
    class Producer(DLPackOnly):
        def __dlpack__(self, *, stream, **keywords):
            assert stream > 0
            streams.hold(stream)
            streams.copy(self.array, source, stream)
            return super().__dlpack__(stream=-1, **keywords)

    source = streams.put(IMAGE)
    assert means(Producer(streams.put(0 * IMAGE)), framework.wrap(streams.put(LABELS))) == MEANS


@pytest.mark.parametrize(
    "wrap",
    [
        DLPackOnly,
        lambda array: InterfaceOnly(array, stream=None),
        lambda array: InterfaceOnly(array, stream=None, version=2),
    ],
    ids=["dlpack", "interface 3", "interface 2"],
)
def test_work_has_ended_where_an_owner_names_no_stream(wrap, streams):
    image, out = streams.put(IMAGE), streams.put(0 * PATCHES)
    streams.hold(None)
    halves(wrap(image), out=out)
    assert np.array_equal(streams.consume(out, streams.second), PATCHES)


def test_a_dlpack_consumer_of_a_device_array_waits_for_its_work(streams):
    image, patches = streams.put(IMAGE), streams.put(0 * PATCHES)
    streams.hold(None)
    halves(image, out=patches)
    patches.__dlpack__(stream=streams.first)
    assert np.array_equal(streams.consume(patches, streams.first), PATCHES)
