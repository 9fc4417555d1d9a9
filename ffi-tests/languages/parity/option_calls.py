"""A call that takes each options struct, in each language. A new operation adds its line to each table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    program: str
    """Has `STATEMENTS`."""
    statement: str
    """Prints "probe", makes `CALL`, and prints any failure. A value may well be refused after it has arrived."""
    calls: dict[str, str]
    """Each has `OPTIONS`, or in C++ takes the variable `options`."""


CPP = Language(
    """#include <iostream>
#include <medvox.hpp>
using namespace medvox;
int main() {
  std::vector<float> voxels(8), more(8);
  const View a(voxels, {2, 2, 2}), patches(more, {1, 2, 2, 2}), out(more, {2, 2, 2});
  const Context context;
  const Grid grid({2, 2, 2}, {2, 2, 2});
  const Spacing mm{1, 1, 1};
  const auto report = [](double) { return !(std::cout << "Call.progress 1" << std::endl); };
  (void)report;
  STATEMENTS
}
""",
    'std::cout << "probe" << std::endl;\n'
    'try { STRUCT options; OPTIONS CALL; } catch (const Error& e) { std::cout << "error " << e.what() << std::endl; }',
    {
        "ContextOptions": "Context{options}",
        "Call": "compare(context, a, a, mm, {}, options)",
        "AggregateOptions": "aggregate({compare(context, a, a, mm)}, options)",
        "CaseStatsOptions": "case_stats(context, a, a, mm, options)",
        "CleanUpOptions": "keep_largest(context, a, 1, out, options)",
        "CompareOptions": "compare(context, a, a, mm, options)",
        "ComponentsOptions": "components(context, a, mm, options)",
        "DistanceTransformOptions": "distance_transform(context, a, mm, out, options)",
        "ExtractOptions": "grid.extract(context, a, patches, options)",
        "GridOptions": "Grid({2, 2, 2}, {2, 2, 2}, options)",
        "LabelShapesOptions": "label_shapes(context, a, mm, options)",
        "LabelStatsOptions": "label_stats(context, a, a, mm, options)",
        "LesionOptions": "compare_lesions(context, a, a, mm, options)",
        "MorphologicalHausdorffOptions": "morphological_hausdorff(context, a, a, 3, options)",
        "OverlapsOptions": "overlaps(context, a, a, options)",
        "PadOptions": "pad(context, a, {0, 0, 0}, out, options)",
        "SampleOptions": "Grid::sample(context, a, {2, 2, 2}, 1, options)",
        "ScoreOptions": "grid.score(context, a, options)",
        "SelectOptions": "grid.select({1}, options)",
        "StitchOptions": "grid.stitch(context, patches, a, options)",
        "StitcherOptions": "Stitcher(grid, 1, out, options)",
        "WindowsOptions": "Grid::windows({2, 2, 2}, {2, 2, 2}, options)",
        "WriteBackOptions": "grid.write_back(context, patches, a, options)",
    },
)

# Python and Julia keep their contexts, so "ContextOptions" comes first, while none has been made.
_SHARED = {
    "ContextOptions": "compare(a, a, 1, OPTIONS)",
    "Call": "compare(a, a, 1, OPTIONS)",
    "AggregateOptions": "aggregate([compare(a, a, 1)], OPTIONS)",
    "CaseStatsOptions": "case_stats(a, a, OPTIONS)",
    "CleanUpOptions": "keep_largest(a, OPTIONS)",
    "CompareOptions": "compare(a, a, 1, OPTIONS)",
    "ComponentsOptions": "components(a, OPTIONS)",
    "DistanceTransformOptions": "distance_transform(a, OPTIONS)",
    "GridOptions": "Grid((2, 2, 2), 2, OPTIONS)",
    "LabelShapesOptions": "label_shapes(a, 1, OPTIONS)",
    "LabelStatsOptions": "label_stats(a, a, OPTIONS)",
    "LesionOptions": "compare_lesions(a, a, 1, OPTIONS)",
    "MorphologicalHausdorffOptions": "morphological_hausdorff(a, a, OPTIONS)",
    "OverlapsOptions": "overlaps(a, a, OPTIONS)",
    "PadOptions": "pad(a, 0, OPTIONS)",
    "StitcherOptions": "Stitcher(grid, 1, OPTIONS)",
}

PYTHON = Language(
    """import numpy as np
from medvox import *
a, patches, grid = np.zeros((2, 2, 2), np.float32), np.zeros((1, 2, 2, 2), np.float32), Grid((2, 2, 2), 2)
report = lambda share: print("Call.progress 1", flush=True)
STATEMENTS
""",
    'print("probe", flush=True)\ntry: CALL\nexcept Exception as e: print("error", e, flush=True)',
    {
        **_SHARED,
        "ExtractOptions": "grid.extract(a, OPTIONS)",
        "SampleOptions": "Grid.sample(a, 2, 1, OPTIONS)",
        "ScoreOptions": "grid.score(a, OPTIONS)",
        "SelectOptions": "grid.select([1], OPTIONS)",
        "StitchOptions": "grid.stitch(patches, out=a, OPTIONS)",
        "WindowsOptions": "Grid.windows((2, 2, 2), 2, OPTIONS)",
        "WriteBackOptions": "grid.write_back(patches, a, OPTIONS)",
    },
)

JULIA = Language(
    """import Medvox
foreach(name -> @eval(using Medvox: $name), Medvox.PUBLIC)
say(text) = (println(text); flush(stdout))
a, patches, grid = zeros(Float32, 2, 2, 2), zeros(Float32, 2, 2, 2, 1), Grid((2, 2, 2), 2)
report(share) = say("Call.progress 1")
STATEMENTS
""",
    'say("probe")\ntry CALL catch e; say("error " * string(e isa Error ? e : typeof(e))) end',
    {
        **_SHARED,
        "ExtractOptions": "extract!(patches, grid, a, OPTIONS)",
        "SampleOptions": "grid_sample(a, 2, 1, OPTIONS)",
        "ScoreOptions": "score(grid, a, OPTIONS)",
        "SelectOptions": "select(grid, [1], OPTIONS)",
        "StitchOptions": "stitch!(a, grid, patches, OPTIONS)",
        "WindowsOptions": "grid_windows((2, 2, 2), 2, OPTIONS)",
        "WriteBackOptions": "write_back!(a, grid, patches, OPTIONS)",
    },
)

LANGUAGES = {"c++": CPP, "python": PYTHON, "julia": JULIA}
