"""Host arrays of every kind: NumPy, lists, torch, JAX and DLPack."""

import ctypes
import gc
import weakref

import numpy as np
import pytest

import medvox
from interop import IMAGE, LABELS, MEANS, PATCHES, DLPackOnly, OldDLPackOnly, halves, means, run_python
from layouts import LAYOUTS
from medvox._native import dlpack as _dlpack
from medvox._native.call import Call

needs_dlpack_1 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy lacks DLPack 1.0")


def misaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    copy[...] = array
    return copy


def field(array):
    """Aligned at its start, with strides that are no multiple of the element's size."""
    records = np.zeros(array.shape, [("value", array.dtype), ("gap", np.uint8)])
    records["value"] = array
    return records["value"]


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


class ArrayMethodOnly:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def image_as(kind, request):
    if kind == "torch":
        return request.getfixturevalue("torch").tensor(IMAGE)
    return request.getfixturevalue("cuda").put(IMAGE) if kind == "cuda" else IMAGE


@pytest.mark.parametrize("wrap", [np.asarray, DLPackOnly, OldDLPackOnly])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_read_and_written_in_place(layout, wrap):
    image, out = layout(IMAGE), layout(np.zeros_like(PATCHES))
    assert Call(None, None).input("image", wrap(image)).address == image.ctypes.data
    given = wrap(out)
    assert halves(wrap(image), out=given) is given
    assert np.array_equal(out, PATCHES)


@pytest.mark.parametrize(
    "convert", [misaligned, field, swapped, read_only, np.ndarray.tolist, memoryview, np.ma.array, ArrayMethodOnly]
)
def test_other_inputs_give_the_same_values(convert):
    assert means(convert(IMAGE), convert(LABELS)) == MEANS
    patches = halves(convert(IMAGE))
    assert type(patches) is np.ndarray and patches.dtype.isnative and np.array_equal(patches, PATCHES)


@pytest.mark.parametrize("convert", [misaligned, field, swapped, read_only, np.ndarray.tolist, ArrayMethodOnly])
def test_an_output_is_refused_rather_than_copied(convert):
    with pytest.raises(medvox.ArgumentError, match="out "):
        halves(IMAGE, out=convert(np.zeros_like(PATCHES)))


@pytest.mark.parametrize(
    "bad",
    [
        object(),
        "scan.nii",
        [[1, 2], [3]],
        IMAGE.astype(np.complex64),
        IMAGE.astype("M8[s]"),
        np.ma.masked_less(IMAGE, 9),
    ],
    ids=["object", "text", "ragged", "complex", "time", "masked"],
)
def test_what_is_no_array_of_numbers_is_refused(bad):
    with pytest.raises(medvox.ArgumentError, match="image ") as caught:
        means(bad, LABELS)
    assert caught.value.status == "type"


def test_a_memory_map_is_written_in_place(tmp_path):
    out = np.memmap(tmp_path / "patches", PATCHES.dtype, "w+", shape=PATCHES.shape)
    assert halves(IMAGE, out=out) is out
    out.flush()
    assert (tmp_path / "patches").read_bytes() == PATCHES.tobytes()


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
@pytest.mark.parametrize("kind", ["numpy", pytest.param("torch", marks=pytest.mark.framework("torch")), "cuda"])
def test_an_output_can_take_an_axis_order(kind, order, request):
    call = Call(None, None)
    output = call.empty(call.input("image", image_as(kind, request)), (2, 3, 4), order=order)
    again = call.input("result", call.result(output))
    assert (again.shape, again.order, again.span()) == ((2, 3, 4), order, (0, 48))


@pytest.mark.parametrize(("length", "status"), [(2**28, "out_of_memory"), (2**40, "overflow")])
@pytest.mark.parametrize("kind", ["numpy", pytest.param("torch", marks=pytest.mark.framework("torch")), "cuda"])
def test_a_result_too_large_has_a_status(kind, length, status, request):
    call = Call(None, None)
    like = call.input("image", image_as(kind, request))
    with pytest.raises(medvox.Error) as caught:
        call.empty(like, (length, length))
    assert caught.value.status == status


@pytest.mark.parametrize("wrap", [np.asarray, DLPackOnly, OldDLPackOnly])
def test_a_loan_ends_with_the_call(wrap):
    image = IMAGE.copy()
    alive = weakref.ref(image)
    gc.disable()
    try:
        halves(wrap(image))
        del image
        assert alive() is None
    finally:
        gc.enable()


def test_dlpack_on_the_host_is_asked_for_no_stream():
    image = DLPackOnly(IMAGE)
    assert type(halves(image)) is np.ndarray
    assert image.requests[0] == {"max_version": (1, 0)}


class Edited(DLPackOnly):
    def __init__(self, array, edit):
        super().__init__(array)
        self.edit = edit

    def __dlpack__(self, **keywords):
        capsule = super().__dlpack__(**keywords)
        self.edit(_dlpack._open(capsule)[1])
        return capsule


@needs_dlpack_1
def test_dlpack_offset_null_strides_and_a_later_minor_version():
    def edit(managed):
        managed.minor, managed.tensor.byte_offset = 99, 256
        managed.tensor.data -= 256
        managed.tensor.strides = ctypes.POINTER(ctypes.c_int64)()

    assert np.array_equal(halves(Edited(IMAGE, edit)), PATCHES)


@needs_dlpack_1
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda managed: setattr(managed, "major", 2), "DLPack 2"),
        (lambda managed: setattr(managed, "flags", 1), "read-only"),
        (lambda managed: setattr(managed, "flags", 2), "a copy"),
        (lambda managed: setattr(managed.tensor.dtype, "lanes", 4), "4 lanes"),
    ],
)
def test_a_refused_capsule_is_still_deleted(edit, message):
    out = np.zeros_like(PATCHES)
    alive = weakref.ref(out)
    with pytest.raises(medvox.ArgumentError, match=message):
        halves(IMAGE, out=Edited(out, edit))
    del out
    gc.collect()
    assert alive() is None


def test_dlpack_on_another_kind_of_device_is_refused():
    image = DLPackOnly(IMAGE)
    image.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(medvox.ArgumentError, match=r"\(10, 0\)"):
        halves(image)
    assert not image.requests


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float64"])
@pytest.mark.framework("torch")
def test_torch_in_gives_torch_out(torch, dtype):
    dtype = getattr(torch, dtype)
    image = torch.tensor(IMAGE.T.copy()).to(dtype).permute(2, 1, 0)
    assert Call(None, None).input("image", image).address == image.data_ptr()
    patches = halves(image)
    assert patches.dtype == dtype and torch.equal(patches, torch.tensor(PATCHES).to(dtype))


@pytest.mark.framework("torch")
def test_torch_gradients_subclasses_and_lazy_negation(torch):
    image = torch.tensor(IMAGE, dtype=torch.float32)
    meta = pytest.importorskip("monai.data").MetaTensor(image)
    negated = torch.complex(image, -image).conj().imag
    assert negated.is_neg()
    for given in image.clone().requires_grad_() * 1, torch.nn.Parameter(image), meta, negated:
        assert means(given, LABELS) == MEANS
        patches = halves(given)
        assert type(patches) is torch.Tensor and np.array_equal(patches.numpy(), PATCHES)


@pytest.mark.framework("torch")
def test_autograd_learns_that_an_output_changed(torch):
    weights, out = torch.ones(PATCHES.shape, requires_grad=True), torch.zeros(PATCHES.shape)
    loss = (weights * out).sum()
    assert halves(IMAGE.astype(np.float32), out=out) is out and np.array_equal(out.numpy(), PATCHES)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with pytest.raises(medvox.ArgumentError, match="gradients"):
        halves(IMAGE.astype(np.float32), out=weights)
    with torch.inference_mode():
        assert np.array_equal(halves(IMAGE.astype(np.float32), out=torch.zeros(PATCHES.shape)).numpy(), PATCHES)


@pytest.mark.framework("torch")
def test_torch_tensors_without_plain_memory_are_refused(torch):
    image = torch.tensor(IMAGE)
    for bad, status in (image.to_sparse(), "layout"), (image.to("meta"), "device"), (image * 1j, "type"):
        with pytest.raises(medvox.ArgumentError, match="image ") as caught:
            means(bad, LABELS)
        assert caught.value.status == status


@pytest.mark.framework("jax")
def test_jax_in_gives_jax_out_without_a_copy():
    # JAX's threads would make later forks of this process unsafe.
    run_python("""
        import os
        os.environ["JAX_PLATFORMS"] = "cpu"
        import jax, jax.numpy as jnp, numpy as np, medvox, pytest
        from interop import *
        from medvox._native.call import Call

        for dtype in "int16", "float32", "bfloat16", "bool":
            image = jnp.asarray(IMAGE, dtype)
            call = Call(None, None)
            like = call.input("image", image)
            output = call.empty(like, (3, 5))
            assert like.address == image.unsafe_buffer_pointer()
            assert output.address == call.result(output).unsafe_buffer_pointer()
            patches = halves(image)
            assert isinstance(patches, jax.Array) and patches.dtype == dtype
            assert (patches == jnp.asarray(PATCHES, dtype)).all()
        assert means(jnp.asarray(IMAGE, "bfloat16"), jnp.asarray(LABELS)) == MEANS
        assert halves(IMAGE.astype(jnp.bfloat16)).dtype == jnp.bfloat16
        with pytest.raises(medvox.ArgumentError, match="JAX"):
            halves(IMAGE, out=jnp.asarray(PATCHES))
    """)
