"""MONAI's own functions, on tensors that lie on the GPU."""

import sys
from importlib.util import find_spec
from typing import Any

import medvox

from ..jobs import HISTOGRAM_BINS, HISTOGRAM_RANGE, OVERLAP, TOLERANCE_MM, Job
from ..results import ARRAY, Array
from .peer import Answer, Answers, Peer, imported
from .torch_peer import TorchPeer

# MONAI imports these if they are there, which can take a minute, and nothing here needs them.
UNUSED_PACKAGES = (
    *("cv2", "h5py", "huggingface_hub", "matplotlib", "onnx", "onnxruntime", "sklearn", "tensorboard"),
    *("torchaudio", "torchvision", "transformers"),
)
FIGURES = ("min", "max", "mean", "median")


class MonaiPeer(Peer):
    def __init__(self, dry_run: bool) -> None:
        super().__init__()
        self._tensors = TorchPeer(dry_run)
        for name in UNUSED_PACKAGES:
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]  # so that importing it fails
        self._monai = imported("monai")
        # Without cuCIM, MONAI measures on the host in any case, and takes a far slower way there for a GPU's tensors.
        self._measures_on_host = find_spec("cucim") is None

    def put(self, array: Array) -> Any:
        return self._tensors.put(array)

    def get(self, array: Any) -> Array:
        return self._tensors.get(array)

    def note(self, job: Job) -> str:
        if job.kind.startswith("compare"):
            place = ", on the host, since cuCIM is not installed" if self._measures_on_host else ""
            return f"measures one score{place}"
        return {"case_stats": "leaves out the components, which take it minutes"}.get(job.kind, "")

    def _masks(self, pred: Any, ref: Any, label: int) -> list[Any]:
        imported("scipy")
        masks = [(labels == label)[None, None] for labels in (pred, ref)]
        return [mask.cpu() for mask in masks] if self._measures_on_host else masks

    def compare(self, pred: Any, ref: Any, spacing: tuple[float, ...]) -> Answers:
        measure = self._monai.metrics.compute_hausdorff_distance
        for label in self.labels:
            hd95 = measure(*self._masks(pred, ref, label), include_background=True, percentile=95, spacing=spacing)
            yield Answer({"hd95": hd95.item()}, {"label": label})

    def compare_elements(self, pred: Any, ref: Any, spacing: tuple[float, ...]) -> Answers:
        measure = self._monai.metrics.compute_surface_dice
        for label in self.labels:
            masks = self._masks(pred, ref, label)
            nsd = measure(*masks, [TOLERANCE_MM], include_background=True, spacing=spacing, use_subvoxels=True)
            yield Answer({"nsd": nsd.item()}, {"label": label})

    def _case(self, image: Any, labels: Any) -> dict[str, Any]:
        """Its analyzers refuse integer images."""
        wrap = self._monai.data.MetaTensor
        return {"image": wrap(image[None].float()), "label": wrap(labels)}

    def label_stats(self, image: Any, labels: Any, prefix: str = "") -> Answers:
        found = self._monai.auto3dseg.LabelStats("image", "label", do_ccp=False)(self._case(image, labels))
        rows = [row["image_intensity"][0] for row in found["label_stats"]["label"]]
        yield Answer({prefix + name: [float(row[name]) for row in rows] for name in FIGURES})

    def case_stats(self, image: Any, labels: Any) -> Answers:
        analyzers, case = self._monai.auto3dseg.analyzer, self._case(image, labels)
        # Its crop keeps the whole first axis, so only the other figures can be compared.
        analyzers.ImageStats("image")(case)
        (row,) = analyzers.FgImageStats("image", "label")(case)["image_foreground_stats"]["intensity"]
        yield Answer({f"foreground.{name}": float(row[name]) for name in FIGURES})
        histogram = analyzers.ImageHistogram("image", hist_bins=HISTOGRAM_BINS, hist_range=list(HISTOGRAM_RANGE))
        yield Answer({"histogram.count": list(histogram(case)["image_histogram"][0]["counts"])})
        yield from self.label_stats(image, labels, "labels.")

    def extract(self, image: Any, grid: medvox.Grid) -> Answers:
        yield Answer({ARRAY: self._monai.transforms.GridPatch(grid.patch, overlap=OVERLAP)(image).as_tensor()})

    def stitch_mean(self, patches: Any, grid: medvox.Grid) -> Answers:
        merger = self._monai.inferers.AvgMerger((1, 1, *grid.shape), device=patches.device)
        for index, location in enumerate(grid.locations.tolist()):
            merger.aggregate(patches[index : index + 1], location)
        yield Answer({ARRAY: merger.finalize()})
