"""DeviceArray, the two protocols on device memory, and the C calls underneath."""

import copy
import ctypes
import pickle

import numpy as np
import pytest

import medvox
from interop import (
    IMAGE,
    LABELS,
    MEANS,
    PATCHES,
    DLPackOnly,
    InterfaceOnly,
    address,
    halves,
    means,
    run_python,
)
from layouts import LAYOUTS
from medvox import DeviceArray
from medvox._native import abi as _abi
from medvox._native import dlpack as _dlpack
from medvox._native.call import Call
from medvox._native.library import checked

pytestmark = pytest.mark.usefixtures("cuda")
needs_dlpack_1 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy lacks DLPack 1.0")

ARRAYS = {
    **{name: layout(IMAGE) for name, layout in LAYOUTS.items()},
    "broadcast": np.broadcast_to(IMAGE[0, 0], IMAGE.shape),
    "bool": IMAGE > 9,
    "scalar": np.array(2.5),
    "empty": IMAGE[:, :0],
}


@pytest.mark.parametrize("host", ARRAYS.values(), ids=ARRAYS)
def test_values_and_strides_survive_copies_and_pickling(host):
    array = DeviceArray.from_host(host)
    for same in array, pickle.loads(pickle.dumps(array)), copy.deepcopy(array):
        assert (same.shape, same.strides, same.dtype, same.device) == (host.shape, host.strides, host.dtype, "cuda:0")
        assert np.array_equal(same.to_host(), host)
        assert same.to_host().strides == host.strides or not host.size


def test_its_memory_is_its_own_and_goes_with_it(standin):
    held = medvox.device_bytes()
    with standin.counting() as rise:
        array = DeviceArray.empty((10, 10), np.float32)
        assert medvox.device_bytes() == held
    assert rise.live_bytes == 400
    with standin.counting() as rise:
        capsule = array.__dlpack__()
        del array
    assert rise.live_bytes == 0
    with standin.counting() as rise:
        del capsule
    assert rise.live_bytes == -400


@pytest.mark.parametrize(
    ("make", "status"),
    [
        (lambda: DeviceArray.from_host(IMAGE, "cpu"), "device"),
        (lambda: DeviceArray.from_host(IMAGE, "cuda:99"), "no_gpu"),
        (lambda: DeviceArray.from_host(DeviceArray.from_host(IMAGE)), "device"),
        (lambda: DeviceArray.empty(-1, "uint8"), "argument"),
        (lambda: DeviceArray.empty(1, "complex64"), "type"),
        (lambda: DeviceArray.empty(1, "no such type"), "type"),
        (lambda: DeviceArray.empty((2**40, 2**40), "uint8"), "overflow"),
        (lambda: DeviceArray.empty(2**50, "uint8"), "out_of_memory"),
    ],
)
def test_bad_arguments(make, status):
    with pytest.raises(medvox.Error) as caught:
        make()
    assert caught.value.status == status


def test_numpy_does_not_take_it_by_accident():
    with pytest.raises(TypeError, match="to_host"):
        np.asarray(DeviceArray.from_host(IMAGE))


def test_its_cuda_array_interface():
    array = DeviceArray.from_host(IMAGE)
    expected = {"version": 3, "shape": (2, 4, 6), "typestr": "<i2", "strides": None, "stream": 1}
    assert array.__cuda_array_interface__ == {**expected, "data": (address(array), False)}
    flipped = DeviceArray.from_host(IMAGE[::-1]).__cuda_array_interface__
    assert (flipped["strides"], flipped["data"][1]) == ((-48, 12, 2), True)
    assert address(DeviceArray.from_host(IMAGE[:0])) == 0
    assert not hasattr(DeviceArray.empty(3, "bfloat16"), "__cuda_array_interface__")


@needs_dlpack_1
def test_its_dlpack_export():
    array = DeviceArray.from_host(np.asfortranarray(IMAGE))
    assert '"dltensor"' in repr(array.__dlpack__()) and '"dltensor"' in repr(array.__dlpack__(max_version=(0, 8)))
    for copied in False, True:
        capsule = array.__dlpack__(max_version=(1, 3), dl_device=(2, 0), copy=copied, stream=-1)
        tensor, managed = _dlpack._open(capsule)
        assert (managed.major, managed.flags, tensor.data != address(array)) == (1, 2 * copied, copied)
        assert (tensor.device.device_type, tensor.device.device_id, tensor.dtype.code) == (2, 0, 0)
        assert (tensor.shape[:3], tensor.strides[:3]) == ([2, 4, 6], [1, 2, 8])
    assert np.array_equal(np.from_dlpack(array, device="cpu"), IMAGE)
    for keywords in {"dl_device": (1, 0), "copy": False}, {"dl_device": (2, 1)}:
        with pytest.raises(BufferError):
            array.__dlpack__(**keywords)
    with pytest.raises(ValueError, match="stream is 0"):
        array.__dlpack__(stream=0)


@needs_dlpack_1
@pytest.mark.parametrize("host", [IMAGE[::-1], IMAGE[:, ::-2, 1:], np.flip(IMAGE).T, (IMAGE > 9)[0, 1, ::-1]])
def test_a_flipped_array_is_exported_as_a_copy_or_not_at_all(host):
    array = DeviceArray.from_host(host)
    for keywords in {"max_version": (1, 0)}, {"copy": True}:
        capsule = array.__dlpack__(**keywords)
        tensor, managed = _dlpack._open(capsule)
        assert managed is None or managed.flags == 2
        assert tensor.strides[: host.ndim] == [stride // host.itemsize for stride in host.copy().strides]
        found = np.empty(host.shape, host.dtype)
        checked("medvox_device_copy", found.ctypes.data, tensor.data, found.nbytes, None)
        assert np.array_equal(found, host)
    found = np.from_dlpack(array, device="cpu")
    assert np.array_equal(found, host) and min(found.strides) > 0
    # Before DLPack 1.0, a consumer cannot be told that its writes would be lost.
    for keywords in {"max_version": (1, 0), "copy": False}, {}:
        with pytest.raises(BufferError, match="negative stride"):
            array.__dlpack__(**keywords)
    with pytest.raises(medvox.ArgumentError, match="copy"):
        medvox.pad(host, 0, out=DLPackOnly(array))


@pytest.mark.parametrize("host", [IMAGE[:1][::-1], IMAGE[::-1, :0]], ids=["one layer", "empty"])
def test_a_negative_stride_that_is_never_taken_is_not_exported(host):
    array = DeviceArray.from_host(host)
    assert array.strides[0] < 0
    capsule, interface = array.__dlpack__(copy=False), array.__cuda_array_interface__
    tensor, _ = _dlpack._open(capsule)
    assert (tensor.data or 0) == address(array) and min(tensor.strides[:3]) >= 0
    assert min(interface["strides"] or [0]) >= 0 and not interface["data"][1]


@needs_dlpack_1
@pytest.mark.framework("torch")
def test_a_flipped_array_does_not_abort_torch():
    pytest.importorskip("torch")  # on a GPU host it may be there and yet fail to load
    run_python("""
        import pytest, torch
        from interop import *

        for host in IMAGE[::-1], IMAGE[:1][::-1]:
            capsule = medvox.DeviceArray.from_host(host).__dlpack__(dl_device=(1, 0))
            assert np.array_equal(torch.from_dlpack(capsule).numpy(), host)
        with pytest.raises(TypeError, match="read only"):
            torch.as_tensor(InterfaceOnly(medvox.DeviceArray.from_host(IMAGE[::-1])))
    """)


def test_an_export_can_die_during_an_exception_or_at_exit():
    run_python("""
        from interop import *
        kept = medvox.DeviceArray.from_host(IMAGE).__dlpack__()
        try:
            [medvox.DeviceArray.from_host(IMAGE).__dlpack__(), 1 / 0]
        except ZeroDivisionError:
            pass
    """)


class Unguarded(DLPackOnly):
    """Another library's array, which exports negative strides as they are."""

    def __dlpack__(self, *, max_version=None, stream=None):
        return _dlpack.export(self.array._tensor, max_version)


class OldUnguarded(Unguarded):
    def __dlpack__(self, stream=None):
        return super().__dlpack__()


def writable_interface(array):
    return InterfaceOnly(array, data=(address(array), False))


@pytest.mark.parametrize("wrap", [Unguarded, OldUnguarded, writable_interface])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_protocol_is_read_and_written_in_place(layout, wrap):
    image, out = DeviceArray.from_host(layout(IMAGE)), DeviceArray.from_host(layout(np.zeros_like(PATCHES)))
    assert Call(None, None).input("image", wrap(image)).address == address(image)
    assert np.array_equal(halves(wrap(image)).to_host(), PATCHES)
    halves(wrap(image), out=wrap(out))
    assert np.array_equal(out.to_host(), PATCHES)


def test_an_array_api_library_gets_its_own_kind_back():
    class Standard(DLPackOnly):
        from_dlpack = classmethod(lambda cls, array: cls(array))

        def __array_namespace__(self):
            return Standard

    patches = halves(Standard(DeviceArray.from_host(IMAGE)))
    assert type(patches) is Standard and np.array_equal(patches.array.to_host(), PATCHES)


def test_host_in_gives_host_out_wherever_the_work_ran():
    patches = halves(IMAGE, device="cuda")
    assert type(patches) is np.ndarray and np.array_equal(patches, PATCHES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stream": 0}, "stream 0"),
        ({"mask": LABELS}, "mask"),
        ({"typestr": ">i2"}, "byte order"),
        ({"typestr": "<c8"}, "complex64"),
        ({"strides": (2,)}, "do not match"),
        ({"strides": (48, 12, 3)}, "split"),
        ({"data": None}, "faulty"),
        ({"data": (IMAGE.ctypes.data, False)}, "claims to be on a GPU"),
    ],
)
def test_an_unusable_interface_is_refused(changes, message):
    with pytest.raises(medvox.ArgumentError, match=f"image .*{message}"):
        means(InterfaceOnly(DeviceArray.from_host(IMAGE), **changes), LABELS)


def test_a_read_only_interface_is_an_input_only():
    array = DeviceArray.from_host(PATCHES)
    frozen = InterfaceOnly(array, data=(address(array), True))
    assert Call(None, None).input("image", frozen).shape == PATCHES.shape
    with pytest.raises(medvox.ArgumentError, match="read-only"):
        halves(IMAGE, out=frozen)


@pytest.mark.parametrize("wrap", [lambda array: array, DLPackOnly, InterfaceOnly], ids=["own", "dlpack", "interface"])
def test_a_second_gpu(wrap):
    if "cuda:1" not in medvox.devices():
        pytest.skip("there is one GPU")
    image = wrap(DeviceArray.from_host(IMAGE, "cuda:1"))
    assert means(image, LABELS) == means(image, LABELS, device="cuda") == MEANS
    assert halves(image).device == "cuda:1"
    for labels, device in (DeviceArray.from_host(LABELS), None), (LABELS, "cuda:0"), (LABELS, "cpu"):
        with pytest.raises(medvox.ArgumentError, match="cuda:1"):
            means(image, labels, device=device)


def test_managed_memory_is_found_although_dlpack_numbers_it_0(standin):
    class Managed(DLPackOnly):
        def __dlpack_device__(self):
            return _abi.MEDVOX_MEMORY_CUDA_MANAGED, 0

    assert Call(None, None).input("image", Managed(DeviceArray.from_host(IMAGE, "cuda:1"))).gpu == 1


def test_the_c_calls_refuse_bad_pointers():
    array, host = DeviceArray.empty(16, "uint8"), ctypes.create_string_buffer(64)
    for status, function, *arguments in [
        ("null_pointer", "alloc", 0, 16, None),
        ("no_gpu", "alloc", -1, 16, ctypes.c_void_p()),
        ("argument", "free", address(array) + 1),
        ("null_pointer", "copy", None, host, 16, None),
        ("device", "copy", host, ctypes.create_string_buffer(64), 16, None),
        ("layout", "copy", address(array), address(array) + 1, 8, None),
        ("null_pointer", "locate", host, None),
        ("no_gpu", "synchronize", 99, None),
        ("no_gpu", "order_streams", 99, None, None),
    ]:
        with pytest.raises(medvox.Error) as caught:
            checked(f"medvox_device_{function}", *arguments)
        assert caught.value.status == status, function
