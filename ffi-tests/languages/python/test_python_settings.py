"""`progress=`, `max_device_bytes=` and flags, which every operation handles alike."""

import inspect
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import medvox
from gpu_operations import GRID, OPERATIONS, arrays, contents

CALLS = {
    **OPERATIONS,
    "morphological_hausdorff": lambda a, **kw: np.float64(medvox.morphological_hausdorff(a.pred, a.ref, **kw)),
    "morphological_map": lambda a, **kw: medvox.morphological_map(a.pred, a.ref, **kw),
    "pad": lambda a, **kw: medvox.pad(a.ct, 1, **kw),
    "batches": lambda a, **kw: next(GRID.batches(a.ct, 2, **kw))[1],
    "write_back": lambda a, **kw: GRID.write_back(a.patches, a.mr, **kw) or a.mr,
}


def raising(error):
    def progress(_):
        raise error

    return progress


def test_whatever_takes_a_device_takes_the_other_settings():
    public = [getattr(medvox, name) for name in medvox.__all__] + list(vars(medvox.Grid).values())
    signatures = [list(inspect.signature(each).parameters) for each in public if inspect.isfunction(each)]
    on_devices = [names for names in signatures if "device" in names]
    assert len(on_devices) >= 15
    assert all({"threads", "progress", "stream", "max_device_bytes"} <= set(names) for names in on_devices)


@pytest.mark.parametrize("name", CALLS)
def test_progress_rises_and_changes_no_result(name):
    shares = []
    watched = CALLS[name](arrays(), progress=lambda share: shares.append(share) or True)
    assert contents(watched) == contents(CALLS[name](arrays()))
    assert shares and shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("setting", ["progress", "stream", "max_device_bytes"])
def test_a_bad_setting_is_refused(name, setting):
    with pytest.raises(medvox.ArgumentError, match=f"{setting} is 'yes'"):
        CALLS[name](arrays(), **{setting: "yes"})


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt, StopIteration, GeneratorExit])
def test_a_callback_cancels_the_call_with_its_own_exception(backend, kind):
    error = kind()
    with pytest.raises(kind) as raised:
        CALLS["compare"](arrays(backend.put), progress=raising(error))
    assert raised.value is error


def test_a_callback_that_runs_out_of_memory_is_not_tried_again(cuda):
    shares, fail = [], raising(medvox.OutOfMemoryError("in the callback"))
    with pytest.raises(medvox.OutOfMemoryError, match="in the callback"):
        CALLS["stitch"](arrays(cuda.put), progress=lambda share: shares.append(share) or fail(share))
    assert len(shares) == 1


def test_a_callback_runs_and_cancels_on_any_calling_thread():
    def call():
        threads = set()
        CALLS["compare"](arrays(), progress=lambda _: threads.add(threading.get_ident()))
        assert threads == {threading.get_ident()}
        CALLS["compare"](arrays(), progress=raising(ZeroDivisionError()))

    with ThreadPoolExecutor(1) as pool, pytest.raises(ZeroDivisionError):
        pool.submit(call).result()


def test_ctrl_c_cancels_a_call_that_has_a_callback():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            CALLS["compare"](arrays(), progress=lambda _: signal.raise_signal(signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, before)


def test_the_cap_holds_for_its_call_alone(cuda):
    inputs = arrays(cuda.put)
    with pytest.raises(medvox.OutOfMemoryError, match="max_device_bytes"):
        CALLS["compare"](inputs, max_device_bytes=256)
    expected = contents(CALLS["compare"](inputs))
    medvox.release_memory()
    assert contents(CALLS["compare"](inputs, max_device_bytes=2**26)) == expected
    assert 0 < medvox.device_bytes() <= 2**26


FLAGS = {
    "skip_misses": lambda a, **kw: medvox.aggregate(medvox.compare(a.pred * (a.pred > 1), a.ref, 1), **kw),
    "to_mask": CALLS["distance_transform"],
    "background": CALLS["components"],
    "batch": lambda a, **kw: medvox.compare(a.pred, a.ref, 1, **kw),
    "fill_up": lambda a, **kw: GRID.select(count=99, **kw).indices,
}


@pytest.mark.parametrize("flag", FLAGS)
def test_a_flag_is_true_or_false(flag):
    def result(value):
        made = FLAGS[flag](arrays(), **{flag: value})
        return made.to_csv() if isinstance(made, medvox.Table) else made.tobytes()

    assert result(True) == result(np.True_) == result(1) != result(False)
    assert result(False) == result(np.False_) == result(0) == result(None)
    for bad in "no", "", 2, 0.5, [], np.array([1, 0]):
        with pytest.raises(medvox.ArgumentError, match=f"{flag} is .*, but must be True or False"):
            result(bad)
