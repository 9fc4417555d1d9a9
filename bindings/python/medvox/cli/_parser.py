"""The command line's arguments. Each has the name of the keyword that `medvox.files` takes for it."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Mapping
from typing import Any

from .._distances.compare import EMPTY_RULES
from .._native import options
from .._native.library import VERSION
from .._patches.pad import MAPPED_MODES

_PRESETS = "kits23, brats2023-gli (or -ssa, -ped, -men, -met), brats-evaluation"
_EPILOG = "Exit status: 0 all is done, 1 a case failed, 2 the run could not start or be saved, 130 it was interrupted."


def _number(text: str) -> int | float:
    try:
        return int(text)
    except ValueError:
        return float(text)


def _list(kind: Callable[[str], Any], example: str) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        try:
            return [kind(item) for item in re.split(r"\s*[,x]\s*|\s+", text.strip(" ()[]"))]
        except ValueError:
            raise argparse.ArgumentTypeError(f"{text!r} is not a list such as {example}") from None

    return parse


_wholes, _reals = _list(int, "1,2,3"), _list(_number, "0.8,0.8,2.5")


def _one_or_more(text: str) -> int | list[int]:
    values = _wholes(text)
    return values[0] if len(values) == 1 else values


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _tolerance(text: str) -> Any:
    if "=" not in text:
        values = _reals(text)
        return values[0] if len(values) == 1 else values
    try:
        pairs = [(key.strip(), float(value)) for key, value in (item.rsplit("=", 1) for item in text.split(","))]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 1=2,2=1.5") from None
    if len(dict(pairs)) < len(pairs):
        raise argparse.ArgumentTypeError(f"{text!r} gives a label twice")
    return dict(pairs)


def _region(text: str) -> tuple[str, list[int]]:
    name, _, labels = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} is not a name and its labels, such as tumour=1,2,4")
    return name, _wholes(labels)


def _empty(text: str) -> str | float:
    try:
        return text if text in EMPTY_RULES else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not {', '.join(EMPTY_RULES)} or a number") from None


def _one_of(codes: Mapping[str, int], text: str = "") -> dict[str, Any]:
    """The choices of a flag, and its help, which names the library's default."""
    default = "".join(f" (default: {name})" for name, code in codes.items() if code == 0)
    return {"choices": tuple(codes), "help": (text + default).strip()}


def _compare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pred",
        metavar="PRED",
        help="a predicted label map, a folder of them, or a pattern such as 'pred/{case}.nii.gz'",
    )
    add("ref", metavar="REF", help="the reference, or a folder or pattern with the same case names")
    _scoring(parser)


def _rank(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ref", metavar="REF", help="a folder of references, or a pattern such as 'ref/{case}/segmentation.nii.gz'")
    add(
        "methods", metavar="PRED", nargs="+", help="each method's predictions, named after its folder or as NAME=FOLDER"
    )
    add("--figure", metavar="FILE", help="box plots for each label and score, as .svg, .pdf or .png")
    add("--scores", type=_names, metavar="COLUMN,...", help="what to compare by (default: dice, hd95, and nsd or assd)")
    _scoring(parser)


def _rows(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="CSV, with NAME_summary.json beside it, or .json (default: stdout)")
    add("--json", action="store_true", help="print JSON in place of CSV, without -o")


def _scoring(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _rows(parser)
    add("--summary", metavar="FILE", help="the summary by label, as CSV or .json")
    add("--report", metavar="FILE.html", help="a page with plots, the worst cases and slices through them")
    add("--images", metavar="SCANS", help="a folder or pattern of scans, drawn under the report's contours")
    add("--preset", metavar="NAME", help=f"a challenge's rules: {_PRESETS}, or a file")
    add("--dataset-json", metavar="FILE", help="nnU-Net's label names, regions and ignore label")
    add("--missing", choices=("fail", "empty", "skip"), help="for a reference without a prediction (default: fail)")
    add = parser.add_argument_group("scores").add_argument
    add("--labels", type=_wholes, metavar="N,...", help="the rows (default: each non-zero label of either map)")
    add("--region", type=_region, action="append", dest="regions", metavar="NAME=N,...", help="a row for a union")
    add("--percentiles", type=_reals, metavar="Q,...", help="Hausdorff percentiles (default: 95)")
    add("--tolerance", type=_tolerance, metavar="MM", help="for surface Dice: one number, or LABEL=MM,...")
    add("--convention", **_one_of(options.CONVENTION, "whose definitions to use"))
    add("--metric", **_one_of(options.METRIC))
    add("--ignore", type=_one_or_more, metavar="N,...", help="clear both maps where the reference holds these labels")
    add("--empty", type=_empty, metavar="VALUE", help="the distance of a miss: inf (default), nan, diagonal or mm")
    add("--both-empty", **_one_of(options.BOTH_EMPTY, "the scores of a label that neither map holds"))
    add("--surface", **_one_of(options.SURFACE, "in place of the convention's"))
    add("--pooling", **_one_of(options.POOLING, "in place of the convention's"))
    add("--percentile-rule", **_one_of(options.PERCENTILE_RULE, "in place of the convention's"))
    add("--statistic", **_one_of(options.STATISTIC, "of the summary"))
    add("--skip-misses", action="store_true", help="leave misses out of that statistic; they are still counted")
    add = parser.add_argument_group("lesions").add_argument
    add("--lesions", action="store_true", help="add lesion-wise scores, and list the lesions; so does each flag below")
    add("--instances", action="store_true", help="each id is a lesion (default: each label's components are)")
    add("--connectivity", type=int, metavar="N", help="of the components (default: full)")
    add("--matching", **_one_of(options.MATCHING, "how predicted objects are paired with lesions"))
    add("--score", **_one_of(options.MATCH_SCORE, "what greedy and bipartite go by"))
    add("--threshold", type=float, metavar="SHARE", help="the least score of their pairs (default: 0.5)")
    add("--dilation", type=int, metavar="N", help="for zones, how often the reference is grown (default: 0)")
    add("--min-volume", type=float, metavar="MM3", help="leave out lesions of at most this size (default: 0)")


def _analyze(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", metavar="IMAGES", nargs="?", help="a folder of images, a pattern with {case}, or one scan")
    add("labels", metavar="LABELS", nargs="?", help="their label maps")
    add("-o", "--output", metavar="FILE", help="YAML or .json, and NAME_by_case beside it (default: datastats.yaml)")
    add("--report", metavar="FILE.html", help="a page with plots, unusual cases and outliers")
    add("--dataset-json", metavar="FILE", help="nnU-Net's label names and ignore label")
    add = parser.add_argument_group("datalist").add_argument
    add("--datalist", metavar="FILE", help="MONAI's list of cases, in place of the folders")
    add("--root", metavar="DIR", help="where its paths start (default: its own folder)")
    add("--key", help="the list to take (default: training)")
    add("--image-key", metavar="KEY", help="(default: image)")
    add("--label-key", metavar="KEY", help="(default: label)")
    add = parser.add_argument_group("statistics").add_argument
    add("--components", action="store_true", help="find each label's connected components (MONAI's do_ccp)")
    add("--connectivity", type=int, metavar="N", help="of the components (default: full)")
    add("--histogram-bins", type=_wholes, metavar="N,...", help="for all channels or for each (default: none)")
    add("--histogram-range", type=_reals, metavar="LOW,HIGH", help="(default: -500,500)")
    add("--ignore", type=int, metavar="N", help="a label to leave out")
    add("--nan", **_one_of(options.NAN_POLICY, "what NaN voxels do to a figure"))
    add("--keep-first-axis", action="store_true", help="leave the first axis uncropped, as MONAI does")
    add("--no-average", dest="average", action="store_false", help="keep a channel dimension in the summary's shapes")
    add("--allowed-shape-difference", type=int, metavar="N", help="with --mismatch ignore: stretch labels by up to N")


def _measure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", metavar="IMAGES", nargs="?", default=None, help="the scans, for intensities")
    add("labels", metavar="LABELS", help="a label map, a folder of them, or a pattern such as 'data/{case}/seg.nii.gz'")
    _rows(parser)
    add("--report", metavar="FILE.html", help="a page with each structure's spread, and the cases that lie far out")
    add("--dataset-json", metavar="FILE", help="nnU-Net's label names, regions and ignore label")
    add = parser.add_argument_group("structures").add_argument
    add("--labels", type=_wholes, dest="ids", metavar="N,...", help="the rows (default: each non-zero label of a case)")
    add("--region", type=_region, action="append", dest="regions", metavar="NAME=N,...", help="a row for a union")
    add("--ignore", type=_wholes, metavar="N,...", help="labels to leave out")
    add("--components", action="store_true", help="a row for each connected component, such as each lesion")
    add("--connectivity", type=int, metavar="N", help="of the components (default: full)")
    add("--percentiles", type=_reals, metavar="Q,...", help="of the intensities (default: 0.5,10,90,99.5)")
    add("--nan", **_one_of(options.NAN_POLICY, "what NaN voxels do to a figure"))


def _patches(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("image", metavar="IMAGE", help="an image, a folder of them, or a pattern with {case}")
    add("-o", "--output", metavar="DIR", required=True, help="the folder for the patches and index.csv")
    add("--labels", metavar="LABELS", help="label maps to cut at the same places, into DIR/labels")
    add("--format", choices=("nii.gz", "nii", "npy"), help="(default: nii.gz)")
    add("--overwrite", action="store_true", help="remove the patches that an earlier run has left in DIR")
    add = parser.add_argument_group("grid, in the file's axis order").add_argument
    add("--size", type=_wholes, metavar="X,Y,Z", required=True, help="in voxels; 0 takes the whole axis")
    add("--stride", type=_wholes, metavar="X,Y,Z", help="(default: the size)")
    add("--overlap", type=_reals, metavar="X,Y,Z", help="in place of the stride: a share (0.25), or voxels (16)")
    add("--offset", type=_wholes, metavar="X,Y,Z", help="where the first patch starts (default: 0)")
    add("--border", **_one_of(options.BORDER, "how each axis ends"))
    add("--pad", **_one_of({mode: options.PAD[mode] for mode in MAPPED_MODES.values()}))
    add("--fill", type=_number, metavar="VALUE", help="the image's constant padding (default: 0)")
    add("--min-foreground", type=float, metavar="SHARE", help="keep the patches with at least this share labelled")


def _shared(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("files").add_argument
    add("--spacing", type=_reals, metavar="X,Y,Z", help="in mm, for files that hold none; replaces a header's")
    add("--mismatch", choices=("fail", "resample", "ignore"), help="if two files' geometry differs (default: fail)")
    add("--argmax", action="store_true", help="take the highest channel of a label file as its label")
    add("--max-voxels", type=_number, metavar="N", help=f"refuse a header that claims more (default: {2**31})")
    add = parser.add_argument_group("running").add_argument
    add("--device", help="cpu, cuda or cuda:N (default: cpu)")
    add("--threads", type=int, metavar="N", help="CPU threads for one computation (default: every core)")
    add("--workers", type=int, metavar="N", help="threads that read or write (default: the cores, from 2 to 8)")
    add("--scheduler", metavar="ADDRESS", help="run the cases on this Dask cluster")
    add("--resume", action="store_true", help="go on from the finished cases of a run that was interrupted or killed")
    add("-q", "--quiet", action="store_true", help="show no progress bar and no summary")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        "medvox", description="Scores, statistics and patches from folders of scans.", epilog=_EPILOG
    )
    top.add_argument("--version", action="version", version=f"medvox {VERSION}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, fill, text in (
        ("compare", _compare, "score predictions against references: Dice, Hausdorff and surface distances"),
        ("rank", _rank, "put several methods side by side: spreads, paired tests, a ranking and a figure"),
        ("analyze", _analyze, "write a dataset's statistics, in the layout of MONAI's datastats.yaml"),
        ("measure", _measure, "list the size, shape and intensities of each structure of each case"),
        ("patches", _patches, "cut an image and its labels into patch files"),
    ):
        # Options that are not given stay unset, so that the functions' defaults are the only ones.
        command = commands.add_parser(
            name, help=text, description=text, epilog=_EPILOG, argument_default=argparse.SUPPRESS, allow_abbrev=False
        )
        fill(command)
        _shared(command)
        command._negative_number_matcher = re.compile(r"-\.?\d")  # -1000,400 is a value, not an option
    return top
