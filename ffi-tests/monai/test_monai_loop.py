"""The steps of a training and validation loop, beside MONAI's own."""

import numpy as np
import pytest

import medvox
from monai_peer import KINDS, assert_same, monai, ours, pick, torch, with_meta


def network(axes, channels=2, classes=4):
    torch.manual_seed(0)
    return getattr(torch.nn, f"Conv{axes}d")(channels, classes, 3, padding=1).requires_grad_(False)


def assert_close(got, wanted):
    assert type(got) is type(wanted) and (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    np.testing.assert_allclose(got.detach().numpy(), wanted.detach().numpy(), 1e-4, 1e-5)


@pytest.fixture
def stitchers(monkeypatch):
    """Has an entry for each batch that medvox stitched."""
    calls, add = [], medvox.Stitcher.add
    monkeypatch.setattr(medvox.Stitcher, "add", lambda *arguments: calls.append(add(*arguments)))
    return calls


@pytest.mark.parametrize("seed", range(24))
def test_sliding_windows(seed, stitchers):
    rng = np.random.default_rng(seed)
    axes = pick(rng, [1, 2, 3, 3])
    shape, roi = rng.integers(6, 24, axes).tolist(), rng.integers(4, 11, axes).tolist()
    images = torch.from_numpy(rng.normal(size=(pick(rng, [1, 2]), 2, *shape)).astype(np.float32))
    options = {
        "overlap": pick(rng, [0.0, 0.25, 0.5, 0.8]),
        "mode": pick(rng, ["constant", "gaussian"]),
        "padding_mode": pick(rng, ["constant", "replicate", "reflect", "circular"]),
        "sigma_scale": pick(rng, [0.125, 0.3]),
    }
    options["cval"] = 2.0 * (options["padding_mode"] == "constant")
    size, model, seen = int(rng.integers(1, 6)), network(axes), {}

    def run(module):
        windows = seen.setdefault(module, [])
        return module.sliding_window_inference(
            images, roi, size, lambda batch: windows.append(batch.clone()) or model(batch), **options
        )

    assert_close(run(ours), run(monai.inferers))
    assert_same(seen[ours], seen[monai.inferers])
    assert stitchers


def test_the_inferer_keeps_metadata_and_passes_arguments_on(stitchers):
    images = monai.data.list_data_collate([with_meta(np.random.default_rng(0).normal(size=(2, 9, 5, 14)).astype("f4"))])
    model = network(3)
    got, wanted = (
        module.SlidingWindowInferer((8, 8, -1), 2, 0.5, "gaussian", cache_roi_weight_map=False)(
            images, lambda batch, gain, offset: model(batch) * gain + offset, 2, offset=1
        )
        for module in (ours, monai.inferers)
    )
    assert_close(got, wanted)
    assert_same(got.meta, wanted.meta)
    assert stitchers


@pytest.mark.parametrize(
    ("predictor", "options"),
    [
        (lambda batch: torch.nn.functional.avg_pool2d(batch, 2), {}),
        (lambda batch: {"a": batch + 1}, {}),
        (lambda batch: batch * torch.ones(1, requires_grad=True), {}),
        (lambda batch: batch, {"buffer_steps": 1}),
        (lambda batch: batch, {"roi_weight_map": torch.rand(4, 4) + 1}),
    ],
)
def test_anything_else_goes_to_monai(predictor, options, stitchers):
    images, calls = torch.rand(1, 2, 8, 12), []
    got, wanted = (
        module.sliding_window_inference(images, 4, 3, lambda b: calls.append(1) or predictor(b), 0.5, **options)
        for module in (ours, monai.inferers)
    )
    got, wanted = (each["a"] if isinstance(each, dict) else each for each in (got, wanted))
    assert_close(got, wanted)
    assert got.requires_grad == wanted.requires_grad and len(calls) % 2 == 0 and not stitchers


def test_a_real_scan_gets_monais_labels(backend, scan):
    image, model = scan("ct/abdomen_image", np.int16)[0][None], network(3, 1, 5)
    scaled = (torch.from_numpy(image).float().clip(-200, 300) - 50) / 100
    logits = monai.inferers.sliding_window_inference(scaled[None], 48, 4, model, 0.5, "gaussian")[0]
    grid = medvox.Grid.windows(image.shape[1:], 48)
    stitcher = medvox.Stitcher(grid, 5, "monai", "labels")
    for _, batch in grid.batches(backend.put(image), 4, clip=(-200, 300), subtract=50, divide=100):
        stitcher.add(backend.put(model(torch.from_numpy(backend.get(batch))).numpy()))
    best, second = logits.topk(2, dim=0).values
    is_clear = (best - second > 1e-5).numpy()
    assert is_clear.mean() > 0.999 and len(logits.argmax(0).unique()) > 2
    np.testing.assert_array_equal(backend.get(stitcher.finish())[is_clear], logits.argmax(0).numpy()[is_clear])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options",
    [{"argmax": True}, {"argmax": True, "to_onehot": 4}, {"threshold": 0.5}, {"argmax": True, "dim": 1}],
)
def test_as_discrete(kind, options):
    logits = np.random.default_rng(0).integers(0, 3, (4, 5, 6, 7)).astype(np.float32)
    assert_same(*(module.AsDiscrete(**options)(kind(logits)) for module in (ours, monai.transforms)))
    assert_same(*(module.AsDiscreted("a", **options)({"a": kind(logits)}) for module in (ours, monai.transforms)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"dtype": torch.uint8}, {"threshold": 0.5}])
def test_one_hot(kind, options):
    labels = np.random.default_rng(0).integers(0, 3, (1, 5, 6)).astype(np.float32)
    assert_same(*(module.AsDiscrete(to_onehot=4, **options)(kind(labels)) for module in (ours, monai.transforms)))
    with pytest.raises(RuntimeError, match="out of bounds"):
        ours.AsDiscrete(to_onehot=2, **options)(kind(labels))


@pytest.mark.parametrize("seed", range(30))
def test_keep_largest(seed):
    rng = np.random.default_rng(seed)
    shape, kind = pick(rng, [(9, 14), (5, 6, 9)]), pick(rng, KINDS)
    labels = rng.integers(1, 4, shape) * (rng.random(shape) < 0.5)
    maps = pick(rng, [labels[None], np.stack([labels == label for label in range(4)])]).astype(np.float32)
    options = {
        "applied_labels": pick(rng, [None, [1, 3], 2]),
        "independent": pick(rng, [True, True, False]),
        "connectivity": pick(rng, [None, 1, 2]),
        "num_components": pick(rng, [1, 1, 2]),
    }
    modules = ours, monai.transforms
    assert_same(*(each.KeepLargestConnectedComponent(**options)(kind(maps.copy())) for each in modules))
    assert_same(*(each.KeepLargestConnectedComponentd("a", **options)({"a": kind(maps.copy())}) for each in modules))


def test_the_known_draws():
    labels = np.zeros((1, 8, 8, 8), np.float32)
    labels[0, 1:3, 4:7, 5:8] = 1
    crop = ours.RandCropByPosNegLabel(4, num_samples=4).set_random_state(0)
    crop(labels, labels)
    assert [tuple(centre) for centre in crop.centers] == [(2, 6, 6), (4, 2, 5), (2, 2, 2), (4, 2, 4)]


@pytest.mark.filterwarnings("ignore:Num foregrounds")
@pytest.mark.parametrize("seed", range(24))
def test_random_crops(seed):
    rng = np.random.default_rng(seed)
    shape, kind = pick(rng, [(19, 14), (9, 11, 13)]), pick(rng, KINDS)
    labels = rng.integers(1, 3, shape) * (rng.random(shape) < pick(rng, [0, 0.05, 0.5]))
    maps = pick(rng, [labels[None], np.stack([labels == label for label in range(3)])]).astype(np.float32)
    data = {"image": kind(rng.normal(size=(2, *shape)).astype(np.float32)), "label": kind(maps)}
    options = {"pos": pick(rng, [1, 3]), "num_samples": 5, "image_key": pick(rng, [None, "image"])}
    got, wanted = (
        module.RandCropByPosNegLabeld(list(data), "label", 6, **options).set_random_state(seed)
        for module in (ours, monai.transforms)
    )
    for _ in range(2):
        assert_same(got(data), wanted(data))


def forms(labels):
    return labels, monai.networks.one_hot(labels, 5)


@pytest.mark.parametrize("include_background", [True, False])
@pytest.mark.parametrize("ignore_empty", [True, False])
def test_dice(include_background, ignore_empty):
    rng = np.random.default_rng(0)
    pred, ref = (torch.from_numpy(rng.integers(0, top, (3, 1, 6, 7, 8))).float() for top in (4, 3))
    for pair in ((a, b) for a in forms(pred) for b in forms(ref)):
        metrics = [
            module.DiceMetric(include_background, "mean_batch", True, ignore_empty, num_classes=5)
            for module in (ours, monai.metrics)
        ]
        assert_same(*(metric(*pair) for metric in metrics), 1e-6)
        assert_same(*(metric.aggregate() for metric in metrics), 1e-6)
    soft = forms(ref)[1] * 0.7
    assert_same(*(module.DiceMetric()(forms(pred)[1], soft) for module in (ours, monai.metrics)), 1e-6)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("include_background", [True, False])
@pytest.mark.parametrize("name", ["HausdorffDistanceMetric", "SurfaceDistanceMetric", "SurfaceDiceMetric"])
def test_the_distance_metrics_take_label_maps(name, include_background):
    rng = np.random.default_rng(0)
    pred, ref = (torch.from_numpy(rng.integers(0, top, (2, 1, 6, 7, 8))).float() for top in (4, 3))
    options = {"include_background": include_background}
    options |= {"class_thresholds": [1.0] * (4 + include_background)} if "Dice" in name else {}
    wanted = getattr(monai.metrics, name)(**options)(forms(pred)[1], forms(ref)[1], spacing=(1, 2, 3))
    for pair in ((a, b) for a in forms(pred) for b in forms(ref)):
        assert_same(getattr(ours, name)(**options, num_classes=5)(*pair, spacing=(1, 2, 3)), wanted, 1e-5)
