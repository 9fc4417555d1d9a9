"""Real frameworks on a real GPU. The stand-in cannot run their kernels, so these skip there.

The GPU kit gives each framework a process, and picks its tests by the framework's name in theirs.
"""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import medvox
from interop import IMAGE, LABELS, MEANS, PATCHES, DLPackOnly, InterfaceOnly, halves, means, run_python
from standin_hooks import is_standin
from stream_delay import Delay

# About half a second, far longer than the host needs to enqueue what follows.
DELAY_CYCLES = 1_000_000_000


class Torch:
    def __init__(self, torch):
        self.module, self.kind = torch, torch.Tensor

    def put(self, host, gpu=0):
        array = self.module.tensor(host, device=f"cuda:{gpu}")
        self.module.cuda.synchronize(gpu)
        return array

    def get(self, array):
        return array.cpu().numpy()

    def gpu(self, array):
        return array.device.index

    def stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def delay(self):
        self.module.cuda._sleep(DELAY_CYCLES)

    def is_busy(self):
        return not self.module.cuda.current_stream().query()


class Cupy:
    SPIN = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;) {} }'

    def __init__(self, cupy):
        self.module, self.kind = cupy, cupy.ndarray
        self.spin = cupy.RawKernel(self.SPIN, "spin")

    def put(self, host, gpu=0):
        with self.module.cuda.Device(gpu) as device:
            array = self.module.asarray(host)
            device.synchronize()
        return array

    def get(self, array):
        return array.get()

    def gpu(self, array):
        return array.device.id

    def stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def delay(self):
        self.spin((1,), (1,), (np.int64(DELAY_CYCLES),))

    def is_busy(self):
        return not self.module.cuda.get_current_stream().done


def load(name):
    if is_standin():
        pytest.skip("the frameworks need a real GPU")
    return pytest.importorskip(name, exc_type=ImportError)


@pytest.fixture
def torch(cuda):
    if not load("torch").cuda.is_available():
        pytest.skip("torch finds no GPU")
    return Torch(load("torch"))


@pytest.fixture
def cupy(cuda):
    return Cupy(load("cupy"))


@pytest.fixture
def jax(cuda):
    if load("jax").default_backend() != "gpu":
        pytest.skip("JAX finds no GPU")
    return load("jax")


@pytest.fixture
def numba(cuda):
    if not load("numba.cuda").is_available():
        pytest.skip("Numba finds no GPU")
    return load("numba.cuda")


@pytest.fixture(params=["torch", "cupy"])
def framework(request):
    return request.getfixturevalue(request.param)


def produce_slowly(framework, array, source):
    framework.delay()
    array[...] = source
    assert framework.is_busy()


def warm_pair(framework, host):
    """Zeros, and the values to copy over them. Loading a kernel or allocating may wait for the GPU, so do it first."""
    array, source = framework.put(0 * host), framework.put(host)
    framework.put(host)[...] = source
    means(framework.put(IMAGE), framework.put(LABELS))
    halves(framework.put(IMAGE))
    return array, source


def test_results_are_of_the_inputs_kind(framework):
    image = framework.put(IMAGE.T.copy()).swapaxes(0, 2)
    patches = halves(image)
    assert isinstance(patches, framework.kind) and np.array_equal(framework.get(patches), PATCHES)
    labels = framework.put(LABELS)
    assert (
        medvox.compare(image % 2, labels, 1.5)["hd"].tolist() == medvox.compare(IMAGE % 2, LABELS, 1.5)["hd"].tolist()
    )


def test_host_and_device_inputs_mix(framework):
    assert means(framework.put(IMAGE), LABELS) == means(IMAGE, framework.put(LABELS)) == MEANS
    with pytest.raises(medvox.ArgumentError, match="cuda:0"):
        means(framework.put(IMAGE), LABELS, device="cpu")


def test_a_gpu_that_is_not_the_current_one(framework):
    if "cuda:1" not in medvox.devices():
        pytest.skip("there is one GPU")
    patches = halves(framework.put(IMAGE, 1))
    assert framework.gpu(patches) == 1 and np.array_equal(framework.get(patches), PATCHES)
    with pytest.raises(medvox.ArgumentError, match="cuda:1"):
        means(framework.put(IMAGE, 1), framework.put(LABELS))


@pytest.mark.parametrize("wrap", [lambda array: array, DLPackOnly], ids=["direct", "dlpack"])
def test_a_slow_producer_on_a_side_stream(framework, wrap):
    image, source = warm_pair(framework, IMAGE)
    with framework.stream():
        produce_slowly(framework, image, source)
        assert means(wrap(image), LABELS) == MEANS


def test_extraction_only_enqueues(framework):
    (image, source), out = warm_pair(framework, IMAGE), framework.put(0 * PATCHES)
    with framework.stream():
        produce_slowly(framework, image, source)
        halves(image, out=out)
        assert framework.is_busy()
        assert np.array_equal(framework.get(out), PATCHES)


@pytest.mark.parametrize("wrap", [lambda array: array, InterfaceOnly], ids=["direct", "interface"])
@pytest.mark.parametrize("slow", ["torch", "cupy"])
def test_two_frameworks_on_two_streams(torch, cupy, slow, wrap):
    image, labels = warm_pair(torch, IMAGE), warm_pair(cupy, LABELS)
    with torch.stream(), cupy.stream():
        if slow == "torch":
            produce_slowly(torch, *image)
            assert means(image[0], wrap(labels[1])) == MEANS
        else:
            produce_slowly(cupy, *labels)
            assert means(image[1], wrap(labels[0])) == MEANS


def test_a_device_array_is_shared_without_a_copy(framework):
    array = medvox.DeviceArray.from_host(0 * IMAGE)
    shared = framework.module.from_dlpack(array)
    shared[...] = framework.put(IMAGE)
    assert np.array_equal(array.to_host(), IMAGE)
    del array
    assert np.array_equal(framework.get(shared), IMAGE)


def test_torch_bfloat16_gradients_and_pinned_memory(torch):
    image = torch.put(IMAGE).bfloat16().requires_grad_()
    assert means(image, torch.module.tensor(LABELS).pin_memory()) == MEANS
    assert halves(image).dtype == image.dtype


def test_cupy_negative_strides_and_managed_memory(cupy):
    assert means(cupy.put(IMAGE)[::-1], cupy.put(LABELS)[::-1]) == MEANS
    managed = cupy.kind(IMAGE.shape, IMAGE.dtype, cupy.module.cuda.malloc_managed(IMAGE.nbytes))
    managed[...] = cupy.put(IMAGE)
    assert means(managed, LABELS) == means(DLPackOnly(managed), LABELS) == MEANS


def test_a_flipped_device_array_is_copied_or_refused(framework):
    flipped = medvox.DeviceArray.from_host(IMAGE[::-1])
    try:
        shared = framework.module.from_dlpack(flipped)
    except BufferError as error:
        assert "stride" in str(error)
    else:
        assert np.array_equal(framework.get(shared), IMAGE[::-1])


def test_freeing_spares_a_torch_graph_that_another_thread_captures(torch):
    held, counter, graph = [medvox.DeviceArray.from_host(IMAGE)], torch.put(np.zeros(1)), torch.module.cuda.CUDAGraph()
    means(held[0], LABELS)
    counter += 1
    gc.collect()
    with ThreadPoolExecutor(1) as other, torch.module.cuda.graph(graph):
        counter += 1
        other.submit(held.clear).result()
    graph.replay()
    assert counter.item() == 2


def test_memory_that_torch_has_cached_is_no_obstacle(torch):
    labels = torch.put(np.pad(np.ones((254, 510, 510), np.uint8), 1))
    cuda = torch.module.cuda
    medvox.release_memory()
    cuda.empty_cache()
    try:
        torch.module.empty(cuda.mem_get_info()[0] - (128 << 20), dtype=torch.module.uint8, device="cuda")
        assert cuda.mem_get_info()[0] < 256 << 20
        # A host array is uploaded into memory of medvox's own.
        assert medvox.label_stats(np.ones(labels.shape), labels)["mean"].tolist() == [1, 1]
    finally:
        cuda.empty_cache()


def test_jax_results_are_jax_arrays_on_the_gpu(jax):
    image, labels = jax.numpy.asarray(IMAGE), jax.numpy.asarray(LABELS)
    patches = halves(image)
    assert isinstance(patches, jax.Array) and patches.devices() == image.devices()
    assert np.array_equal(patches + 1, PATCHES + 1)
    assert means(image, labels) == means(image, LABELS) == MEANS
    with pytest.raises(medvox.ArgumentError, match="JAX"):
        halves(image, out=patches)


def test_a_slow_jax_producer(jax):
    @jax.jit
    def slowly(image, matrix):
        matrix = jax.lax.fori_loop(0, 50, lambda _, m: jax.numpy.sin(m @ m), matrix)
        return jax.numpy.where(matrix[0, 0] > -2, image, 0)

    image, matrix = jax.numpy.asarray(IMAGE), jax.numpy.ones((4096, 4096))
    means(slowly(image + 1, matrix), LABELS)
    assert means(slowly(image, matrix), LABELS) == MEANS


def test_jax_takes_a_device_array(jax):
    assert np.array_equal(jax.numpy.from_dlpack(halves(medvox.DeviceArray.from_host(IMAGE))), PATCHES)


def test_numba_arrays_are_read_and_written_in_place(numba):
    image, out = numba.to_device(IMAGE), numba.to_device(0 * PATCHES)
    assert means(image, numba.to_device(np.asfortranarray(LABELS))) == MEANS
    halves(image, out=out)
    assert np.array_equal(out.copy_to_host(), PATCHES)
    assert np.array_equal(numba.as_cuda_array(medvox.DeviceArray.from_host(IMAGE)).copy_to_host(), IMAGE)


def test_a_slow_numba_producer_on_its_own_stream(numba, driver):
    with driver.stream() as handle:
        stream = numba.external_stream(handle)
        image, source = (numba.to_device(host, stream=stream) for host in (0 * IMAGE, IMAGE))
        means(image, LABELS)
        delay = Delay(driver, handle)
        image.copy_to_device(source, stream=stream)
        assert delay.is_pending()
        assert means(image, LABELS) == MEANS


# Each defines `put` and `get`, and makes sure that its allocator is the one in use.
TORCH_ALLOCATOR = """
import os
os.environ["PYTORCH_CUDA_ALLOC_CONF"] = {!r}
import torch
put, get = lambda host: torch.from_numpy(host).cuda(), lambda array: array.cpu().numpy()
held = torch.ones(1, device="cuda")
assert {}
"""
ALLOCATORS = {
    "expandable_segments": TORCH_ALLOCATOR.format(
        "expandable_segments:True", "any(segment['is_expandable'] for segment in torch.cuda.memory_snapshot())"
    ),
    "cudaMallocAsync": TORCH_ALLOCATOR.format(
        "backend:cudaMallocAsync", "torch.cuda.get_allocator_backend() == 'cudaMallocAsync'"
    ),
    "MemoryAsyncPool": "import cupy\ncupy.cuda.set_allocator(cupy.cuda.MemoryAsyncPool().malloc)\n"
    "put, get = cupy.asarray, cupy.asnumpy",
}
# The image takes 96 MiB, so it spans several of the pieces that such an allocator maps.
ON_ALLOCATOR = """
import numpy as np, medvox
image = np.random.default_rng(0).integers(0, 99, (96, 512, 512)).astype(np.float32)
labels = np.arange(96, dtype=np.uint8).reshape(96, 1, 1) // 10 + np.zeros(image.shape, np.uint8)
grid = medvox.Grid(image.shape, 64, border="shift")
for first in range(3):  # memory is freed and taken again, and a view starts within its allocation
    on_gpu, on_host = (put(image)[first:], put(labels)[first:]), (image[first:], labels[first:])
    assert medvox.label_stats(*on_gpu)["median"].tolist() == medvox.label_stats(*on_host)["median"].tolist()
    assert np.array_equal(get(grid.stitch(grid.extract(put(image)))), image)
print("equal")
"""


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_memory_from_another_allocator(request, allocator):
    request.getfixturevalue("cupy" if "cupy" in ALLOCATORS[allocator] else "torch")
    assert run_python(ALLOCATORS[allocator] + ON_ALLOCATOR) == "equal\n"
