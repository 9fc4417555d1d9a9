"""medvox inside a process: imports, threads, signals, forks and pickles."""

import inspect
import os
import pickle
import subprocess
import sys

import pytest

import medvox
from interop import run_python

LONG_CALL = """
    import ctypes, functools, operator, signal, threading, time
    import numpy as np, medvox
    from medvox._native import library as _library

    labels = np.random.default_rng(0).integers(0, 3, (64, 128, 128), np.uint8)
    inner = _library.lib.medvox_components
"""


def test_no_framework_is_imported_and_cuda_is_left_alone():
    printed = run_python("""
        import numpy
        before = set(sys.modules)
        from interop import *
        assert means(IMAGE, LABELS) == MEANS and (halves(IMAGE) == PATCHES).all()
        packages = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
        print(*sorted(name for name in packages - {"numpy"} if not name.startswith("_")))
        assert "libcuda" not in open("/proc/self/maps").read()
    """)
    assert printed.split() == ["interop", "medvox"]


@pytest.mark.parametrize(
    ("handler", "raised"),
    [("signal.default_int_handler", "KeyboardInterrupt"), ("lambda *_: sys.exit(3)", "SystemExit")],
)
def test_a_signal_cancels_the_call_and_raises_its_own_exception(handler, raised):
    run_python(f"""{LONG_CALL}
    expected = medvox.components(labels)
    signal.signal(signal.SIGALRM, {handler})
    for attempt in range(200):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            for _ in range(100):
                medvox.components(labels)
            raise AssertionError("the signal was lost")
        except {raised}:
            pass

    def signalled(*arguments):
        # No bytecode runs between these two, so the signal is still pending when the library first reports.
        steps = functools.partial(ctypes.CDLL(None)["raise"], signal.SIGALRM), functools.partial(inner, *arguments)
        statuses.extend(map(operator.methodcaller("__call__"), steps))
        return statuses[-1]

    statuses, _library.lib.medvox_components = [], signalled
    try:
        medvox.components(labels)
        raise AssertionError("the signal was lost")
    except {raised}:
        assert statuses == [0, medvox._native.abi.MEDVOX_ERROR_CANCELLED]
    _library.lib.medvox_components = inner
    assert medvox.components(labels) == expected
    """)


def test_a_handler_that_returns_does_not_cancel():
    run_python(f"""{LONG_CALL}
    expected, ticks = medvox.components(labels), []
    signal.signal(signal.SIGALRM, lambda *_: ticks.append(1))
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    while len(ticks) < 10:
        assert medvox.components(labels) == expected
    signal.setitimer(signal.ITIMER_REAL, 0)
    """)


def test_other_threads_run_during_a_call():
    run_python(f"""{LONG_CALL}
    sys.setswitchinterval(1000)  # a thread now loses the GIL only by giving it up
    inside, seen = [], threading.Event()

    def marked(*arguments):
        inside.append(1)
        status = inner(*arguments)
        inside.pop()
        return status

    def work():
        for _ in range(200):
            if not seen.is_set():
                medvox.components(labels)

    _library.lib.medvox_components = marked
    worker = threading.Thread(target=work)
    worker.start()
    while worker.is_alive():
        if inside:
            seen.set()
        time.sleep(0.001)
    assert seen.is_set()
    """)


@pytest.mark.framework("torch")
def test_forked_data_loader_workers():
    run_python("""
        import torch
        from interop import *

        labels = torch.tensor(np.random.default_rng(0).integers(0, 3, (64, 128, 128), np.uint8))
        expected = medvox.label_stats(labels, labels, threads=4)  # the parent's threads and driver are now running
        medvox.devices()

        class Cases:
            def __len__(self):
                return 4

            def __getitem__(self, index):
                return medvox.label_stats(labels, labels, threads=4), halves(torch.tensor(IMAGE) + index)

        loader = torch.utils.data.DataLoader(Cases(), None, num_workers=2, multiprocessing_context="fork", timeout=300)
        results = list(loader)
        assert [table for table, _ in results] == [expected] * 4
        assert np.array_equal([patches.numpy() for _, patches in results], [PATCHES + index for index in range(4)])
    """)


@pytest.mark.parametrize("kind", [medvox.Error, medvox.ArgumentError, medvox.OutOfMemoryError])
def test_errors_pickle(kind):
    error = pickle.loads(pickle.dumps(kind("the message", "shape")))
    assert (type(error), str(error), error.status) == (kind, "the message", "shape")
    assert type(kind.__new__(kind)) is kind


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", "cuda:0\n", 0])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(medvox.ArgumentError, match="device is"):
        medvox.components([[1]], device=device)


@pytest.mark.parametrize("name", [name for name in medvox.__all__ if callable(getattr(medvox, name))])
def test_everything_public_has_a_docstring(name):
    public = getattr(medvox, name)
    members = vars(public) if inspect.isclass(public) else {}
    methods = [member for member in members if inspect.isroutine(getattr(public, member)) and member[0] != "_"]
    assert public.__doc__ and not [method for method in methods if not getattr(public, method).__doc__]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "is missing"),
        ("", "built for another machine"),
        ("int other;", "is not medvox's"),
        ("int medvox_abi_version(void) { return 1; }", "too old: it has ABI 1"),
    ],
)
def test_a_library_that_cannot_serve_says_what_to_do(source, cause, tmp_path):
    library = tmp_path / "libmedvox.so"
    if source is not None:
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source.encode(), check=True)
    if source == "":
        data = library.read_bytes()
        library.write_bytes(data[:18] + b"\xf3\0" + data[20:])  # RISC-V
    environment = {**os.environ, "MEDVOX_LIBRARY": str(library)}
    done = subprocess.run([sys.executable, "-c", "import medvox"], env=environment, capture_output=True, text=True)
    assert cause in done.stderr
    assert "MEDVOX_LIBRARY names it" in done.stderr
